"""The polymorphs of silica, and their labelled simulations under several potentials."""

from collections.abc import Callable

import numpy as np
from ase import Atoms, build
from ase.spacegroup import crystal
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy.special import erfc

from recipes.lammps import DUMP_INTERVAL
from recipes.materials import Material, format_many_body, measure_bragg_order
from recipes.structures import THIRDS, find_nearest, make_cell, scale_atoms, set_targets

REFERENCE_TEMPERATURE = 3000  # kelvins; stages give multiples of it
_BAROSTAT = "aniso {pressure} {pressure} {{damping}} flip no"
_REPEATS = 4, 4, 3
_DISTANCES = np.linspace(0.5, 8, 3000)


def _interpolate(beta: ArrayLike, alpha: ArrayLike, tilt: float) -> list:
    return (np.multiply(beta, 1 - tilt) + np.multiply(alpha, tilt)).tolist()


def make_quartz(tilt: float) -> Atoms:
    """Return quartz whose tetrahedra are rotated by `tilt`: 0 is the beta phase, 1 the alpha phase at 300 K."""
    beta, alpha = [(0.5, 0, 2 / 3), (0.4157, 0.2078, 5 / 6)], [(0.4697, 0, 2 / 3), (0.4135, 0.2669, 0.7858)]
    lengths = _interpolate((4.998, 4.998, 5.46), (4.916, 4.916, 5.405), tilt**2)
    return make_cell(154, "SiO", _interpolate(beta, alpha, tilt), lengths).repeat(_REPEATS)


def make_cristobalite(tilt: float) -> Atoms:
    """Return cristobalite with `tilt` as in `make_quartz`."""
    beta, alpha = [(0.25, 0.25, 0), (0.25, 0, 0.125)], [(0.3005, 0.3005, 0), (0.2392, 0.1044, 0.1787)]
    lengths = _interpolate((5.07, 5.07, 7.17), (4.978, 4.978, 6.948), tilt**2)
    return make_cell(92, "SiO", _interpolate(beta, alpha, tilt), lengths).repeat(_REPEATS)


def make_tridymite(repeats: tuple[int, int, int] = _REPEATS) -> Atoms:
    return make_cell(194, "SiOO", [(*THIRDS, 0.062), (*THIRDS, 0.25), (0.5, 0, 0)], (5.05, 5.05, 8.27)).repeat(repeats)


def make_coesite() -> Atoms:
    silicon = [(0.1403, 0.1083, 0.0723), (0.5068, 0.158, 0.5408)]
    oxygen = [
        (0, 0, 0),
        (0.5, 0.1164, 0.75),
        (0.266, 0.1232, 0.9403),
        (0.3114, 0.1037, 0.3282),
        (0.0175, 0.2119, 0.4785),
    ]
    return crystal("Si2O5", silicon + oxygen, spacegroup=15, cellpar=[7.136, 12.369, 7.174, 90, 120.34, 90]).repeat(
        (3, 1, 3)
    )


def make_stishovite() -> Atoms:
    return make_cell(136, "SiO", [(0, 0, 0), (0.306, 0.306, 0)], (4.18, 4.18, 2.667)).repeat((4, 4, 5))


def _create_material(potential: str, files: dict[str, str]) -> Material:
    return Material("", potential, 1.6, REFERENCE_TEMPERATURE, _BAROSTAT.format(pressure=0), files=files)


def _tabulate_ionic(silicon_charge: float, *short_range: NDArray[np.float64] | float) -> Material:
    """Add a damped shifted-force Coulomb term to the O-O, O-Si and Si-Si energies at _DISTANCES."""
    r, sections = _DISTANCES, []
    damped = erfc(0.25 * r) / r
    coulomb = 14.399645 * silicon_charge**2 * (damped - damped[-1] - np.gradient(damped, r)[-1] * (r - r[-1]))
    for (pair, charges, core), energy in zip(
        (("11", 0.25, 1.8), ("12", -0.5, 1.3), ("22", 1, 2.2)), short_range, strict=True
    ):
        wall = 4000 * np.maximum(core - r, 0) ** 3  # keeps hot atoms from falling into the r^-6 term
        total = charges * coulomb + energy + wall
        rows = enumerate(np.column_stack([r, total, -np.gradient(total, r)]), 1)
        sections.append(
            f"pair{pair}\nN {len(r)}\n\n" + "".join(f"{n} {x:.8g} {e:.8g} {f:.8g}\n" for n, (x, e, f) in rows)
        )
    commands = "".join(f"\npair_coeff {pair[0]} {pair[1]} table pair{pair}" for pair in ("11", "12", "22"))
    return _create_material("pair_style table linear 4000" + commands, {"table": "\n".join(sections)})


