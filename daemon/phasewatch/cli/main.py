"""Dispatches to a subcommand, and converts errors to exit statuses."""

import atexit
import gc
import os
import signal
import sys
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from phasewatch import __version__
from phasewatch_schemas.errors import InputError

COMMANDS = {
    "demo": "Watch quartz turn from beta to alpha, from training to dashboard.",
    "train": "Fit a model to frames, stacks or outlined images.",
    "edit": "Rename, join or add to a model's classes without refitting its map.",
    "label": "Label files into one run.",
    "serve": "Take frames from running simulations.",
    "watch": "Label what a microscope or simulation writes into a directory.",
    "send": "Send files or a left-over spool to the daemon.",
    "status": "Show what a daemon is doing.",
    "finish": "End an open run and make it one self-contained file.",
    "inspect": "Summarise a model or a run.",
    "view": "Open a run in the dashboard.",
    "report": "Write a report on a run as one HTML file, with figures.",
    "export": "Write a run in another program's format.",
    "keys": "Allow another user or machine to connect over TCP.",
}

app = App(
    name="phasewatch",
    help="Tell what structure every particle is in, while the simulation or microscope is still running.",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
)
for order, (name, summary) in enumerate(COMMANDS.items()):
    app.command(f"phasewatch.cli.{name}:{name}", name=name, help=summary, sort_key=order)


def main() -> int:
    """Return 0 on success, 2 for a wrong call or bad input and 1 otherwise. A signal exits with 128 + its number."""
    atexit.register(_skip_final_collections)
    for number in (signal.SIGTERM, signal.SIGHUP):  # commands that have frames to store install their own handlers
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _exit_on_signal)
    try:
        app(exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (CycloptsError, InputError) as error:
        return _report_error(str(error), 2)
    except BrokenPipeError:  # the reader, such as `head`, has exited
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        path_errors = FileNotFoundError | IsADirectoryError | NotADirectoryError | PermissionError
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return _report_error(cause, 2 if isinstance(error, path_errors) else 1)
    except MemoryError as error:
        return _report_error(f"not enough memory. {error}".strip(), 1)
    return 0


def _skip_final_collections() -> None:
    """Save the 0.2 s that collecting numba's objects takes at exit."""
    if "torch" not in sys.modules:  # its extension modules report uncollected objects as leaks
        gc.freeze()


def _exit_on_signal(number: int, _: object) -> NoReturn:
    """Unwind the stack, so that no partial file remains."""
    os.write(2, b"phasewatch: stopped by a signal before completion\n")  # print is not safe in a signal handler
    raise SystemExit(128 + number)


def _report_error(cause: str, status: int) -> int:
    print("phasewatch:", " ".join(cause.splitlines()), file=sys.stderr)
    return status
