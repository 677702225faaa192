"""Exit statuses and error messages shared by all commands."""

import os
import subprocess
import sys

import pytest

from tests.support import PROGRAM


def run_main(body, directory):
    """Run `body` as a command."""
    script = f"""
import pathlib, signal, sys
from phasewatch.cli.main import app, main
from phasewatch_schemas.files import write_atomically

@app.command
def trial():
    {body}

sys.exit(main())
"""
    return subprocess.run([sys.executable, "-c", script, "trial"], capture_output=True, text=True, cwd=directory)


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        (
            "with write_atomically(pathlib.Path('a.csv')): signal.raise_signal(signal.SIGTERM)",
            143,
            "stopped by a signal before completion",
        ),
        ("with write_atomically(pathlib.Path('gone/a.csv')): pass", 2, "gone/a.csv: No such file or directory"),
        ("signal.raise_signal(signal.SIGHUP)", 129, "stopped by a signal before completion"),
        ("bytearray(2**60)", 1, "not enough memory."),
    ],
)
def test_failed_command_prints_one_line_and_leaves_no_file(tmp_path, body, status, message):
    process = run_main(body, tmp_path)
    assert (process.returncode, process.stderr) == (status, f"phasewatch: {message}\n")
    assert list(tmp_path.iterdir()) == []


def test_closed_pipe_prints_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    process = subprocess.run([PROGRAM, "inspect", "monolayer-threshold"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (process.returncode, process.stderr) == (1, b"")


def test_ctrl_c_exits_with_130(tmp_path):
    assert run_main("raise KeyboardInterrupt", tmp_path).returncode == 130
