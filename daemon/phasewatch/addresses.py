"""HTTP addresses of the dashboard and the metrics."""

import re

from phasewatch_schemas.errors import InputError


def parse_address(text: str) -> tuple[str, int]:
    """Return the host and port of `text`, which is `HOST:PORT`. An IPv6 host may be in brackets."""
    match = re.fullmatch(r"\[?([^\[\]\s]+?)\]?:([0-9]{1,5})", text)
    if not match or int(match[2]) > 65535:
        raise InputError(f"expected HOST:PORT, such as 127.0.0.1:8050, got {text!r}")
    return match[1], int(match[2])
