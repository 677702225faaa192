"""Errors that readers yield in place of a frame, or raise for a file."""

import errno
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from phasewatch_schemas.errors import InputError

_API_MISUSE_ERRORS = TypeError, AttributeError, NameError, ImportError
_LOGIC_ERRORS = LookupError, ArithmeticError, AssertionError, StopIteration


class FrameError(InputError):
    """A frame or image that cannot be read; later ones may be. The message names the file, which is also `source`."""

    def __init__(self, message: str, source: str = "", step: int | None = None) -> None:
        super().__init__(message)
        self.source, self.step = source, step


class TruncatedFrameError(FrameError):
    """A frame that was not written completely."""


class UnreadableFileError(FrameError):
    """The remainder of a file that cannot be read."""


@contextmanager
def translate_parser_errors(message: str) -> Iterator[None]:
    """Raise InputError(`message` and the cause) for the many exception types that libraries raise on corrupt data.

    I/O errors and programming errors propagate unchanged.
    """
    try:
        yield
    except Exception as error:
        is_io_error = isinstance(error, OSError) and error.errno not in (None, errno.EINVAL)  # EINVAL: a bad offset
        if isinstance(error, InputError) or is_io_error or _is_programming_error(error):
            raise
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        raise InputError(f"{message} ({cause})") from error


def _is_programming_error(error: Exception) -> bool:
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    is_ours = [module.startswith("phasewatch") for module in modules]
    # A wrong call fails at the call site or in the called function; corrupt data fail deeper in a parser.
    if isinstance(error, _API_MISUSE_ERRORS):
        return any(is_ours[-2:])
    return isinstance(error, _LOGIC_ERRORS) and is_ours[-1]
