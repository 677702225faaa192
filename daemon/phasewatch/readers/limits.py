"""Size limits for trajectory files."""

from phasewatch_schemas.errors import InputError

MAX_PARTICLES = 100_000_000  # per frame
MAX_LINE_BYTES = 2**20
# Decompressed size <= EXEMPT_BYTES + MAX_COMPRESSION_RATIO * compressed size. Real trajectories have ratios of 2 to 10.
MAX_COMPRESSION_RATIO = 500
EXEMPT_BYTES = 2**27
MAX_TEMPORARY_BYTES = 2**32  # of the decompressed copy that a seekable format needs


def check_particle_count(count: int) -> int:
    if not 0 <= count <= MAX_PARTICLES:
        raise InputError(f"the header declares {count:,} particles; the limit is {MAX_PARTICLES:,}")
    return count
