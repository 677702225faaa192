"""`phasewatch label`."""

import gc
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from phasewatch.cli.image_options import ImageFlags
from phasewatch.cli.options import Analyse, parse_names, show_progress_bar
from phasewatch.cli.read_options import ReadFlags
from phasewatch.cli.signals import SignalFlag
from phasewatch_schemas.errors import InputError

if TYPE_CHECKING:
    from phasewatch.offline import LabellingReport

# A full collection traverses all of numba's objects, and would run every few thousand uncommitted frames.
_FULL_COLLECTION_THRESHOLD = 1000


def label(
    model: str,
    /,
    *files: str,
    out: Annotated[Path, Parameter(name=["--out", "-o"])],
    analyse: Analyse = None,
    labels_only: bool = False,
    dask: str | None = None,
    device: Literal["cpu", "gpu"] = "cpu",
    reading: ReadFlags = ReadFlags(),  # noqa: B008
    images: ImageFlags = ImageFlags(),  # noqa: B008
) -> None:
    """Label files into one run.

    Parameters
    ----------
    model
        A model file or a shipped model: crystals, crystals-2d, silica, spheres, supraparticle, monolayer or
        monolayer-threshold. For trajectories it may be omitted, which means crystals.
    files
        Trajectories, images, stacks or run files, in order.
    out
        The run file to write, which must not exist. Overlays of images go beside it, into NAME-overlays.
    labels_only
        Store labels and shares, but no positions or scores.
    dask
        Label on a dask cluster: local, a scheduler's address, or a scheduler file.
    device
        Where structure models run.
    """
    stop = SignalFlag()
    gc.set_threshold(*gc.get_threshold()[:2], _FULL_COLLECTION_THRESHOLD)
    from phasewatch.compute.allocator import reuse_freed_memory
    from phasewatch.executors import start_executor
    from phasewatch.formatting import format_count
    from phasewatch.model import SHIPPED, load_model
    from phasewatch.offline import label_files
    from phasewatch.readers import resolve_inputs
    from phasewatch_schemas.config import DEFAULT_MODEL

    if _is_trajectory_argument(model):
        model, files = DEFAULT_MODEL, (model, *files)
    if not files:
        if not (model in SHIPPED or Path(model).exists()):
            raise InputError(f"{model}: no such file")
        raise InputError(f"expected a model and then the files to label, got only {model!r}")
    loaded_model = load_model(model)
    inputs = resolve_inputs(files, reading.parse(images.parse()).for_model(loaded_model.inputs))
    reuse_freed_memory()
    with start_executor(dask, device, is_single_job=True) as executor, show_progress_bar() as progress:
        report = label_files(
            loaded_model,
            inputs,
            out,
            executor,
            analyses=parse_names(analyse),
            labels_only=labels_only,
            progress=progress,
            is_stopped=stop.is_set,
        )
    if not report.is_complete:
        advice = f"; to keep them: phasewatch finish {shlex.quote(str(out))}" if out.exists() else ""
        print(f"stopped after {format_count(report.frame_count, 'frame')}{advice}")
        raise SystemExit(stop.exit_status)
    _print_report(out, report)


def _is_trajectory_argument(text: str) -> bool:
    from phasewatch.model import SHIPPED
    from phasewatch.model.loading import is_model_file
    from phasewatch.readers import expand_paths, is_trajectory

    paths = [] if text in SHIPPED else expand_paths(text, must_exist=False)
    return bool(paths) and not is_model_file(paths[0]) and is_trajectory(paths[0])


def _print_report(path: Path, report: LabellingReport) -> None:
    from phasewatch.formatting import format_count, format_event, format_shares

    print(f"{path}: {format_count(report.frame_count, 'frame')}, {format_count(report.particle_count, 'particle')}")
    if report.latest_result and (summary := report.latest_result.summary):
        title = "last frame with labels:" if report.is_last_frame_empty else "last frame:"
        print(title, format_shares(report.classes, summary.share.tolist(), summary.unknown))
    for event in report.events:
        print(format_event(event))
    if report.overlay_directory:
        print(f"overlays: {report.overlay_directory}")
    if count := report.doubtful_image_count:
        print(f"{format_count(count, 'image')} should be checked: phasewatch view {shlex.quote(str(path))}")
    if report.first_warning:
        print(f"phasewatch: {report.first_warning}", file=sys.stderr)
    if unreadable := report.unreadable:
        others = f"; so are {len(unreadable) - 1} more files" if len(unreadable) > 1 else ""
        raise InputError(f"{unreadable[0]} (it is a failed frame in {path}{others})")
    if count := report.failed_count:
        print(f"phasewatch: {count} of {report.frame_count} frames failed: {report.first_error}", file=sys.stderr)
