"""Stacks saved as one file per slice, as in `scan_t00_z03_ch01.tif` or `scan--Z03--C01.tif`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

# An uppercase letter needs two digits, because Z1 and C2 are common sample names.
_Z = re.compile(r"(?:(?<![A-Za-z])z|(?<![A-Za-z])Z(?=\d\d)|[Ss]lice[_\- ]?)(\d+)(?=[_\-. ]|[cC]h?\d|[tT]\d)")
_CHANNEL = re.compile(r"(?<![A-Za-z])(?:ch|c|C(?=\d\d))(\d+)(?=[_\-. ]|[zZtT]\d)")
_TIME = re.compile(r"(?<![A-Za-z])(?:t|T(?=\d\d))(\d+)(?=[_\-. ]|[zZcC]\d)")
_TOKENS_BEFORE = re.compile(r"(?<![A-Za-z])(?:(?:ch|[cCtT])\d+[_-]*){0,2}$")


@dataclass(frozen=True)
class SliceName:
    stack: str  # the name without z and channel, which all files of one stack share
    z: int
    channel: int
    time: int | None


def parse_slice_name(name: str) -> SliceName | None:
    """Return the slice indices in a file name, or None if it has no z index."""
    if not (z_matches := list(_Z.finditer(name))):
        return None
    z = z_matches[-1]
    # Only tokens adjacent to z or after it count: earlier in a name, C01 is a sample and T25 a temperature.
    tokens = _TOKENS_BEFORE.search(name, 0, z.start())
    start = tokens.start() if tokens else z.start()
    remainder = f"{name[start : z.start()]}_{name[z.end() :]}"
    channel, time = _CHANNEL.search(remainder), _TIME.search(remainder)
    stack = f"{name[:start]}*{_CHANNEL.sub('', remainder, 1)}"
    return SliceName(stack, int(z[1]), int(channel[1]) if channel else 0, int(time[1]) if time else None)


def group_slices(paths: Iterable[Path]) -> list[tuple[Path, ...]]:
    """Return one group per stack, at the position of its first file, and one per other file."""
    groups: dict[object, list[Path]] = {}
    for index, path in enumerate(paths):
        name = parse_slice_name(path.name)
        groups.setdefault((path.parent, name.stack) if name else index, []).append(path)
    return [tuple(group) for group in groups.values()]
