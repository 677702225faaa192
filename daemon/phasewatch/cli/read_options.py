"""The flags of every command that reads trajectories or images."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from phasewatch.cli.image_options import parse_numbers
from phasewatch.cli.options import Frames, Select, Species, parse_species
from phasewatch_schemas.images import ImageOptions
from phasewatch_schemas.reading import ReadOptions


@Parameter(name="*", group="Reading")
@dataclass(frozen=True)
class ReadFlags:
    species: Species = None
    frames: Frames = None
    select: Select = None
    cell: Annotated[
        str | None,
        Parameter(help="The periodic cell of a file that has none: A,B,C, or with three angles, or nine numbers."),
    ] = None
    topology: Annotated[
        str | None, Parameter(help="A file with the same atoms, such as a .gro, that names those of an XTC or DCD.")
    ] = None
    log: Annotated[
        str | None, Parameter(help="A LAMMPS log or CSV file whose rows give each frame's scalars, joined by step.")
    ] = None

    def parse(self, images: ImageOptions | None = None) -> ReadOptions:
        return ReadOptions(
            species=parse_species(self.species),
            frames=self.frames,
            select=self.select,
            cell=parse_numbers("--cell", self.cell),
            topology=self.topology,
            log=self.log,
            images=images or ImageOptions(),
        ).with_absolute_paths(Path.cwd())
