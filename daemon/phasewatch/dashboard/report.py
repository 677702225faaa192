"""The report of a run: one HTML file, and a directory with its figures and overlays."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from phasewatch.dashboard import images, report_figures, series_figures, timeline
from phasewatch.dashboard.class_cards import list_class_cards
from phasewatch.dashboard.figure_directory import FigureDirectory
from phasewatch.dashboard.figure_options import FigureOptions
from phasewatch.formatting import format_count, format_scalars
from phasewatch.model import SHIPPED, Model, load_model
from phasewatch.reporting.components import MIN_CLASS_FRACTION
from phasewatch.reporting.figures import apply_style, render_figure
from phasewatch.reporting.page import Page, check_report_path
from phasewatch.stages.tracking import DRIFT
from phasewatch.store import Run, iter_overlay_names, open_run
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.labels import Event

MAX_TABLE_ROWS = 200
MAX_EMBEDDED_OVERLAYS = 12
MAX_STRUCTURE_FRAMES = 4
MAX_CURVES = 12
# Each is filled in with the event's classes.
_EVENT_TEXTS = {"novelty": "many particles are unknown", "shift": "{after} rose within {before}"}
_EVENT_TEXTS |= {"nucleation": "{after} in {before}", "discovery": "{after}, nearest to {before}"}


def write_report(run_path: Path, report_path: Path, compared_paths: Sequence[Path] = (), axis: str = "") -> Path:
    """Write the report of the run at `run_path` to `report_path`, and return the directory of its figures.

    The shares are also plotted together with those of `compared_paths`, and against `axis`: "frame", "step", "time" or
    a curve's name, by default the temperature if every run has one.
    """
    if report_path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"the report's name must end in .html, got {report_path.name!r}")
    check_report_path(report_path)
    directory = FigureDirectory(report_path)
    with ExitStack() as stack, apply_style():
        run, *compared_runs = (stack.enter_context(open_run(path)) for path in (run_path, *compared_paths))
        report = _RunReport(run, compared_runs, axis)
        overlays = {f"overlays/{name}": index for index, name in iter_overlay_names(run)}
        directory.check_names([*report.files, *overlays])
        for name, data in report.files.items():
            directory.write_file(name, data)
        for name, index in overlays.items():
            directory.write_file(name, run.overlay(index))
    directory.path.mkdir(parents=True, exist_ok=True)
    report.page.save(report_path)
    return directory.path


def _format_time(time: datetime) -> str:
    return f"{time.astimezone():%Y-%m-%d %H:%M %Z}"


def _format_event(run: Run, event: Event) -> tuple[str, ...]:
    has_change = event.before or event.kind == "novelty"
    template = _EVENT_TEXTS.get(event.kind, "{before} → {after}") if has_change else "{after}"
    change = template.format(before=event.before, after=event.after)
    frames = (_format_frame(run, index) for index in (event.onset, event.midpoint, event.confirmed))
    return event.kind, change, *frames, format_scalars(event.scalars)


def _format_frame(run: Run, index: int) -> str:
    step = run.read_step(index)
    return f"{index:,}" + ("" if step is None else f" (step\N{NO-BREAK SPACE}{step:,})")


def _identify_model(run: Run) -> str:
    """A run stores its model's bytes but no name, so only a shipped model can be named."""
    names = [name for name in SHIPPED if load_model(name).to_bytes() == run.model_bytes]
    return f"{names[0] if names else 'stored in the run'} (SHA-256 {hashlib.sha256(run.model_bytes).hexdigest()[:16]})"


