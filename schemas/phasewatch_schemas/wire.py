"""Version 1 of the messages between a sender and the daemon. docs/wire.md specifies the protocol.

A message is one ZeroMQ part: a JSON header, a newline, then concatenated little-endian arrays.
Unknown keys are ignored, so optional keys can be added without a new version.
"""

import json
import math
import re
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import MAX_SPECIES, Frame
from phasewatch_schemas.labels import Event

VERSION = 1
MAX_MESSAGE_BYTES = 1 << 30
MAX_HEADER_BYTES = 1 << 16  # of a request
MAX_RUN_NAME_BYTES = 128
MIN_MESSAGE_COST = 4096  # the minimum credit, in bytes, that a frame consumes
MAX_TEXT = 4096  # characters in a reason or a bookmark

Count = Annotated[int, Meta(ge=0, le=2**53)]
Step = Annotated[int, Meta(ge=-(2**63) + 1, le=2**63 - 1)]
Text = Annotated[str, Meta(max_length=MAX_TEXT)]


class Message(Struct, tag_field="type", omit_defaults=True):
    pass


class Open(Message, tag="open"):
    """Start a run, or request the `seq` from which to continue."""

    version: int
    run: str
    sender: Annotated[str, Meta(pattern="^[0-9a-z]{8,64}$")]
    model: Text | None = None
    resume: bool = False
    labels: bool = False
    stored: Count = 0  # the number of frames that the sender knows to be durable
    late: bool = False  # the sender delivers a spool
    started: float = 0.0  # Unix time at which the sender was created; 0 if unknown
    event_kinds: tuple[str, ...] = ("transition", "nucleation", "novelty")  # those that the sender can decode


class FrameHeader(Message, tag="frame"):
    """A frame. Its arrays follow in this order: cell, origin, ids, positions, radii, species, selected, atom_names."""

    seq: Count
    count: Count
    step: Step | None = None
    time: float | None = None
    dimensions: Literal[2, 3] = 3
    pbc: tuple[bool, bool, bool] | None = None
    cell: bool = False
    origin: bool = False
    ids: bool = False
    positions: Literal["f4", "f8"] = "f8"
    radii: bool = False
    species: Annotated[tuple[str, ...], Meta(max_length=MAX_SPECIES)] | None = None
    bookmark: Text = ""
    restarts: bool | None = None  # whether a new time series begins; None lets the daemon decide from `step`
    rewinds: bool = False  # the simulation returned to an earlier state, so repeated steps supersede stored frames
    selected: bool = False
    atom_names: Annotated[int, Meta(ge=0, le=MAX_TEXT)] = 0  # bytes per name
    scalars: dict[str, float | None] = {}  # JSON has no NaN, so a value that is not finite is null


class Failure(Message, tag="failure"):
    """A placeholder for a frame that could not be built, or for `lost` dropped frames."""

    seq: Count
    reason: Annotated[str, Meta(min_length=1, max_length=MAX_TEXT)]
    step: Step | None = None
    bookmark: Text = ""
    lost: Count = 0


class Close(Message, tag="close"):
    """Finish the run after `sent` frames."""

    sent: Count


class Interrupt(Message, tag="interrupt"):
    """The sender is terminating after `sent` frames, some of which may still follow. The run stays open."""

    sent: Count


class AskStatus(Message, tag="status"):
    """Request the daemon's status."""


class Finish(Message, tag="finish"):
    """Finish any sender's run. The reply is `closed`, once the run is one file, or `refused`."""

    run: str


class FrameError(Struct, frozen=True):
    """The reason why frame `seq` is stored without particles."""

    seq: int
    step: int | None
    reason: str


class Opened(Message, tag="opened"):
    """Send frames from `next` on. `events` are all of the run's, and `bookmark` is the last durable frame's."""

    next: int
    stored: int
    credit: int
    classes: tuple[str, ...]
    errors: list[FrameError]
    events: list[Event]
    bookmark: str
    path: str = ""  # absolute path of the run file on the daemon's host


class Stored(Message, tag="stored"):
    """Frames before `stored` are durable. At most `credit` bytes, or two frames, may be unacknowledged."""

    stored: int
    credit: int
    errors: list[FrameError]
    events: list[Event]


