"""Rebuild docs/papers.md and its plots: `python -m recipes.papers`. It needs LAMMPS, torch and about two minutes."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from string import Template

import numpy as np
from sklearn.metrics import normalized_mutual_info_score

from phasewatch import Frame, load_model, read
from phasewatch.reporting.figures import apply_style, create_figure, render_figure
from phasewatch.reporting.palette import get_label_color
from phasewatch.samples import BETA_TO_ALPHA, list_silica_phases
from phasewatch.stages.events import Tracker
from phasewatch.stages.summary import summarize_labels
from phasewatch.training import Source, train
from phasewatch.training.clustering import compute_silhouette
from phasewatch.training.evaluation import compute_umap_agreement, format_number, score_model
from phasewatch.training.fitting import FitResult
from phasewatch_schemas.training import Training
from recipes.silica_simulations import simulate_melt_quench
from recipes.structures import convert_to_frame

RECIPES = Path(__file__).parent
DOCS, DATA = RECIPES.parent / "docs", RECIPES / "data"
PHASES = "fcc", "hcp", "bcc", "fluid"
PAPER_BULK = {"none": "0.920 / 0.63", "pca": "0.920 / 0.63", "autoencoder": "0.978 / 0.63", "umap": "0.985 / 0.766"}
PAPER_CONFINED = {"none": "-0.068", "pca": "0.091", "autoencoder": "0.151", "umap": "0.391"}


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def format_silhouette(fit: FitResult) -> str:
    """Score the clusters in the reducer's own embedding, as the papers do."""
    membership = np.eye(len(fit.model.classes))[list(fit.model.class_table.of_leaf)]
    labels = (fit.clusters.probabilities @ membership).argmax(axis=1)
    return format_number(compute_silhouette(fit.reduction.embedding, labels))


def format_agreement(fit: FitResult) -> str:
    return f"{compute_umap_agreement(fit, score_model(fit))[0]:.1%}"


def evaluate_bulk_phases() -> dict[str, str]:
    paths = [DATA / "spheres" / f"{phase}.*" for phase in PHASES]
    fits = train(paths, Training(descriptor="bond-order", reducer="pca")).compare_reducers()
    test_frames = [next(read(DATA / "spheres_test" / f"{phase}.*")) for phase in PHASES]
    expected, rows = np.repeat(PHASES, [len(frame) for frame in test_frames]), []
    for reducer, fit in fits.items():
        nmi = normalized_mutual_info_score(expected, np.concatenate([fit.model.label(f).label for f in test_frames]))
        scores = f"{nmi:.3f} / {format_silhouette(fit)}"
        rows.append((reducer, fit.model.dims, len(fit.model.classes), scores, PAPER_BULK.get(reducer, "")))
    header = "Reducer", "Dimensions", "Classes found", "NMI / silhouette", "The paper's"
    return {"bulk": format_table(header, rows), "bulk_agreement": format_agreement(fits["umap"])}


def evaluate_confined_clusters() -> dict[str, str]:
    settings = Training(descriptor="bond-order", reducer="pca", dims=3, classes=16)
    fits = train(DATA / "confined" / "*", settings).compare_reducers()
    rows = [(reducer, format_silhouette(fit), PAPER_CONFINED.get(reducer, "")) for reducer, fit in fits.items()]
    return {
        "confined": format_table(("Reducer", "Silhouette", "The paper's"), rows),
        "confined_agreement": format_agreement(fits["umap"]),
        "elbows": ", ".join(map(str, fits["umap"].clusters.class_counts)),
    }


def evaluate_silica_phases() -> dict[str, str]:
    sources = [Source(path, name) for name, path in list_silica_phases()]
    fits = train(sources, Training(centre="Si", dims=7, clustering="kmeans", classes=8)).compare_reducers()
    rows = [(name, f.model.dims, format_number(score_model(f).nmi), format_silhouette(f)) for name, f in fits.items()]
    table = format_table(("Reducer", "Dimensions", "NMI", "Silhouette"), rows)
    return {"silica": table, "chosen": fits["ts-lpp"].model.notes["Map"]}


@apply_style()
def plot_run(name: str, frames: list[Frame]) -> str:
    """Plot the shipped model's class fractions beside a map fitted to `frames`, and return its events as text."""
    model, fitted_model = load_model("silica"), train(Source(frames), Training(centre="Si", dims=2)).model
    summaries = [summarize_labels(model, *model.analyse(frame)) for frame in frames]
    tracker = Tracker(model.classes, model.ordered)
    events = [event for index, summary in enumerate(summaries) for event in tracker.update(index, summary)]
    figure = create_figure(9, 3)
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    for label, fractions in enumerate(np.transpose([summary.share for summary in summaries])):
        if fractions.max() > 0.1:
            left.plot(fractions, color=get_label_color(label), label=model.classes[label])
    for event in events:
        left.axvspan(event.onset, event.confirmed, color="grey", alpha=0.3, linewidth=0)
    left.set(xlabel="frame", ylabel="share of silicon atoms")
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
    embeddings = np.array([fitted_model.labeller(fitted_model.coordinates(frame)).embedding[:40] for frame in frames])
    frame_indices = np.repeat(np.arange(len(frames)), embeddings.shape[1])
    figure.colorbar(right.scatter(*np.concatenate(embeddings).T, c=frame_indices, s=3, linewidths=0), label="frame")
    right.set(xlabel="component 1", ylabel="component 2")
    (DOCS / "images" / f"{name}.png").write_bytes(render_figure(figure, "png"))
    return "; ".join(f"{e.before} to {e.after} from frame {e.onset}, announced at {e.confirmed}" for e in events)


def evaluate_transitions() -> dict[str, str]:
    runs = {"beta_to_alpha": list(read(BETA_TO_ALPHA)), "melt_quench": [*map(convert_to_frame, simulate_melt_quench())]}
    return {name: plot_run(name, frames) for name, frames in runs.items()}


if __name__ == "__main__":
    values = evaluate_bulk_phases() | evaluate_confined_clusters() | evaluate_silica_phases() | evaluate_transitions()
    (DOCS / "papers.md").write_text(Template((RECIPES / "papers.md").read_text("utf-8")).substitute(values), "utf-8")