class _RunReport:
    """Builds `page`, and `files`, the contents of each figure file by name."""

    def __init__(self, run: Run, compared_runs: Sequence[Run], axis: str) -> None:
        self._run, self._labelled = run, np.flatnonzero(np.isfinite(run.shares[:, 0]))
        self.page = Page(run.path.stem)
        self.files: dict[str, bytes] = {}
        self._model: Model | None = None
        with suppress(InputError):  # its kind may need a package that is not installed
            self._model = run.model()
        self._add_summary()
        if len(self._labelled):
            self._add_shares(compared_runs, axis)
            self._add_curves()
            if "particles/embedding" in run.columns:
                self._add_structure()
        if run.is_image.any():
            self._add_images()
        if DRIFT.path in run.columns and not run.labels_only:
            self._add_motion()
        self._add_flagged_frames()
        self._add_class_cards()
        self._add_model()

    def _add_summary(self) -> None:
        run, summary = self._run, timeline.summarize_run(self._run)
        counts = run.count_rows()[self._labelled]
        flags = [f"{summary[name]:,} {name}" for name in ("failed", "doubtful", "superseded") if summary[name]]
        sources = list(dict.fromkeys(filter(None, run.sources)))
        fields = {
            "State": summary["state"],
            "Frames": f"{len(run):,}" + (f" ({', '.join(flags)})" if flags else ""),
            "Particles per frame": len(counts) and " to ".join(f"{n:,}" for n in sorted({counts.min(), counts.max()})),
            "Last written": _format_time(datetime.fromtimestamp(run.path.stat().st_mtime)),
            "Report written": _format_time(datetime.now()),
            "Run file": run.path.absolute(),
            "Source": f"{sources[0]} and {len(sources) - 1:,} more"
            if sources[1:]
            else "".join(sources) or "sent by a program",
            "Model": _identify_model(run),
            "Labelled by": f"phasewatch {run.program_version}",
        }
        self.page.add_table((name, value) for name, value in fields.items() if value)

    def _add_shares(self, compared_runs: Sequence[Run], axis: str) -> None:
        run, runs = self._run, [self._run, *compared_runs]
        self.page.add_heading("Shares and events")
        note = "A band spans an event from onset to confirmation; the line is its midpoint."
        caption = f"Share of each class in each frame. {note if run.events else 'There were no events.'}"
        self._add_figure("shares", series_figures.plot_shares([run], FigureOptions()), caption)
        if not axis and len(run) > 1 and all("temperature" in each.scalars for each in runs):
            axis = "temperature"
        if axis or compared_runs:
            axis = axis or (
                "step" if all("step" in timeline.compute_series(each)["axes"] for each in runs) else "frame"
            )
            options = FigureOptions(axis=axis if axis in ("frame", "step", "time") else f":{axis}")
            caption = f"Shares against {axis}, joined in frame order. Dashed vertical lines are the events' midpoints."
            self._add_figure(
                "comparison" if compared_runs else "shares-by-axis", series_figures.plot_shares(runs, options), caption
            )
        for each in (each for each in runs if each.events):
            if compared_runs:
                self.page.add_text(f"Events of {each.path.stem}:")
            event_header = "Event", "Change", "Onset frame", "Midpoint frame", "Confirmed at frame", "At the midpoint"
            width = len(event_header) - (not any(event.scalars for event in each.events))
            self._add_table([_format_event(each, event)[:width] for event in each.events], event_header[:width])
        shares = np.c_[run.shares, run.unknown][self._labelled]
        weights = run.per_frame("analysed")[self._labelled]
        pooled = weights @ shares / max(weights.sum(), 1)
        rows = [
            (name, *(f"{share:.1%}" for share in (total, column[0], column[-1], column.max())))
            for name, total, column in zip((*run.classes, "unknown"), pooled, shares.T, strict=True)
            if column.any()
        ]
        header = ("Class", "All particles", "First frame", "Last frame", "Maximum")[: 5 if len(shares) > 1 else 2]
        self.page.add_table([row[: len(header)] for row in rows], header)

    def _add_curves(self) -> None:
        if len(self._labelled) < 2:
            return
        run, series = self._run, timeline.compute_series(self._run)
        if np.nanmax(series["largest_region"]) > np.nanmin(series["largest_region"]):
            figure = series_figures.plot_shares([run], FigureOptions(nucleus=True))
            self._add_figure(
                "largest-region", figure, "Nucleus growth: the largest connected cluster of ordered classes."
            )
        varying = [name for name, values in series["curves"].items() if len(np.unique(values)) > 1]
        if varying:
            self.page.add_heading("Scalars and stage columns")
        for number, name in enumerate(varying[:MAX_CURVES], 1):
            self._add_figure(f"curve-{number}", series_figures.plot_curve(run, series, name), name, small=True)

    def _add_structure(self) -> None:
        run, limit = self._run, report_figures.MAX_PARTICLES
        candidates = [self._labelled[0], self._labelled[-1], *(event.confirmed for event in run.events)]
        frames = [index for index in dict.fromkeys(map(int, candidates)) if index in self._labelled]
        frames = sorted(frames[:MAX_STRUCTURE_FRAMES])
        note = f" A sample of about {limit:,} is drawn." if run.count_rows()[frames].max() > limit else ""
        self.page.add_heading("Structure")
        caption = "The particles in the map components that best separate their classes. The training set is grey."
        self._add_figure("map", report_figures.plot_maps(run, frames), caption + note)
        caption = "The analysed particles by class. Around an ordered minority, the others are drawn as dots."
        ordered_labels = np.flatnonzero(self._model.ordered if self._model else []).tolist()
        self._add_figure("particles", report_figures.plot_particles(run, frames, ordered_labels), caption + note)

    def _add_images(self) -> None:
        run, statistics = self._run, images.compute_statistics(self._run, None)
        self.page.add_heading("Images")
        for unit in sorted(statistics["units"], key=lambda unit: unit != statistics["unit"]) or [""]:
            unit_statistics = images.compute_statistics(run, None, unit)
            caption = f"Counts over {format_count(statistics['images'], 'image')}."
            caption += " What the border cuts is counted, but has no diameter."
            if len(statistics["units"]) > 1:
                caption += f" Lengths are from the {unit_statistics['measured_images']:,} that are measured in {unit}."
            name = "sizes" if unit == statistics["unit"] else f"sizes-{unit}"
            self._add_figure(name, report_figures.plot_sizes(run, unit_statistics), caption)
        if not run.labels_only:
            self._add_image_table()
        frames = np.flatnonzero(run.count_rows("overlays"))
        doubtful = np.intersect1d(run.find_flagged_frames("doubt"), frames)[: MAX_EMBEDDED_OVERLAYS // 2]
        others = timeline.select_evenly(np.setdiff1d(frames, doubtful), MAX_EMBEDDED_OVERLAYS - len(doubtful))
        if len(frames) > 1:
            order = ", the doubtful ones first" if len(doubtful) else ""
            self.page.add_text(f"{len(doubtful) + len(others)} of {len(frames):,} overlays{order}:")
        for index in *doubtful, *others:
            doubt = run.read_value(index, "doubt")
            caption = f"Frame {index}: {Path(run.sources[index]).name}" + (f". Doubtful: {doubt}" if doubt else "")
            self.page.add_image(images.make_thumbnail(run.overlay(index), 900), caption, "image/jpeg", small=True)

    def _add_image_table(self) -> None:
        table = self._run.to_dataframe("sizes").sort_values("frame", na_position="first")  # pooled rows first
        table = table[table["frame"].notna() | ((table["count"] > 0) & (len(self._run) > 1))]
        table["source"] = [Path(source).name for source in table["source"]]
        columns = {
            "frame": "Frame",
            "source": "Image",
            "pixel_nm": "Pixel (nm)",
            "count": "Particles",
            "unit": "Unit",
        }
        columns |= {"mean_diameter": "Mean", "sd": "SD", "d10": "D10", "d50": "D50", "d90": "D90"}
        columns |= {f"assemblies_{name}": name for name in self._run.classes if self._run.has_assemblies}
        rows = [
            ["" if pd.isna(cell) else f"{cell:.4g}" if isinstance(cell, float) else cell for cell in row]
            for row in table[list(columns)].itertuples(index=False)
        ]
        subject = "Diameters and assembly counts" if self._run.has_assemblies else "Diameters"
        self.page.add_text(f"{subject} of each image, without those that the border cuts:")
        self._add_table(rows, list(columns.values()))

    def _add_motion(self) -> None:
        self.page.add_heading("Motion")
        try:
            figure = report_figures.plot_motion(self._run)
        except InputError as error:
            self.page.add_text(f"No tracks are shown: {error}.")
        else:
            self._add_figure("motion", figure, "The tracks, and the mean squared displacement without the drift.")

    def _add_class_cards(self) -> None:
        run = self._run
        absent = {
            name
            for name, shares in zip(run.classes, run.shares.T, strict=True)
            if not (shares >= MIN_CLASS_FRACTION).any()
        }
        if cards := [card for card in list_class_cards(run) if card.name not in absent]:
            self.page.add_heading("Classes")
            self.page.add_text("The classes that reach 1% of a frame, and any discoveries, as measured in training.")
        for card in cards:
            text = f"{card.name}. " + "; ".join(f"{name}: {value}" for name, value in card.fields.items())
            if figure := card.plot_description():
                self.page.add_figure(figure, text)
            else:
                self.page.add_text(text)

    def _add_model(self) -> None:
        summary = self._model.get_summary() if self._model else {}
        fields = {name.capitalize(): text for name, text in summary.items()} | {"Classes": ", ".join(self._run.classes)}
        self.page.add_heading("Model")
        self.page.add_table(fields.items())

    def _add_flagged_frames(self) -> None:
        for column, title in ("doubt", "Doubtful frames"), ("error", "Failed frames"):
            if len(frames := self._run.find_flagged_frames(column)):
                self.page.add_heading(title)
                reasons = self._run.per_frame(column)
                self._add_table([(i, self._run.sources[i], reasons[i]) for i in frames], ("Frame", "File", "Reason"))

    def _add_table(self, rows: Sequence[Sequence[object]], header: Sequence[str]) -> None:
        self.page.add_table(rows[:MAX_TABLE_ROWS], header)
        if len(rows) > MAX_TABLE_ROWS:
            self.page.add_text(f"The run file has {len(rows) - MAX_TABLE_ROWS:,} more.")

    def _add_figure(self, name: str, figure: Figure, caption: str, *, small: bool = False) -> None:
        self.files |= {f"{name}.{suffix}": render_figure(figure, suffix) for suffix in ("svg", "png")}
        self.page.add_image(self.files[f"{name}.svg"], caption, small=small)