class LabelsHeader(Message, tag="labels"):
    """The labels of frame `seq`. The arrays ids i8[N], if `ids` is set, and label i1[N] follow."""

    seq: int
    step: int | None
    count: int
    ids: bool


class Reopen(Message, tag="reopen"):
    """Session state is missing or `seq` skipped a value; resend `open`."""


class Ping(Message, tag="ping"):
    """A connection check by the daemon. It needs no reply."""


class Refused(Message, tag="refused"):
    """The request is refused permanently."""

    reason: str


class Rejected(Message, tag="rejected"):
    """A message could not be decoded."""

    reason: str


class Closed(Message, tag="closed"):
    """All frames are durable, and the sender may disconnect."""


Request = Open | FrameHeader | Failure | Close | Interrupt | AskStatus | Finish
Reply = Opened | Stored | LabelsHeader | Reopen | Ping | Refused | Rejected | Closed


@dataclass(frozen=True)
class FrameLabels:
    """The labels of frame `seq`. `label` and `ids` have shape (N,), in the order in which the particles were sent."""

    seq: int
    step: int | None
    label: NDArray[np.int8]
    ids: NDArray[np.int64] | None


_NEWLINE = re.compile(b"\n")
_encode = msgspec.json.Encoder().encode
_decode_request = msgspec.json.Decoder(Request).decode
_decode_reply = msgspec.json.Decoder(Reply).decode


def check_run_name(name: str) -> None:
    """Raise InputError unless `name` is usable as a visible file name inside the output directory."""
    if not name.isprintable() or not name.strip() or len(name.encode()) > MAX_RUN_NAME_BYTES:
        raise InputError(f"a run's name must be 1 to {MAX_RUN_NAME_BYTES} bytes of printable text, got {name[:200]!r}")
    if name[0] in ".-" or "/" in name or "\\" in name:
        raise InputError(f"a run's name must not contain a slash or start with a dot or dash, got {name!r}")


def encode_json(message: Struct) -> bytes:
    """Encode `message` as JSON, replacing the surrogates of file names that are not valid UTF-8."""
    try:
        return _encode(message)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(message), ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="replace")


def pack(header: Struct, *arrays: NDArray[Any]) -> bytes:
    """Serialize `header` and the C-contiguous `arrays` that follow it."""
    line = encode_json(header)
    padding = b" " * (-(len(line) + 1) % 8 if arrays else 0)  # the daemon need not copy aligned arrays
    return b"".join([line, padding, b"\n", *(array.data for array in arrays)])


def pack_frame(
    seq: int, frame: Frame, bookmark: str = "", restarts: bool | None = None, rewinds: bool = False
) -> bytes:
    """Serialize `frame`; the other parameters are fields of `FrameHeader`. Raise InputError if it is too large."""
    atom_names = None if frame.atom_names is None else np.char.encode(frame.atom_names, "utf-8", "replace")
    header = FrameHeader(
        seq=seq,
        count=len(frame),
        step=frame.step,
        time=frame.time,
        dimensions=2 if frame.dimensions == 2 else 3,
        pbc=frame.pbc.tolist(),
        cell=frame.cell is not None,
        origin=bool(frame.origin.any()),
        ids=frame.ids is not None,
        positions="f4" if frame.positions.dtype == np.float32 else "f8",
        radii=frame.radii is not None,
        species=None if frame.species_index is None else tuple(map(str, frame.species_names)),
        bookmark=bookmark,
        restarts=restarts,
        rewinds=rewinds,
        selected=frame.selected is not None,
        atom_names=0 if atom_names is None else atom_names.itemsize,
        scalars=dict(frame.scalars),
    )
    fields = vars(frame) | {"atom_names": atom_names}
    arrays = [np.ascontiguousarray(fields[name], dtype) for name, dtype, _ in _get_array_layout(header)]
    if sum(array.nbytes for array in arrays) > MAX_MESSAGE_BYTES - MAX_HEADER_BYTES:
        raise InputError(f"a frame of {len(frame):,} particles is over the limit of {MAX_MESSAGE_BYTES:,} bytes")
    return pack(header, *arrays)


