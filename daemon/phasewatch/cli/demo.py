"""`phasewatch demo`."""

import itertools
import shutil
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from phasewatch.cli.browser import open_browser
from phasewatch.cli.options import Dashboard, show_progress_bar
from phasewatch.cli.signals import SignalFlag

if TYPE_CHECKING:
    from phasewatch.server.daemon import Daemon

FRAME_SECONDS = 0.1  # slow enough to watch
FRAMES_PER_LINE = 10
BAR_WIDTH = 40


def demo(
    *,
    out: Annotated[Path, Parameter(name=["--out", "-o"])] = Path("phasewatch-demo"),
    exit: bool = False,
    dashboard: Dashboard = "127.0.0.1:0",
) -> None:
    """Watch quartz turn from beta to alpha, from training to dashboard.

    Parameters
    ----------
    out
        The directory for the model, the trajectory and the run.
    exit
        Send at full speed, open no browser, and end when the run does.
    """
    from phasewatch.cli.lifetime import run_daemon
    from phasewatch_schemas.config import Config, ModelConfig

    def train_and_configure() -> Config:
        return Config(str(out), [], dashboard=dashboard, models={"quartz": ModelConfig(str(_train_model(out)))})

    def run_demo(daemon: Daemon, stop: SignalFlag) -> None:
        if dashboard != "off" and not exit:
            open_browser((daemon.out / "dashboard.url").read_text("utf-8").strip(), daemon.out)
        _stream_frames(daemon, stop, exit)

    run_daemon(train_and_configure, run_demo)


def _train_model(out: Path) -> Path:
    from phasewatch.samples import list_silica_phases
    from phasewatch.training import Source, train
    from phasewatch_schemas.training import Training

    out.mkdir(parents=True, exist_ok=True)
    files = list_silica_phases("train") + list_silica_phases("train_extra")
    print(f"Training on {len(files)} short runs of eight silica phases.", flush=True)
    with show_progress_bar() as progress:
        trained = train([Source(path, name) for name, path in files], Training(centre="Si"), progress=progress)
        trained.save(out / "demo-silica.pwm")
    return out / "demo-silica.pwm"


def _stream_frames(daemon: Daemon, stop: SignalFlag, exits_when_done: bool) -> None:
    import shlex

    from phasewatch.formatting import format_event, format_shares
    from phasewatch.readers import read
    from phasewatch.samples import BETA_TO_ALPHA
    from phasewatch_client import Sender

    names = itertools.chain(["quartz"], (f"quartz-{number}" for number in itertools.count(2)))
    name = next(name for name in names if not (daemon.out / f"{name}.h5").exists())
    trajectory_path = shutil.copyfile(BETA_TO_ALPHA, daemon.out / "demo-quartz.dump.gz")  # the tutorial reads it
    print("Streaming beta quartz under pressure, over ZeroMQ. The bar is the share of alpha quartz.")
    with Sender(daemon.control, name) as sender:
        printed_count = 0
        for number, frame in enumerate(read(trajectory_path), 1):
            if stop.is_set():
                sender.close(finish=False)
                raise SystemExit(stop.exit_status)
            sender.send(frame)
            time.sleep(0 if exits_when_done else FRAME_SECONDS)
            if number % FRAMES_PER_LINE == 0 and sender.wait():
                run = next(run for run in daemon.list_run_statuses() if run.name == name)
                bar = "#" * round(BAR_WIDTH * run.share[run.classes.index("alpha_quartz")])
                print(f"frame {number - 1:3} |{bar:{BAR_WIDTH}}| {format_shares(run.classes, run.share, run.unknown)}")
                for event in sender.events[printed_count:]:
                    print("         ", format_event(event))
                printed_count = len(sender.events)
                sys.stdout.flush()
    print(f"See it again with: phasewatch view {shlex.quote(str(daemon.out / f'{name}.h5'))}", flush=True)
    if not (exits_when_done or stop.is_set()):
        print("The dashboard stays up until Ctrl-C.", flush=True)
    while not (exits_when_done or stop.is_set()):
        time.sleep(0.1)
