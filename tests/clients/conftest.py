import pytest

import phasewatch as pw
from phasewatch_client import endpoints, sender
from tests.clients.engines import MODEL_NAMES, serve_models
from tests.server.daemons import load_quartz_frames


@pytest.fixture(scope="session", autouse=True)
def compile_kernels():
    """Compile beforehand, since under load that can outlast a sender's timeout or a whole simulation."""
    for name in MODEL_NAMES:
        pw.load_model(name).analyse(load_quartz_frames()[0])


@pytest.fixture(autouse=True)
def extend_timeouts(monkeypatch):
    """A sender that is not answered in time assumes that no daemon is running, and raises no refusal."""
    monkeypatch.setattr(endpoints, "HANDSHAKE_TIMEOUT", 120)
    monkeypatch.setattr(sender, "OPEN_TIMEOUT", 120)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # spools are created in the working directory


@pytest.fixture
def endpoint(tmp_path):
    with serve_models(tmp_path) as endpoint:
        yield endpoint
