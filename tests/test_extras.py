import importlib.metadata
import shlex
import sys

import pytest

from phasewatch.extras import require_extra
from phasewatch_schemas.errors import InputError


def test_a_missing_extra_names_this_python_and_only_its_own_libraries(monkeypatch):
    declared = ["numpy>=2", "isal; python_version < '3.14'", "torch<3,>=2; extra == 'torch'", 'onnx; extra == "yolo"']
    monkeypatch.setattr(importlib.metadata, "requires", lambda name: declared)
    with pytest.raises(InputError, match="the autoencoder needs the extra 'torch'") as raised:
        require_extra("no_such_module", "torch", "the autoencoder")
    command = shlex.split(str(raised.value).partition("with: ")[2])
    assert sys.executable in command
    assert command[-1] == "torch<3,>=2" and not {"numpy>=2", "isal", "onnx"} & set(command)
