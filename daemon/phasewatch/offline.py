"""Labels files into one run, without a daemon."""

import os
import tempfile
import warnings
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from phasewatch.executors import start_executor
from phasewatch.formatting import format_frame_error
from phasewatch.model import Model, load_model, select_model
from phasewatch.pipeline.pipeline import Pipeline
from phasewatch.pipeline.policy import SharedLoad
from phasewatch.pipeline.recorder import Recorder
from phasewatch.pipeline.scheduler import Executor
from phasewatch.pipeline.source import Submission
from phasewatch.progress import ProgressCallback, ignore_progress
from phasewatch.readers import FileInput, resolve_inputs
from phasewatch.readers.paths import Paths
from phasewatch.sources.files import FileSource
from phasewatch.store import Run, open_run
from phasewatch_schemas.config import DEFAULT_MODEL, Device
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event, Result
from phasewatch_schemas.reading import ReadOptions

COMMIT_INTERVAL = 2.0  # seconds; often enough for `view` to follow a slow job


@dataclass
class LabellingReport:
    """What `label_files` did."""

    classes: tuple[str, ...]
    unreadable: list[str]  # the error of each file that could not be read to its end
    frame_count: int = 0
    particle_count: int = 0
    failed_count: int = 0
    doubtful_image_count: int = 0
    first_error: str = ""
    first_warning: str = ""  # `doubt` of the first frame that is no image and has one
    latest_result: Result | None = None  # that has analysed particles
    is_last_frame_empty: bool = False  # it failed, or has no analysed particles
    events: list[Event] = field(default_factory=list)
    overlay_directory: Path | None = None  # set if it holds every overlay
    is_complete: bool = False


class _ReportingSource(FileSource):
    report: LabellingReport

    def on_recorded(self, submission: Submission, result: Result) -> None:
        report = self.report
        report.frame_count += 1
        report.particle_count += len(result.frame)
        report.is_last_frame_empty = not (result.summary and result.summary.analysed)
        if result.error:
            report.failed_count += 1
            report.first_error = report.first_error or format_frame_error(result)
        elif result.is_image:
            report.doubtful_image_count += bool(result.labels.doubt)
        else:
            report.first_warning = report.first_warning or result.labels.doubt


def label(
    files: Paths,
    model: Model | str | os.PathLike[str] = DEFAULT_MODEL,
    *,
    out: str | os.PathLike[str] | None = None,
    analyse: str | Sequence[str] = (),
    labels_only: bool = False,
    device: Device = "cpu",
    **read_options: Any,
) -> Run:
    """Label whole files, as `phasewatch label` does, and return the run.

    Failed frames and quality warnings are reported with `warnings.warn`. Raises InputError if no frame can be labelled.

    Parameters
    ----------
    files
        A path, a glob or a list of either: trajectories, images, stacks or run files.
    model
        A model, a model file or the name of a shipped model.
    out
        The run file to write, which must not exist. By default a temporary file that lasts as long as the result.
    analyse
        Names of optional stages, as in "clusters,grains" or ["clusters", "grains"].
    labels_only
        Store no positions or scores.
    device
        Where structure models run.
    **read_options
        The keyword arguments of `phasewatch.read`, such as `frames` and `select`; and `images`, an `ImageOptions`.
    """
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    inputs = resolve_inputs(files, ReadOptions.from_arguments(**read_options).for_model(model.inputs))
    analyses = list(filter(None, analyse.replace(" ", "").split(","))) if isinstance(analyse, str) else analyse
    with ExitStack() as stack:
        path = Path(out or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="phasewatch-")), "run.h5"))
        with start_executor(None, device, is_single_job=True, uses_processes=False) as executor:
            report = label_files(model, inputs, path, executor, analyses=analyses, labels_only=labels_only)
        run = open_run(path)
        weakref.finalize(run, stack.pop_all().close)
    if report.failed_count:
        warnings.warn(
            f"{report.failed_count} of {report.frame_count} frames failed: {report.first_error}", stacklevel=2
        )
    if report.first_warning:
        warnings.warn(report.first_warning, stacklevel=2)
    return run


def label_files(
    model: Model,
    inputs: Sequence[FileInput],
    path: Path,
    executor: Executor,
    *,
    analyses: Sequence[str] = (),
    labels_only: bool = False,
    progress: ProgressCallback = ignore_progress,
    is_stopped: Callable[[], bool] = bool,
) -> LabellingReport:
    """Label `inputs` into a new run. Raises InputError, and leaves no file, if no frame can be labelled.

    Parameters
    ----------
    model
        Labels the frames.
    inputs
        From `resolve_inputs`.
    path
        The run file, which must not exist.
    executor
        From `start_executor`.
    analyses
        Names of optional stages.
    labels_only
        Store no positions or scores.
    progress
        Called with the number of recorded frames.
    is_stopped
        Polled between batches. Once it is true, the frames so far are committed and the run is left open.
    """
    source = _ReportingSource(inputs, any(file.options.images.series for file in inputs), executor)
    model = select_model(model, item) if (item := source.peek_item()) else model
    recorder = Recorder.create(path, model, analyses=analyses, labels_only=labels_only)
    report = source.report = LabellingReport(model.classes, source.unreadable)
    with closing(Pipeline(recorder, SharedLoad(executor), COMMIT_INTERVAL)) as pipeline:
        try:
            pipeline.set_source(source)
            while pipeline.advance():
                recorder.checkpoint.unannounced.clear()  # the caller reports the events
                progress("labelling frames", report.frame_count, None)
                if is_stopped():
                    pipeline.commit()
                    return report
                pipeline.wait()
            if report.failed_count == report.frame_count:
                raise InputError(report.first_error or "there is no frame to label")
            progress("packing the run", report.frame_count, report.frame_count)
            recorder.finalize_events()
            recorder.checkpoint.unannounced.clear()
            recorder.finish()
        finally:
            if report.failed_count == report.frame_count:  # the file would only block the next attempt
                with suppress(OSError):
                    recorder.finish()
                    path.unlink()
    if (overlays := recorder.checkpoint.overlays).number and overlays.first_pending_index is None:
        report.overlay_directory = overlays.get_path(path)
    report.latest_result, report.events, report.is_complete = pipeline.latest_result, recorder.writer.events, True
    return report
