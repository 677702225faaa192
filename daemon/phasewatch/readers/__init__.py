"""Read trajectory and image files."""

from phasewatch.readers.errors import FrameError, TruncatedFrameError, UnreadableFileError
from phasewatch.readers.file_lists import CutFrameWarning, is_trajectory, read, resolve_inputs
from phasewatch.readers.inputs import FileInput
from phasewatch.readers.paths import expand_paths, natural_sort_key, split_named_path
from phasewatch.readers.tail import Tail

__all__ = [
    "CutFrameWarning",
    "FileInput",
    "FrameError",
    "Tail",
    "TruncatedFrameError",
    "UnreadableFileError",
    "expand_paths",
    "is_trajectory",
    "natural_sort_key",
    "read",
    "resolve_inputs",
    "split_named_path",
]
