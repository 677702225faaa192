"""Labelling and grain segmentation on one core, beside OVITO's template matching and grain segmentation."""

import os
from collections.abc import Iterator
from functools import partial

import numpy as np
from ase import Atoms
from scipy.spatial.transform import Rotation
from sklearn.metrics import adjusted_rand_score

import phasewatch as pw
from benchmarks.timing import Measurement, measure_best_seconds, pin_to_one_core
from phasewatch.neighbors import NeighborList
from phasewatch.stages.grains.stage import GrainStage
from tests.stages.polycrystals import make_polycrystal

GRAIN_COUNT = 10


def segment_with_phasewatch(stage: GrainStage, frame: pw.Frame) -> np.ndarray:
    neighbors = NeighborList()
    return stage.compute(*stage.model.analyse(frame, neighbors), neighbors)["grain"]


def segment_with_ovito(frame: pw.Frame, lattice: str) -> np.ndarray:
    from ovito.io.ase import ase_to_ovito
    from ovito.modifiers import GrainSegmentationModifier, PolyhedralTemplateMatchingModifier

    matching = PolyhedralTemplateMatchingModifier(output_orientation=True)
    for structure in matching.Type.CUBIC_DIAMOND, matching.Type.HEX_DIAMOND:
        matching.structures[structure].enabled = "diamond" in lattice
    data = ase_to_ovito(Atoms(positions=frame.positions, cell=frame.cell, pbc=True))
    data.apply(matching)
    data.apply(GrainSegmentationModifier(orphan_adoption=False))
    return np.array(data.particles["Grain"])


def measure() -> Iterator[Measurement]:
    os.environ["OVITO_THREAD_COUNT"] = "1"
    stage = GrainStage(pw.load_model("crystals"))
    with pin_to_one_core():
        for seed, lattice in enumerate(("fcc", "bcc", "hcp", "cubic_diamond"), 100):
            side = 38 if "diamond" in lattice else 30
            frame, _ = make_polycrystal(lattice, Rotation.random(GRAIN_COUNT, rng=seed), side, 0.04, seed)
            jobs = partial(segment_with_phasewatch, stage, frame), partial(segment_with_ovito, frame, lattice)
            grains, peer_grains = (job() for job in jobs)
            seconds, peer_seconds = measure_best_seconds(*jobs, rounds=1)
            in_both = (grains >= 0) & (peer_grains >= 0)
            agreement = adjusted_rand_score(grains[in_both], peer_grains[in_both])
            yield Measurement(f"{lattice}: grains found of {GRAIN_COUNT}", grains.max() + 1, "")
            yield Measurement(f"{lattice}: grains that OVITO finds", peer_grains.max() + 1, "")
            yield Measurement(f"{lattice}: OVITO's grain atoms covered", in_both.sum() / np.sum(peer_grains >= 0), "")
            yield Measurement(f"{lattice}: adjusted Rand index with OVITO", agreement, "")
            yield Measurement(f"{lattice}: labels and grains, per particle", seconds / len(frame) * 1e6, "us")
            yield Measurement(f"{lattice}: speed over OVITO's", peer_seconds / seconds, "x")
