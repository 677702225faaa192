"""`phasewatch train`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from phasewatch.cli.image_options import ImageFlags
from phasewatch.cli.options import show_progress_bar
from phasewatch.cli.read_options import ReadFlags
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.training import Clustering, Criterion, Reducer, Training

if TYPE_CHECKING:
    from phasewatch.training import Trained

_FEATURES, _MAP, _CLASSES, _DETECTOR = (Parameter(group=name) for name in ("Features", "Map", "Classes", "Detectors"))


def train(
    *files: str,
    out: Annotated[Path, Parameter(name=["--out", "-o"])],
    descriptor: Annotated[str | None, _FEATURES] = None,
    centre: Annotated[str | None, _FEATURES] = None,
    cutoff: Annotated[float | None, _FEATURES] = None,
    average: Annotated[float | None, _FEATURES] = None,
    reducer: Annotated[Reducer | None, _MAP] = None,
    dims: Annotated[int | None, _MAP] = None,
    columns: Annotated[str | None, _MAP] = None,
    sigma: Annotated[float | None, _MAP] = None,
    middle_dims: Annotated[int | None, _MAP] = None,
    clustering: Annotated[Clustering | None, _CLASSES] = None,
    classes: Annotated[int | None, _CLASSES] = None,
    criterion: Annotated[Criterion, _CLASSES] = "bic",
    samples: int = Training().samples,
    seed: int = 0,
    compare: bool = False,
    report: Annotated[bool, Parameter(negative="--no-report")] = True,
    reading: ReadFlags = ReadFlags(),  # noqa: B008
    images: ImageFlags = ImageFlags(),  # noqa: B008
    detector: Annotated[Literal["monolayer", "yolo"] | None, _DETECTOR] = None,
    start: Annotated[str | None, _DETECTOR] = None,
    steps: Annotated[int | None, _DETECTOR] = None,
    epochs: Annotated[int | None, _DETECTOR] = None,
) -> None:
    """Fit a model to frames, stacks or annotated images.

    Parameters
    ----------
    files
        FILE, or NAME=FILE to give its class. unknown=FILE gives examples that must be labelled unknown.
        FILE@START:STOP:STRIDE reads a range of its frames.
    out
        The model file to write. Its report is that name with .html added.
    descriptor
        local-order (the default), bond-order (implied by --cutoff), laaf (implied by --centre), or one that another
        package registers.
    centre
        laaf: the species to label; by default all.
    cutoff
        bond-order: a neighbour cutoff in place of SANN. laaf: the fingerprint's radius, by default 6.
    average
        laaf: the radius of the average; by default the cutoff.
    reducer
        By default ts-lpp for laaf, umap or (with names) pca for bond-order, else mnf.
    dims
        Dimensions of the map; by default found from the data.
    columns
        With --reducer none: the features to use, by default q4,q6.
    sigma
        lpp and ts-lpp: the width of the weights; by default searched.
    middle_dims
        ts-lpp: dimensions after the first stage; by default searched.
    clustering
        By default named if every file has a name, else kmeans for laaf, else gmm.
    classes
        The number of classes; by default found from the data.
    criterion
        gmm: the criterion that selects the number of components.
    samples
        The maximum number of training particles, drawn evenly from the files.
    seed
        The same seed gives the same model.
    compare
        Also fit every other reducer, and compare the results.
    report
        Write the HTML report.
    detector
        Train a particle detector for 2D images instead, on synthetic images and any annotated FILES.
    start
        The detector to fine-tune.
    steps
        monolayer: training steps.
    epochs
        yolo: training epochs.
    """
    from phasewatch.cli.model_output import check_model_path

    settings = Training(
        descriptor=descriptor, centre=centre, cutoff=cutoff, average=average,
        reducer=reducer, dims=dims, columns=tuple(name.strip() for name in columns.split(",")) if columns else (),
        sigma=sigma, middle_dims=middle_dims, clustering=clustering, classes=classes, criterion=criterion,
        samples=samples, seed=seed,
    )  # fmt: skip
    check_model_path(out)
    if detector is not None:
        if settings != Training(seed=seed) or compare:
            raise InputError("--detector takes none of the options for features, map and classes")
        return _train_detector(detector, files, out, start, steps=steps, epochs=epochs, seed=seed)
    if (start, steps, epochs) != (None, None, None):
        raise InputError("--start, --steps and --epochs need --detector")

    from phasewatch import training
    from phasewatch.reporting.page import check_report_path

    report_path = out.with_name(f"{out.name}.html") if report else None
    if report_path:
        check_report_path(report_path)
    with show_progress_bar() as progress:
        trained = training.train(files, settings, reading=reading.parse(images.parse()), progress=progress)
    return _write_results(trained, out, report_path, compare)


def _write_results(trained: Trained, model_path: Path, report_path: Path | None, compare: bool) -> None:
    """Save and print the model before the slower report."""
    from phasewatch.cli.model_output import print_model, print_table
    from phasewatch.training.evaluation import COMPARISON_HEADER, build_comparison_rows

    trained.save(model_path)
    for message in trained.fit.sample.skipped:
        print(f"phasewatch: skipped {message}", file=sys.stderr)
    print_model(str(model_path), trained.model)
    with show_progress_bar() as progress:
        comparison = trained.compare_reducers(progress) if compare else {}
        if report_path:
            trained.save_report(report_path, comparison, progress)
    fits = comparison or {str(trained.fit.settings.reducer): trained.fit}
    print_table(COMPARISON_HEADER, build_comparison_rows(fits))
    if report_path:
        print(f"\nReport: {report_path}")


def _train_detector(kind: str, files: tuple[str, ...], model_path: Path, start: str | None, **options: Any) -> None:
    from phasewatch.model import load_model
    from phasewatch.readers import expand_paths
    from phasewatch.training.monolayer import train_detector

    paths = [path for file in files for path in ([Path(file)] if Path(file).is_dir() else expand_paths(file))]
    initial_model = load_model(start) if start else None
    with show_progress_bar() as progress:
        summary = train_detector(kind, paths, model_path, start=initial_model, progress=progress, **options)
    print(summary)
