"""Who may continue an existing run."""

from phasewatch.pipeline.checkpoint import RunCheckpoint
from phasewatch_schemas import wire
from phasewatch_schemas.errors import InputError

ENDED_BY_COMMAND = "the run was ended by `phasewatch finish`"


def check_admission(opening: wire.Open, checkpoint: RunCheckpoint) -> bool:
    """Return whether `opening` is from a sender that the run has already admitted. Raises InputError to refuse it."""
    is_returning = opening.sender in (checkpoint.sender, checkpoint.resuming_sender)
    is_older = opening.sender in checkpoint.frame_counts or 0 < opening.started < checkpoint.sender_start_time
    if opening.late and is_older and not is_returning:
        raise InputError(
            f"a later attempt has continued run {opening.run!r}, and this spool would supersede its frames: "
            "deliver it with --run ANOTHER_NAME"
        )
    if not opening.resume and not is_returning:
        raise InputError(f"the name {opening.run!r} is taken: choose another, or resume that run")
    if not opening.resume and checkpoint.end_reason == "ordered":
        raise InputError(ENDED_BY_COMMAND)
    return is_returning
