"""`phasewatch send`."""

import hashlib
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from phasewatch.cli.read_options import ReadFlags
from phasewatch.cli.signals import SignalFlag
from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    from phasewatch_client import Sender


def send(
    *files: str,
    to: str | None = None,
    run: str | None = None,
    model: str | None = None,
    resume: bool = False,
    follow: bool = False,
    idle: float | None = None,
    series: bool = False,
    reading: ReadFlags = ReadFlags(),  # noqa: B008
) -> None:
    """Send files or a left-over spool to the daemon.

    Parameters
    ----------
    files
        Trajectories in order, or one spool directory. With --follow, quote globs, so that later files match too.
    to
        The daemon's endpoint; by default your own on this machine.
    run
        The run's name; by default derived from the first file's.
    model
        Which of the daemon's models to use.
    resume
        Continue a run of that name. Repeated steps supersede the earlier ones.
    follow
        Keep sending as the files grow, until Ctrl-C. The same command continues where it stopped.
    idle
        With --follow, end the run after this many seconds without a new frame.
    series
        The files are one time series, regardless of their steps.
    """
    if not files:
        raise InputError("expected at least one file to send")
    if (follow and reading.frames) or (idle is not None and not follow):
        raise InputError("--frames cannot be combined with --follow" if follow else "--idle needs --follow")
    from phasewatch_client import Sender
    from phasewatch_client.spool import is_spool

    if len(files) == 1 and is_spool(spool := Path(files[0])):
        with _provide_daemon(spool, to) as endpoint, Sender.from_spool(spool, endpoint, run, model, resume) as sender:
            pass
        return _print_report(sender, [])
    stop = SignalFlag()
    from phasewatch.readers import resolve_inputs
    from phasewatch.server.binding import lock_path
    from phasewatch.sources import sending
    from phasewatch.sources.files import FileSource
    from phasewatch_client.endpoints import get_runtime_directory
    from phasewatch_schemas.images import ImageOptions

    name, options = run or sending.derive_run_name(files[0]), reading.parse(ImageOptions(series=series))
    inputs = [] if follow else resolve_inputs(files, options)
    if image := next((file for file in inputs if file.is_image), None):
        raise InputError(f"{image.paths[0]}: images cannot be sent; use `phasewatch label` or `phasewatch watch`")
    source, is_complete = FileSource(inputs, series), False
    with ExitStack() as stack:
        if follow:  # two followers with one identity would take the run from each other
            identity = sending.derive_follower_identity(files)
            lock = (
                get_runtime_directory() / f"follow-{hashlib.sha256((identity + name).encode()).hexdigest()[:16]}.lock"
            )
            stack.enter_context(lock_path(lock, f"these files are already being followed into run {name!r}"))
            sender = Sender(to, name, model=model, resume=resume, spool_bytes=0, patience=10, identity=identity)
        else:
            sender = Sender(to, name, model=model, resume=resume)
        forwarder = sending.FrameForwarder(sender.open(), stop.is_set, series)
        stack.callback(lambda: sender.close(finish=is_complete))
        is_complete = forwarder.follow_files(files, options, idle) if follow else forwarder.send_available(source)
        is_complete &= stop.exit_status != 128 + signal.SIGTERM  # only Ctrl-C is the regular end of --follow
    is_interrupted = stop.is_set() and (not is_complete or sender.stored < sender.sent)
    return _print_report(sender, source.unreadable, stop.exit_status if is_interrupted else 0)


@contextmanager
def _provide_daemon(spool: Path, endpoint: str | None) -> Iterator[str | None]:
    """Yield the endpoint for `spool`. If its daemon is gone but its run is here, use or start one on that directory."""
    from phasewatch.server.control import find_daemons
    from phasewatch_client.endpoints import is_daemon_up
    from phasewatch_client.spool import read_spool_header

    header = read_spool_header(spool)
    if endpoint or not (header.run_path and Path(header.run_path).is_file()) or is_daemon_up(header.endpoint):
        yield endpoint
        return
    from phasewatch.server.daemon import Daemon
    from phasewatch_schemas.config import Config

    directory = str(Path(header.run_path).parent)
    if running := [each for each, status in find_daemons().items() if status.out == directory]:
        yield running[0]
    else:
        with Daemon(Config(directory, listen=[])) as daemon:
            yield daemon.control


def _print_report(sender: Sender, unreadable: list[str], exit_status: int = 0) -> None:
    from phasewatch.formatting import format_count, format_event

    print(f"run {sender.run}: {format_count(sender.stored, 'frame')} stored")
    for event in sender.events:
        print(format_event(event))
    if exit_status:
        print("phasewatch: stopped by a signal, so the run stays open", file=sys.stderr)
        raise SystemExit(exit_status)
    if sender.refusal or unreadable:
        raise InputError(sender.refusal or unreadable[0])
    if sender.errors and len(sender.errors) == sender.stored:
        raise InputError(f"no frame could be labelled: {sender.errors[0].reason}")
    if len(sender.errors) > 1:
        print(f"phasewatch: {len(sender.errors)} frames failed; frames/error in the run says why", file=sys.stderr)
    if sender.stored < sender.sent or sender.dropped:
        raise ConnectionError(f"the daemon at {sender.endpoint} has not stored all frames")