def _buckingham(repulsion: float, hardness: float, dispersion: float) -> NDArray[np.float64]:
    return repulsion * np.exp(-hardness * _DISTANCES) - dispersion / _DISTANCES**6


def _morse(depth: float, hardness: float, minimum: float, repulsion: float) -> NDArray[np.float64]:
    return depth * ((1 - np.exp(-hardness * (_DISTANCES - minimum))) ** 2 - 1) + repulsion / _DISTANCES**12


TRAINING = {
    "BKS": _tabulate_ionic(2.4, _buckingham(1388.773, 2.76, 175), _buckingham(18003.7572, 4.87318, 133.5381), 0),
    "Pedone": _tabulate_ionic(2.4, _morse(0.042395, 1.379316, 3.618701, 22), _morse(0.340554, 2.0067, 2.1, 1), 0),
    "Tersoff": _create_material(format_many_body("tersoff", "SiO.tersoff O Si"), {}),
    "Vashishta 1990": _create_material(format_many_body("vashishta/table 3000 0.5", "SiO.1990.vashishta O Si"), {}),
}
HELD_OUT = {
    "CHIK": _tabulate_ionic(
        1.910418,
        _buckingham(659.595398, 2.590066, 26.836679),
        _buckingham(27029.419922, 5.158606, 148.099091),
        _buckingham(3150.462646, 2.851451, 626.751953),
    ),
}


def measure_tilt(frame: Atoms, make_polymorph: Callable[[float], Atoms]) -> float:
    """Return the mean local |tilt| of a simulation that began from `make_polymorph(1)`; local, since twins cancel."""
    start = make_polymorph(1).get_scaled_positions()
    mode = (((start - make_polymorph(0).get_scaled_positions()) * _REPEATS + 0.5) % 1 - 0.5) / _REPEATS
    displacements = (frame.get_scaled_positions() - start + mode + 0.5) % 1 - 0.5
    displacements, mode = (displacements - displacements.mean(axis=0)) @ frame.cell, mode @ frame.cell
    nearest = find_nearest(frame, 60)[0]
    overlap, norm = (displacements * mode).sum(axis=1), (mode * mode).sum(axis=1)
    return float(np.abs(overlap[nearest].sum(axis=1) / norm[nearest].sum(axis=1)).mean())


def simulate_heating(
    material: Material, start: Atoms, max_temperature: float, barostat: str | None = None
) -> list[Atoms]:
    """Return the frames from near 0 K to `max_temperature` (a multiple of 3,000 K) that precede melting."""
    stages = material.format_stage(0.01, 0.4, 2400, barostat) + material.format_stage(
        0.4, max_temperature, 1600, barostat
    )
    frames, is_silicon = material.simulate(start, stages), start.numbers == 14
    order = measure_bragg_order([frame[is_silicon] for frame in frames], start[is_silicon])
    return frames[: np.argmin([*(order > 0.45), False])]


def label_by_tilt(frames: list[Atoms], make_polymorph: Callable[[float], Atoms], name: str) -> list[Atoms]:
    """Label each frame as the alpha or beta phase of the polymorph `name`, or as either near the transition."""
    tilts = [measure_tilt(frame, make_polymorph) for frame in frames]
    choices = f"beta_{name}", f"alpha_{name}|beta_{name}", f"alpha_{name}"
    return [set_targets(f, choices[(tilt > 0.35) + (tilt > 0.52)]) for f, tilt in zip(frames, tilts, strict=True)]


