"""Interatomic potentials, and the simulations that are run with them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from ase import Atoms, units
from numpy.random import Generator
from numpy.typing import NDArray

from recipes import structures
from recipes.lammps import simulate
from recipes.structures import make_stacking, make_supercell, measure_spacing, scale_atoms

MASS = 50  # of every atom, in amu: masses do not affect the distribution of positions
RELAXATION = (
    "timestep 0.003\nfix limit all nve/limit 0.02\nrun 200\nunfix limit\nvelocity all set 0 0 0\n"  # of overlaps
)
_FILES = {"water.sw": "O O O 0.268381 2.3925 1.8 23.15 1.2 -0.333333333 7.049556277 0.6022245584 4 0 0\n"}


@dataclass(frozen=True)
class Material:
    """A lattice and a potential.

    Attributes
    ----------
    lattice
        A key of `structures.make_known_cells`.
    potential
        The LAMMPS commands that define the interactions.
    spacing
        The initial nearest-neighbor distance, in angstroms.
    melting_point
        Approximate, in kelvins. It sets the temperature range and the time step.
    barostat
        The keywords of `fix nph`; empty for constant volume.
    min_temperature
        The fraction of the melting point below which the lattice is unstable.
    files
        The potential's input files, as text by name.
    """

    lattice: str
    potential: str
    spacing: float
    melting_point: float
    barostat: str = "aniso 0 0 {damping}"
    min_temperature: float = 0.02
    files: Mapping[str, str] = field(default_factory=lambda: _FILES)

    def make_crystal(self, atom_count: int) -> Atoms:
        cell = structures.make_known_cells()[self.lattice]
        if self.lattice != "graphene":
            return make_supercell(cell, atom_count, self.spacing)
        sheet = cell[cell.get_scaled_positions()[:, 2] < 0.5].repeat((*[round(np.sqrt(atom_count / 2))] * 2, 1))
        return scale_atoms(sheet, np.array([1, 1, 3]) * self.spacing * np.sqrt(3))

    def format_stage(
        self, start: float, end: float, steps: int, barostat: str | None = None, group: str = "all"
    ) -> str:
        """Return commands that take `group` from `start` to `end` times the melting point."""
        speed = np.sqrt(units.kB * self.melting_point * max(start, end, 1) / MASS) * 1000 * units.fs  # angstroms/ps
        timestep = 0.012 * self.spacing / speed
        barostat = (self.barostat if barostat is None else barostat).format(damping=f"{300 * timestep:.3f}")
        integrator = f"nph {barostat} ptemp {self.melting_point} drag 1" if barostat else "nve"
        temperatures = f"{start * self.melting_point:.1f} {end * self.melting_point:.1f}"
        return (
            f"timestep {timestep:.5f}\nfix move {group} {integrator}\n"
            f"fix heat {group} langevin {temperatures} {60 * timestep:.3f} 1 zero yes\n"
            f"run {steps}\nunfix heat\nunfix move\n"
        )

    def simulate(self, start: Atoms, stages: str) -> list[Atoms]:
        return simulate(start, f"mass * {MASS}\n{self.potential}\nmass * {MASS}\n{stages}", self.files)


def format_many_body(style: str, file_and_elements: str) -> str:
    return f"pair_style {style}\npair_coeff * * {file_and_elements}"


def format_soft_spheres(size_ratio: float = 1) -> str:
    """Return the WCA potential for type 1 of diameter 2.5 and, unless `size_ratio` is 1, a larger type 2."""
    pairs = {"* *": 1.0} | ({} if size_ratio == 1 else {"1 2": (1 + size_ratio) / 2, "2 2": size_ratio})
    lines = (f"pair_coeff {pair} 0.1 {2.5 * size:.4f} {2.8062 * size:.4f}" for pair, size in pairs.items())
    return "pair_style lj/cut 3\n" + "\n".join(lines)


def format_salt(charge: float, repulsion: float, softness: float) -> str:
    """Return a Born-Mayer potential for ions of opposite `charge`, with damped Coulomb forces."""
    return (
        f"set type 1 charge {charge}\nset type 2 charge {-charge}\npair_style born/coul/dsf 0.3 7\n"
        f"pair_coeff * * {repulsion} {softness} 0 0 0"
    )


def _eam(lattice: str, file_and_elements: str, spacing: float, melting_point: float) -> Material:
    style = "eam/fs" if ".fs" in file_and_elements else "eam/alloy" if ".alloy" in file_and_elements else "eam"
    return Material(lattice, format_many_body(style, file_and_elements), spacing, melting_point)


_WATER, _SILICON = format_many_body("sw", "water.sw O"), format_many_body("sw", "Si.sw Si")
TRAINING = {
    "Cu": _eam("fcc", "Cu_mishin1.eam.alloy Cu", 2.556, 1330),
    "Al": _eam("fcc", "Al_mm.eam.fs Al", 2.86, 930),
    "Au": _eam("fcc", "Au_u3.eam", 2.885, 1100),
    "soft fcc": Material("fcc", format_soft_spheres(), 2.75, 1160, ""),
    "Mg": _eam("hcp", "Mg_mm.eam.fs Mg", 3.18, 915),
    "Co": _eam("hcp", "CoAl.eam.alloy Co", 2.5, 1850),
    "Zr": _eam("hcp", "Zr_mm.eam.fs Zr", 3.2, 1350),
    "soft hcp": Material("hcp", format_soft_spheres(), 2.75, 1160, ""),
    "Fe": _eam("bcc", "Fe_mm.eam.fs Fe", 2.47, 1770),
    "V": _eam("bcc", "VFe_mm.eam.fs V", 2.62, 2700),
    "W": _eam("bcc", "W_zhou.eam.alloy W", 2.74, 4200),
    "beta Zr": Material("bcc", format_many_body("eam/fs", "Zr_mm.eam.fs Zr"), 3.14, 1850, "iso 0 0 {damping}", 0.8),
    "dense Cu": Material("bcc", format_many_body("eam/alloy", "Cu_mishin1.eam.alloy Cu"), 2.35, 3100, ""),
    "Yukawa": Material("bcc", "pair_style yukawa 1.2 6.5\npair_coeff * * 250", 2.5, 5200, ""),
    "Si": Material("cubic_diamond", _SILICON, 2.35, 1750),
    "Tersoff Si": Material("hex_diamond", format_many_body("tersoff", "SiC.tersoff Si"), 2.35, 2700),
    "ice Ic": Material("cubic_diamond", _WATER, 2.69, 275),
    "ice Ih": Material("hex_diamond", _WATER, 2.69, 275),
    "hydrate I": Material("clathrate I", _WATER, 2.69, 265),
    "hydrate II": Material("clathrate II", _WATER, 2.69, 265),
    "Si clathrate": Material("clathrate II", _SILICON, 2.35, 1500),
    "graphene": Material("graphene", format_many_body("tersoff", "SiC.tersoff C"), 1.46, 4500, ""),
    "beta W": _eam("a15", "W_zhou.eam.alloy W W", 2.53, 3600),
    "A15 Fe": _eam("a15", "Fe_mm.eam.fs Fe Fe", 2.28, 1300),
    "soft C14": Material("laves_c14", format_soft_spheres(1.25), 2.7, 1160, ""),
    "soft C15": Material("laves_c15", format_soft_spheres(1.22), 2.7, 1160, ""),
    "Cu2Zr C14": _eam("laves_c14", "CuZr_mm.eam.fs Cu Zr", 2.55, 1700),
    "Cu2Zr C15": _eam("laves_c15", "CuZr_mm.eam.fs Cu Zr", 2.55, 1700),
    "NaCl": Material("rocksalt", format_salt(1, 1100, 0.32), 2.82, 1100),
    "MgO": Material("rocksalt", format_salt(1.4, 1500, 0.25), 2.1, 3000),
    "NiAl": _eam("b2", "NiAlH_jea.eam.alloy Ni Al", 2.48, 1600),
    "CuZr": _eam("b2", "CuZr_mm.eam.fs Cu Zr", 2.8, 1300),
    "Ni3Al": _eam("l1_2", "NiAlH_jea.eam.alloy Ni Al", 2.52, 1600),
    "CdTe": Material("zincblende", format_many_body("sw", "CdTe.sw Cd Te"), 2.81, 1400),
    "GaN": Material("wurtzite", format_many_body("sw", "GaN.sw Ga N"), 1.95, 3500),
    "SiC": Material("wurtzite", format_many_body("tersoff", "SiC_Erhart-Albe.tersoff Si C"), 1.89, 3600),
}


def simulate_heating(material: Material, crystal: Atoms | None = None, stages: str = "") -> list[Atoms]:
    """Return the frames before melting, by default of the material's crystal from near 0 K to 1.15 melting points."""
    if not stages:
        stages = material.format_stage(material.min_temperature, 0.85, 1200) + material.format_stage(0.85, 1.15, 2000)
    crystal = crystal or material.make_crystal(600)
    frames = material.simulate(crystal, stages)
    if material.lattice == "graphene":  # ripples weaken its Bragg peaks, but it does not melt
        return frames
    return frames[: np.argmin([*(measure_bragg_order(frames, crystal) > 0.66), False])]


