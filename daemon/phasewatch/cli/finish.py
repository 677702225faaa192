"""`phasewatch finish`."""

from pathlib import Path

from phasewatch_schemas.errors import InputError


def finish(run: str, /, *, to: str | None = None) -> None:
    """End an open run and make it one self-contained file.

    Parameters
    ----------
    run
        The run's file, whether or not a daemon holds it; or its name, if one does.
    to
        The daemon's endpoint; by default whichever of yours on this machine has the run.
    """
    from phasewatch.server.control import find_daemons, request_finish

    path, daemons = Path(run).resolve(), find_daemons(to)
    if path.is_file():
        name, endpoints = (
            path.stem,
            [each for each, daemon in daemons.items() if Path(daemon.out, f"{path.stem}.h5") == path],
        )
    else:
        name, endpoints = (
            run,
            [each for each, daemon in daemons.items() if to or run in (status.name for status in daemon.runs)],
        )
    if len(endpoints) > 1:
        raise InputError(f"several daemons have a run {run!r}: give its file")
    if endpoints:
        request_finish(endpoints[0], name)
    elif path.is_file():
        from phasewatch.pipeline.recorder import finish_file

        finish_file(path)
    else:
        raise InputError(f"{run} is not a file, and no daemon of yours on this machine has such a run")
    print(f"{run} is finished")
