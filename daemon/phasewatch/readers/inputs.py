"""One unit of reading: a file, the per-processor files of a dump, or the slice files of a stack."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from phasewatch.readers.base import ALL_FRAMES, Format, TextFormat
from phasewatch.readers.decompression import open_decompressed
from phasewatch.readers.errors import FrameError, TruncatedFrameError, UnreadableFileError
from phasewatch.readers.formats import detect_format
from phasewatch.readers.images import is_image
from phasewatch.readers.images.reading import count_images, read_image_group
from phasewatch.readers.postprocessing import apply_options
from phasewatch.readers.rank_files import JoinedFormat
from phasewatch_schemas.errors import InputError, prefix_errors
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.reading import ReadOptions

type Item = Frame | Image | FrameError

_MAX_CHUNK_IMAGES = 4


@dataclass(frozen=True)
class FileInput:
    """Files that are read together, and how. Instances are picklable and open their files only when iterated."""

    paths: tuple[Path, ...]  # as the user gave them
    options: ReadOptions
    directory: str = field(default_factory=os.getcwd)  # a worker may have another working directory
    chunk: tuple[int, range] | None = None  # the byte offset and the frame indices of a part of a text file

    @cached_property
    def is_image(self) -> bool:
        return is_image(self.paths[0])

    def read(self) -> Iterator[Item]:
        """Yield the items, with a FrameError for each bad frame. Raises InputError if the rest cannot be read."""
        source = str(self.paths[0])
        if self.is_image:
            paths = self._get_local_paths()
            sources = dict(zip(map(str, paths), map(str, self.paths), strict=True))
            for image in read_image_group(paths, self.options.images, self.options.frame_slice):
                # The caller numbers a series, but the analysis must already know that the image belongs to one.
                step = 0 if image.step is None and self.options.images.series else image.step
                yield replace(image, source=sources[image.source], step=step)
            return
        with prefix_errors(source):
            file_format, path = self._detect_format()
            if self.chunk and isinstance(file_format, TextFormat):
                file_format.start_offset = self.chunk[0]
            indices = self.chunk[1] if self.chunk else self._resolve_indices(file_format, path)
            for item in file_format.read_frames(path, indices, self.options.species or {}):
                yield apply_options(item, source, self.options)

    def __iter__(self) -> Iterator[Item]:
        """Like `read`, but yield an UnreadableFileError as the last item instead of raising."""
        try:
            yield from self.read()
        except (InputError, OSError) as error:
            yield self._wrap_error(error)

    def count_items(self) -> int:
        """Return the number of frames or images, regardless of `options.frames`, without decoding them."""
        if self.is_image:
            return count_images(self._get_local_paths(), self.options.images)
        file_format, path = self._detect_format()
        return file_format.count_frames(path)

    def split(self, chunk_bytes: int) -> Iterator[Iterable[Item]]:
        """Lazily yield picklable chunks of about `chunk_bytes` that together iterate like this input.

        A single image and the chunks of an uncompressed text file are decoded when they are iterated.
        Other files are decoded here, and their chunks are lists.
        """
        try:
            if self.is_image and self.count_items() == 1:
                yield self
            elif not self.is_image and (text_format := self._get_seekable_format()):
                yield from self._split_text(text_format, chunk_bytes)
            else:
                yield from self._batch_items(chunk_bytes)
        except (InputError, OSError) as error:
            yield [self._wrap_error(error)]

    def _wrap_error(self, error: Exception) -> UnreadableFileError:
        source, message = str(self.paths[0]), str(error)
        if isinstance(error, FileNotFoundError) and self.chunk:
            message = "a worker finds no such file; all workers need it at the same path"
        return UnreadableFileError(message if source in message else f"{source}: {message}", source)

    def _get_local_paths(self) -> tuple[Path, ...]:
        is_same_directory = self.directory == os.getcwd()  # noqa: PTH109  # faster than Path; called for every file
        return self.paths if is_same_directory else tuple(self.directory / path for path in self.paths)

    def _detect_format(self) -> tuple[Format, Path]:
        paths = self._get_local_paths()
        return JoinedFormat(paths) if len(paths) > 1 else detect_format(paths[0]), paths[0]

    def _get_seekable_format(self) -> TextFormat | None:
        file_format, path = self._detect_format()
        with open_decompressed(path) as stream:
            is_text = isinstance(file_format, TextFormat) and file_format.is_seekable
            return file_format if is_text and not stream.is_compressed else None  # type: ignore[return-value]

    def _resolve_indices(self, file_format: Format, path: Path) -> range:
        frames = self.options.frame_slice
        if min(frames.start or 0, frames.stop or 0) >= 0:
            return ALL_FRAMES[frames]
        # Index -1 is the last complete frame. A truncated frame after it is still reported.
        count = file_format.count_frames(path)
        last_items = file_format.read_frames(path, range(count)[-1:], {})
        indices = range(count - any(isinstance(item, TruncatedFrameError) for item in last_items))[frames]
        return indices if frames.stop is not None else range(indices.start, count, indices.step)

    def _split_text(self, text_format: TextFormat, chunk_bytes: int) -> Iterator[FileInput]:
        (path,) = self._get_local_paths()
        indices = self._resolve_indices(text_format, path)
        offset = count = size = 0
        try:
            for index, byte_range in zip(range(indices.stop), text_format.iter_byte_ranges(path), strict=False):
                if index in indices:
                    offset, count, size = offset if count else byte_range.start, count + 1, size + len(byte_range)
                    if size >= chunk_bytes:
                        yield replace(self, chunk=(offset, indices[:count]))
                        indices, count, size = indices[count:], 0, 0
        except InputError:
            if count:  # the frames before a bad header are valid
                yield replace(self, chunk=(offset, indices[:count]))
            raise
        if count:
            yield replace(self, chunk=(offset, indices[:count]))

    def _batch_items(self, chunk_bytes: int) -> Iterator[list[Item]]:
        items: list[Item] = []
        size = 0
        for item in self:
            items.append(item)
            if isinstance(item, Image):
                size += max(item.pixels.nbytes, chunk_bytes // _MAX_CHUNK_IMAGES)
            elif isinstance(item, Frame):
                size += item.positions.nbytes
            if size >= chunk_bytes:
                yield items
                items, size = [], 0
        if items:
            yield items