def measure_bragg_order(frames: list[Atoms], crystal: Atoms) -> NDArray[np.float64]:
    """Return each frame's amplitude at the strongest Bragg peaks of the ideal `crystal`, relative to the crystal's."""
    density = np.histogramdd(crystal.get_scaled_positions(), 64, [(0, 1)] * 3)[0]
    indices = np.stack(np.meshgrid(*[np.fft.fftfreq(64, 1 / 64)] * 3, indexing="ij"), axis=-1).reshape(-1, 3)
    wave_numbers = np.linalg.norm(indices @ crystal.cell.reciprocal(), axis=1) * measure_spacing(crystal)
    peaks = indices[np.argsort(np.abs(np.fft.fftn(density)).ravel() * (wave_numbers > 0) * (wave_numbers < 1.3))[-12:]]
    phases = np.array([atoms.get_scaled_positions() @ peaks.T for atoms in (crystal, *frames)])
    amplitudes = np.abs(np.exp(2j * np.pi * phases).mean(axis=1)).sum(axis=1)
    return amplitudes[1:] / amplitudes[0]


def simulate_quench(material: Material, steps: int = 2400) -> list[Atoms]:
    """Melt the crystal, and return the frames of cooling it to a glass in about `steps`."""
    barostat = material.barostat.replace("aniso", "iso")
    stages = material.format_stage(5, 3, 600, "") + material.format_stage(1.6, 0.9, 1400, barostat)
    stages += material.format_stage(0.9, 0.5, steps - 1000, barostat) + material.format_stage(0.4, 0.1, 600, barostat)
    return material.simulate(material.make_crystal(500), stages)[3:]


