"""`train` and its result."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from phasewatch.descriptors import DESCRIPTORS
from phasewatch.model import StructureModel
from phasewatch.model.classes import NO_CLASS
from phasewatch.progress import ProgressCallback, ignore_progress
from phasewatch.training.evaluation import Scores, compare_reducers, score_model
from phasewatch.training.fitting import FitResult, fit_model, get_default_methods
from phasewatch.training.sampling import draw_sample
from phasewatch.training.sources import ClassName, SourceLike, open_sources
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.reading import ReadOptions
from phasewatch_schemas.training import Training


@dataclass(frozen=True)
class Trained:
    """A trained model with the data that evaluates it."""

    fit: FitResult

    @property
    def model(self) -> StructureModel:
        return self.fit.model

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file to `path`."""
        self.model.save(path)

    def scores(self) -> Scores:
        """Return the silhouette, NMI and confusion matrix of the validation particles."""
        return score_model(self.fit)

    def compare_reducers(self, progress: ProgressCallback = ignore_progress) -> dict[str, FitResult | str]:
        """Fit the same sample with every reducer, and return each result or error message by reducer name."""
        return compare_reducers(self.fit, progress)

    def save_report(
        self,
        path: str | os.PathLike[str],
        comparison: Mapping[str, FitResult | str] | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> None:
        """Write a self-contained HTML report to `path`, including the result of `compare_reducers` if given."""
        from phasewatch.training.report import write_report  # importing matplotlib takes a second

        write_report(path, self.fit, comparison or {}, progress)


def train(
    sources: Iterable[SourceLike] | SourceLike,
    settings: Training | None = None,
    *,
    progress: ProgressCallback | None = None,
    reading: ReadOptions | None = None,
    **read_arguments: Any,
) -> Trained:
    """Fit a structure model. Raises InputError for invalid settings or unusable inputs.

    Parameters
    ----------
    sources
        Paths, "NAME=path" or "NAME=path@START:STOP" strings, frames, images or `Source` objects.
    settings
        The descriptor, reducer and clustering options.
    progress
        Called with a stage name, the completed count and the total count.
    reading
        Options for all inputs, as one object.
    **read_arguments
        Alternatively `species`, `frames`, `select`, `cell` and `topology`, as for `phasewatch.read`.
    """
    inputs = open_sources(sources, reading or ReadOptions.from_arguments(**read_arguments))
    settings = resolve_settings(settings or Training(), [name for name, _ in inputs])
    sample = draw_sample(inputs, settings, progress or ignore_progress)
    return Trained(fit_model(sample, settings, progress or ignore_progress))


def resolve_settings(settings: Training, names: Sequence[ClassName]) -> Training:
    """Validate `settings` and fill in the default methods for inputs with the class `names`."""
    try:
        settings = msgspec.convert(msgspec.structs.asdict(settings), Training)
    except msgspec.ValidationError as error:
        raise InputError(f"invalid training option: {error}") from None
    default_descriptor = "bond-order" if settings.cutoff else "local-order"
    descriptor = settings.descriptor or ("laaf" if settings.centre or settings.average else default_descriptor)
    fields = DESCRIPTORS.load(descriptor).__struct_fields__
    all_named = None not in names and any(name != NO_CLASS for name in names)
    default_reducer, default_clustering = get_default_methods(descriptor)
    clustering = settings.clustering or ("named" if all_named and settings.classes is None else default_clustering)
    if clustering == "named" and default_reducer == "umap":
        default_reducer = "pca"  # the map is then only plotted, which does not justify the cost of UMAP
    reducer = settings.reducer or ("none" if settings.columns else default_reducer)
    for option, is_applicable, requirement in (
        ("centre", "centre" in fields, "--descriptor laaf"),
        ("average", "average" in fields, "--descriptor laaf"),
        ("columns", reducer == "none", "--reducer none"),
        ("dims", reducer != "none" or settings.dims == (len(settings.columns) or 2), "a --reducer other than none"),
        ("sigma", reducer in ("lpp", "ts-lpp"), "--reducer lpp or ts-lpp"),
        ("middle_dims", reducer == "ts-lpp", "--reducer ts-lpp"),
    ):
        if getattr(settings, option) and not is_applicable:
            raise InputError(f"--{option.replace('_', '-')} needs {requirement}")
    if clustering == "named" and not all_named:
        raise InputError("--clustering named needs a name for every input, as in fcc=crystal.dump")
    return msgspec.structs.replace(settings, descriptor=descriptor, reducer=reducer, clustering=clustering)
