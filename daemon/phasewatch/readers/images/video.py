"""AVI, MP4 and MOV videos, through PyAV."""

import itertools
from pathlib import Path
from typing import Any, BinaryIO

import av
import numpy as np
from numpy.typing import NDArray

from phasewatch.readers.images.scene import Scene, TruncatedImageError
from phasewatch_schemas.errors import InputError


def list_scenes(file: BinaryIO, path: Path) -> list[Scene]:
    head = file.read(8)
    is_avi = head.startswith(b"RIFF")
    if is_avi and not 0 < int.from_bytes(head[4:], "little") <= path.stat().st_size - 8:
        raise TruncatedImageError("it is shorter than its header declares")
    decoder = _Decoder(file, "avi" if is_avi else "mov")
    with decoder.open_container() as container:
        if not container.streams.video:
            raise InputError("it has no video stream; it may be truncated")
        stream = container.streams.video[0]
        packets = [
            (packet.pts, packet.dts, packet.is_discard, packet.is_corrupt)
            for packet in container.demux(stream)
            if packet.size
        ]
        if not packets or packets[-1][3] or (not is_avi and len(packets) < stream.frames):
            raise TruncatedImageError(f"it has {len(packets)} of its {stream.frames} frames")
        timestamps = sorted(
            dts if is_avi or pts is None else pts for pts, dts, is_discarded, _ in packets if not is_discarded
        )
        times = [float((timestamp - timestamps[0]) * stream.time_base) for timestamp in timestamps]
        codec = stream.cctx
        if codec is None or codec.format is None:
            raise TruncatedImageError("its pixel format is unknown")
        sizes = {"T": len(times), "Y": codec.height, "X": codec.width}
        is_gray, is_deep = codec.format.name.startswith("gray"), codec.format.components[0].bits > 8
    decoder.pixel_format = ("gray16le" if is_deep else "gray") if is_gray else "rgb48le" if is_deep else "rgb24"
    sizes |= {} if is_gray else {"S": 3}
    dtype = np.dtype(np.uint16 if is_deep else np.uint8)
    return [Scene(sizes, dtype, decoder.read_frame, 1, get_time=times.__getitem__, close=decoder.close)]


class _Decoder:
    """Decodes forward, since seeking to an exact frame is unreliable across codecs."""

    def __init__(self, file: BinaryIO, container_format: str) -> None:
        self._file, self._container_format = file, container_format
        self._container: Any = None
        self._next_index = 0
        self.pixel_format = ""

    def open_container(self) -> Any:
        self._file.seek(0)
        # An explicit format keeps FFmpeg from treating the content as a playlist of other files or URLs.
        return av.open(self._file, "r", self._container_format)

    def read_frame(self, index: tuple[int, ...]) -> NDArray[Any]:
        if self._container is None or index[0] < self._next_index:
            self.close()
            self._container, self._next_index = self.open_container(), 0
            self._frames = self._container.decode(video=0)
        frame = next(itertools.islice(self._frames, index[0] - self._next_index, None), None)
        if frame is None:
            raise TruncatedImageError(f"frame {index[0]} cannot be decoded")
        self._next_index = index[0] + 1
        return frame.to_ndarray(format=self.pixel_format)

    def close(self) -> None:
        if self._container is not None:
            self._container.close()
