"""The exception for invalid input, as opposed to a defect of the program."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Invalid input or arguments. The message is one line that names the cause and, if there is one, the file."""


@contextmanager
def prefix_errors(prefix: object) -> Iterator[None]:
    """Put `prefix`, such as a file name or a configuration key, before the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{prefix}: {error}") from None
