"""A synthetic simulation for the campaign to kill: a crystal that melts half way. It imports only the client."""

import os
import sys
import time
from pathlib import Path

import numpy as np

from phasewatch_client import Frame, Sender

FRAMES = 120
VARIANTS = 3
BAD_STEP = 17


def make_frame(variant, step, cells=3):
    basis = np.array([[0, 0, 0], [0, 0.5, 0.5], [0.5, 0, 0.5], [0.5, 0.5, 0]])
    sites = (np.indices((cells,) * 3).reshape(3, -1).T[:, None] + basis).reshape(-1, 3)
    noise = np.nan if step == BAD_STEP else 0.02 if step < FRAMES // 2 + variant else 0.2
    return Frame(
        sites + noise * np.random.default_rng([variant, step]).normal(size=sites.shape), [cells] * 3, step=step
    )


def run_simulation(endpoint, number):
    """Continue run `number`, recording in a file how many frames have been acknowledged."""
    for spool in Path().glob(f"phasewatch-spool-{number}-*"):
        if (spool / "spool.json").exists() and (spool / "spool.json").stat().st_size:
            Sender.from_spool(spool).open().close()
    count_file = os.open(f"{number}.acknowledged", os.O_WRONLY | os.O_CREAT)
    with Sender(endpoint, str(number), identity=f"{number:08}", buffer_bytes=20_000, patience=600) as sender:
        while not sender.accepted:
            assert not sender.refusal, sender.refusal
            time.sleep(0.05)
        for step in range(sender.stored, FRAMES):
            sender.send(make_frame(number % VARIANTS, step))
            os.pwrite(count_file, b"%9d" % sender.stored, 0)
            time.sleep(0.02)
    os.pwrite(count_file, b"%9d" % sender.stored, 0)
    assert (sender.stored, sender.dropped) == (FRAMES, 0)


if __name__ == "__main__":
    run_simulation(sys.argv[1], int(sys.argv[2]))
