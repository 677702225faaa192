"""The state from which a run is resumed. It is committed with the frames, so the two always agree."""

from typing import Literal

import msgspec
from msgspec import field

from phasewatch.pipeline.overlap import Overlap
from phasewatch.pipeline.series import SeriesRule
from phasewatch.store import OverlayDirectory, Run, RunWriter
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event

# "left": the source closed the run. "abandoned": its sender disconnected. "ordered": `phasewatch finish`.
type EndReason = Literal["", "left", "abandoned", "ordered"]


class RunCheckpoint(msgspec.Struct):
    """The encoded field names are stored in run files, and a new field needs a default."""

    sender: str = ""  # empty unless the frames come from a socket
    frame_counts: dict[str, int] = field(default_factory=dict, name="taken")  # by sender, oldest sender first
    sender_start_time: float = 0.0  # Unix time; 0 if unknown
    resuming_sender: str = ""  # admitted with `resume`, until its first frame has passed the system check
    interrupted_at: int | None = None  # how many frames `sender` had sent when it was terminated
    trailing_gap: int | None = None  # stored index of a gap that the next frame of `sender` supersedes
    bookmark: str = ""  # the source's resume position
    end_reason: EndReason = field(default="", name="ending")
    series: SeriesRule = field(default_factory=SeriesRule)
    overlap: Overlap | None = None
    past_overlaps: list[Overlap] = []  # those that superseded frames
    timeline_length: int = field(default=0, name="places")
    failed_count: int = field(default=0, name="failed")
    analyses: tuple[str, ...] = ()
    stage_states: dict[str, bytes] = {}
    is_discontinuous: bool = False  # the next frame does not follow the last appended one in time
    tracked_count: int = field(default=0, name="tracked")  # timeline frames that the replayable stages have seen
    replay_stop: int | None = field(default=None, name="replay_to")  # set while those stages are out of date
    replay_first_new: int = field(default=0, name="replay_new")  # stored index from which a replay announces events
    unannounced: list[Event] = []
    restamped: dict[int, str] = {}  # replacements for `frames/stamp`, by stored index
    overlays: OverlayDirectory = field(default_factory=OverlayDirectory)


def read_checkpoint(run: Run | RunWriter) -> RunCheckpoint:
    """Decode the checkpoint of `run`. Raises InputError if it has none."""
    try:
        return msgspec.msgpack.decode(run.state, type=RunCheckpoint)
    except msgspec.DecodeError:
        raise InputError(f"{run.path} was not written by label, serve or watch, so it cannot be resumed") from None