def pack_failure(seq: int, reason: str, step: int | None = None, bookmark: str = "", lost: int = 0) -> bytes:
    """Serialize a `Failure` with these fields, truncating `reason` to MAX_TEXT."""
    return pack(Failure(seq, reason[:MAX_TEXT] or "the sender gave no reason", step, bookmark, lost))


def pack_labels(seq: int, frame: Frame, label: NDArray[np.int8]) -> bytes:
    """Serialize `label` (N,) with the step and ids of `frame`, whose number is `seq`."""
    ids = [] if frame.ids is None else [frame.ids.astype("<i8", copy=False)]
    return pack(LabelsHeader(seq, frame.step, len(label), bool(ids)), *ids, np.ascontiguousarray(label))


def read_request(message: bytes | memoryview) -> tuple[Request, memoryview]:
    """Return the header and payload of a sender's `message`. Raise InputError if it is malformed."""
    newline = _NEWLINE.search(message, 0, MAX_HEADER_BYTES + 1)
    line = message[: newline.start()] if newline else message
    if len(line) > MAX_HEADER_BYTES:
        raise InputError(f"malformed message: no newline ends the header within {MAX_HEADER_BYTES:,} bytes")
    try:
        return _decode_request(line), memoryview(message)[len(line) + 1 :]
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"malformed message: {str(error)[:200]}") from None


def unpack_frame(header: FrameHeader, payload: memoryview) -> Frame:
    """Build the frame that `read_request` returned as `header` and `payload`. Raise InputError if they disagree."""
    layout = _get_array_layout(header)
    expected_bytes = sum(math.prod(shape) * dtype.itemsize for _, dtype, shape in layout)
    if expected_bytes != len(payload):
        raise InputError(f"malformed message: expected {expected_bytes:,} bytes of arrays, got {len(payload):,}")
    if header.species is not None and len(set(header.species)) < len(header.species):
        raise InputError("malformed message: `species` contains a duplicate name")
    buffer = np.frombuffer(payload, np.uint8)
    if payload.readonly or buffer.ctypes.data % 8:  # kernels need aligned, writable arrays; wide types come first
        buffer = buffer.copy()
    arrays: dict[str, Any] = {}
    offset = 0
    for name, dtype, shape in layout:
        arrays[name] = np.ndarray(shape, dtype, buffer, offset)
        offset += arrays[name].nbytes
    if header.atom_names:
        arrays["atom_names"] = np.char.decode(arrays["atom_names"], "utf-8", "replace")
    return Frame(
        pbc=header.pbc,
        species=arrays.pop("species_index", None),
        species_names=header.species,
        step=header.step,
        time=header.time,
        dimensions=header.dimensions,
        scalars={name: math.nan if value is None else value for name, value in header.scalars.items()},
        **arrays,
    )


def read_reply(message: bytes) -> Reply | FrameLabels:
    """Decode a `message` from the daemon."""
    line, _, payload = message.partition(b"\n")
    header = _decode_reply(line)
    if not isinstance(header, LabelsHeader):
        return header
    ids = np.frombuffer(payload, "<i8", header.count) if header.ids else None
    return FrameLabels(header.seq, header.step, np.frombuffer(payload, np.int8)[len(payload) - header.count :], ids)


def _get_array_layout(header: FrameHeader) -> list[tuple[str, np.dtype[Any], tuple[int, ...]]]:
    """Return the Frame attribute, dtype and shape of each array in the payload."""
    count = header.count
    arrays = (
        (header.cell, "cell", "f8", (3, 3)),
        (header.origin, "origin", "f8", (3,)),
        (header.ids, "ids", "i8", (count,)),
        (True, "positions", header.positions, (count, 3)),
        (header.radii, "radii", "f4", (count,)),
        (header.species is not None, "species_index", "u1", (count,)),
        (header.selected, "selected", "u1", (count,)),
        (header.atom_names, "atom_names", f"S{header.atom_names}", (count,)),
    )
    return [(name, np.dtype(f"<{code}"), shape) for present, name, code, shape in arrays if present]