def simulate_faults(material: Material, random: Generator) -> list[Atoms]:
    """Heat a random stacking of the material's close-packed or tetrahedral layers."""
    tetrahedral = material.lattice not in ("fcc", "hcp")
    crystal = make_stacking(structures.sample_shifts(random), 5 if tetrahedral else 7, tetrahedral)
    if "diamond" in material.lattice:
        crystal.numbers[:] = 1
    return simulate_heating(material, scale_atoms(crystal, material.spacing / measure_spacing(crystal)))


def simulate_front(material: Material, steps: int = 2400) -> list[Atoms]:
    """Melt half of a long crystal, and return the frames of `steps` of regrowth below the melting point."""
    crystal = material.make_crystal(350).repeat((1, 1, 3))
    crystal = scale_atoms(crystal, 1.015 if material.barostat and "diamond" not in material.lattice else 1)
    stages = "region upper block INF INF INF INF $(zlo+0.4*lz) INF\ngroup upper region upper\n"
    stages += material.format_stage(5, 2, 600, "", "upper")
    stages += material.format_stage(0.95, 0.8, steps, material.barostat.replace("aniso", "z"))
    return material.simulate(crystal, stages)[4:]


def simulate_polycrystal(material: Material, random: Generator, columnar: bool) -> list[Atoms]:
    """Anneal four grains, cool them and stretch them by 10%."""
    cell = structures.make_known_cells()[material.lattice]
    if columnar and material.lattice == "fcc":
        cell = structures.set_targets(
            Atoms("H2", [(0, 0, 0), (0.7071, 0.5, 0.5)], cell=(1.4142, 1, 1), pbc=True), "fcc"
        )
    cell = scale_atoms(cell, material.spacing / measure_spacing(cell.repeat(2)))
    shape = np.array([1.5, 1.5, 0.444] if columnar else [1, 1, 1])
    side = (2400 * cell.get_volume() / len(cell)) ** (1 / 3)
    stages = RELAXATION + material.format_stage(0.65, 0.5, 800)
    stages += material.format_stage(0.3, 0.05, 600) + "fix pull all deform 10 x scale 1.1\n"
    stages += material.format_stage(0.2, 0.2, 1000, "y 0 0 {damping} z 0 0 {damping}")
    return material.simulate(structures.make_polycrystal(cell, side * shape, random, columnar), stages)[-11:]


def simulate_wire(material: Material, temperature: float, is_round: bool) -> list[Atoms]:
    """Stretch a wire along x by 30%, at `temperature` times the melting point."""
    wire = material.make_crystal(600).repeat((2, 1, 1))
    if is_round:
        offsets = wire.get_scaled_positions()[:, 1:] - 0.47
        wire = wire[np.linalg.norm(offsets, axis=1) < 0.53]
    wire.center(vacuum=6 * material.spacing, axis=(1, 2))
    stages = material.format_stage(temperature, temperature, 400, "") + "fix pull all deform 10 x scale 1.3\n"
    return material.simulate(wire, stages + material.format_stage(temperature, temperature, 3000, ""))
