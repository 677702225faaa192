"""Runs the tutorial's commands as the page gives them."""

import doctest
import os
import re
import subprocess
from pathlib import Path

from tests.support import PROGRAM

TUTORIAL = Path(__file__).parents[2] / "docs/tutorial.md"


def test_tutorial_commands_print_what_the_page_shows(tmp_path):
    """A `python` block is the file that its first line names. A `text` block is the previous `sh` block's output."""
    script = ["set -e", "trap 'kill $(jobs -p) 2> /dev/null || true; wait' EXIT"]
    expected_outputs = {}
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for index, (language, code) in enumerate(blocks):
        match language:
            case "python":
                (tmp_path / code.split()[1]).write_text(code, "utf-8")
            case "sh":
                script.append(f"{{\n{code}}} > {index}.out")
            case _:
                expected_outputs[tmp_path / f"{index - 1}.out"] = code

    # The daemon uses the default endpoint, which must not be that of other tests.
    variables = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "PHASEWATCH_ENDPOINT": f"ipc://{tmp_path}/frames"}
    process = subprocess.run(
        ["bash", "-c", "\n".join(script)],
        cwd=tmp_path,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=900,
    )

    assert process.returncode == 0, process.stderr
    assert expected_outputs
    for path, expected in expected_outputs.items():
        output = path.read_text("utf-8")
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(expected, output, flags), f"expected\n{expected}got\n{output}"
    for name in ("quartz-report.html", "labelled.xyz", "mine.pwm.html", "runs/live.h5", "runs/dashboard.url"):
        assert (tmp_path / name).is_file()
