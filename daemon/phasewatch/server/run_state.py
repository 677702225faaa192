"""The states of a run inside the daemon, and the status that it reports.

CLOSED ──► BUFFERING ──► RECORDING ◄──► STALLED        COMPLETE and FAILED accept the same messages as CLOSED.
   └─────────────────────►   └──► FINISHING ──► COMPLETE
"""

import math
from enum import Enum

from msgspec.structs import replace

from phasewatch.pipeline.pipeline import Pipeline
from phasewatch_schemas.status import RunStatus


class State(Enum):
    CLOSED = "closed"  # no file is open
    BUFFERING = "training"  # collecting the frames from which the model is trained or selected
    RECORDING = "receiving"
    STALLED = "stalled"  # the file cannot be written; retrying
    FINISHING = "finishing"
    COMPLETE = "complete"
    FAILED = "failed"


OPEN_STATES = {State.BUFFERING, State.RECORDING, State.STALLED, State.FINISHING}
TRANSITIONS = {
    State.CLOSED: {State.BUFFERING, State.RECORDING},
    State.BUFFERING: {State.RECORDING, State.CLOSED},
    State.RECORDING: {State.STALLED, State.FINISHING, State.CLOSED},
    State.STALLED: {State.RECORDING, State.FINISHING, State.CLOSED},
    State.FINISHING: {State.COMPLETE, State.STALLED},
    State.COMPLETE: {State.BUFFERING, State.RECORDING},
    State.FAILED: {State.BUFFERING, State.RECORDING},
}  # and any state may change to FAILED


def add_pipeline_status(status: RunStatus, pipeline: Pipeline) -> RunStatus:
    """Return `status` with the counts and the newest frame of `pipeline`. Any thread may call this."""
    recorder, result = pipeline.recorder, pipeline.latest_result
    stored_count, events = recorder.writer.committed_count, recorder.writer.events
    status = replace(
        status,
        classes=recorder.model.classes,
        received=stored_count + pipeline.pending_count,
        stored=stored_count,
        failed=recorder.checkpoint.failed_count,
        rate=0.0 if status.state == "complete" else pipeline.rate,
        lag=pipeline.lag,
        events=len(events),
        last_event=events[-1] if events else None,
    )
    if not (result and result.summary):
        return status
    return replace(
        status,
        particles=len(result.frame),
        share=tuple(result.summary.share.tolist()),
        unknown=float(result.summary.unknown),
        scalars={name: value for name, value in result.frame.scalars.items() if math.isfinite(value)},
    )