def simulate_quench(material: Material, volume: float) -> list[Atoms]:
    """Melt silica at `volume` cubic angstroms per formula unit, cool it, and stretch the glass until it cracks."""
    start = make_cristobalite(0)
    start = scale_atoms(start, (volume * len(start) / 3 / start.get_volume()) ** (1 / 3))
    stages = material.format_stage(4, 2.5, 1000, "")
    temperatures = []
    for first, last, steps in ((2, 0.9, 3000), (0.9, 0.6, 1200), (0.55, 0.02, 1400), (0.1, 0.1, 1200)):
        stages += "fix pull all deform 10 x scale 1.7\n" * (first == last) + material.format_stage(
            first, last, steps, ""
        )
        temperatures += list(np.linspace(first, last, steps // DUMP_INTERVAL + 1)[1:] * REFERENCE_TEMPERATURE)
    targets = np.array(["glass", "glass|liquid", "liquid"])[np.digitize(temperatures, (1800, 2600))]
    return list(map(set_targets, material.simulate(start, stages)[-len(targets) :], targets, strict=True))


def simulate_phases(material: Material) -> dict[str, list[Atoms]]:
    """Return the labelled runs of every phase under one potential."""
    is_ionic = bool(material.files)
    max_temperature = 1.7 if is_ionic else 1
    runs = {}
    for name, make_polymorph in (("quartz", make_quartz), ("cristobalite", make_cristobalite)):
        for kind, barostat in (("free", None), ("clamped", "")):
            frames = simulate_heating(material, make_polymorph(1), max_temperature, barostat)
            runs[f"{kind} {name}"] = label_by_tilt(frames, make_polymorph, name)
    crystals = [
        ("beta_cristobalite", make_cristobalite(0), ""),
        ("beta_tridymite", make_tridymite(), None),
        ("beta_tridymite", make_tridymite(), ""),
        ("coesite", make_coesite(), _BAROSTAT.format(pressure=20_000)),
    ]
    if is_ionic:  # the other potentials have no stable six-fold silicon
        crystals.append(("stishovite", make_stishovite(), _BAROSTAT.format(pressure=100_000)))
    for name, start, barostat in crystals:
        frames = simulate_heating(material, start, 0.9, barostat)
        runs[f"{'clamped' if barostat == '' else 'free'} {name}"] = [set_targets(frame, name) for frame in frames]
    for volume in (38, 45) if is_ionic else (44,):
        runs[f"quench at {volume}"] = simulate_quench(material, volume)
    return runs


def simulate_collapse(material: Material, random: Generator) -> list[Atoms]:
    """Compress tridymite or cristobalite, whose tetrahedra then tilt in a pattern that depends on the supercell."""
    is_tridymite = random.random() < 0.7
    cell = make_tridymite((1, 1, 1)) if is_tridymite else make_cristobalite(0)[:12]
    cell.cell = cell.cell if is_tridymite else cell.cell.array / _REPEATS
    if random.random() < 0.5:
        cell = build.make_supercell(cell, [(1, 0, 0), (1, 2, 0), (0, 0, 1)]) if is_tridymite else cell.repeat((1, 2, 1))
    start = cell.repeat((random.integers(3, 5), 2 if len(cell) > 12 else 3, random.integers(2, 4)))
    barostat = _BAROSTAT.format(pressure=random.integers(25_000)).replace("aniso", random.choice(["iso", "aniso"]))
    frames = material.simulate(start, material.format_stage(random.uniform(0.1, 0.5), 0.1, 1600, barostat))[1:]
    name = "beta_tridymite" if is_tridymite else "alpha_cristobalite|beta_cristobalite"
    return [set_targets(frame, name) for frame in frames]


def simulate_melt_quench() -> list[Atoms]:
    """Heat BKS quartz from 300 K through the beta phase to 7,000 K, and cool the melt to a glass."""
    material = TRAINING["BKS"]
    stages = [(0.1, 0.1, 1400, None), (0.1, 0.4, 3000, None), (0.4, 2.33, 8000, ""), (2.33, 1.33, 3000, "")]
    stages += [(1.33, 0.1, 8000, ""), (0.1, 0.1, 1200, "")]
    return material.simulate(make_quartz(1), "".join(material.format_stage(*stage) for stage in stages))[1:]
