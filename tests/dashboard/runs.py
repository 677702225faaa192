"""Small runs for the tests of the page and the report."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import msgspec
import numpy as np

import phasewatch as pw
from phasewatch.stages.clusters import ClusterStage
from phasewatch.stages.discovery import get_model_path
from phasewatch.stages.overlay import OverlayStage
from phasewatch.stages.tracking import DRIFT
from phasewatch.store import RunWriter, make_failed_result
from phasewatch_schemas.frame import Image
from phasewatch_schemas.labels import Event, Result, Summary
from phasewatch_schemas.training import RDF_BIN_COUNT, ClassDescription
from tests.store.factories import MONOLAYER, FakeModel, make_image_result, make_result, write_run

PNG = cv2.imencode(".png", np.zeros((9, 9), np.uint8))[1].tobytes()
PICTURE_MODEL = FakeModel(("a", "b", "c"))


def write_ramp(path, temperatures, *events):
    """The share of `solid` falls by 0.1 in each frame."""
    with RunWriter.create(path, FakeModel(("solid", "=melt")), labels_only=True) as writer:
        for index, temperature in enumerate(temperatures):
            result = make_result(index, scalars={"temperature": temperature})
            summary = replace(result.summary, share=np.float32([1 - index / 10, index / 10]), unknown=0.0)
            writer.append(replace(result, summary=summary))
        writer.add_events(events)
        writer.finish()
    return path


def write_session(path):
    """49 images of three particles, and a failed file. Only image 0 has a scale; images 10 and 20 are doubtful."""
    results = []
    for index in range(49):
        result = make_image_result(index)
        frame = pw.Frame(
            result.frame.positions[:, :2], radii=result.frame.radii, source=f"monday_sample_{index}_magnified.tif"
        )
        labels = replace(result.labels, doubt="blurred" * (index in (10, 20)))
        results.append(
            replace(
                result, frame=frame, labels=labels, overlay=PNG, display_tiff=b"", pixel_nm=np.nan if index else 2.5
            )
        )
    return write_run(path, [*results, make_failed_result("truncated", "last.tif")], MONOLAYER, finish=True)


def make_picture_result(image, frame, labels, model=PICTURE_MODEL):
    """Return the result for `image`, as if the model had detected `frame` with `labels`."""
    shares = np.bincount(labels.label, minlength=len(model.classes)) / max(len(frame), 1)
    result = Result(frame, labels, Summary(shares, 0.0, len(frame), 0), pixel_nm=image.voxel_nm[2], is_image=True)
    return OverlayStage(model).apply(result, image, None)


def write_movie(path):
    """Three particles of radius 3 that each move by 12 pixels a frame along x."""
    results, labels = [], make_image_result(0).labels
    for index in range(5):
        frame = pw.Frame([[10 + 12 * index, y] for y in (20, 45, 70)], radii=[3] * 3, step=index)
        result = make_picture_result(Image(np.zeros((100, 100)), step=index), frame, labels, MONOLAYER)
        results.append(replace(result, columns={DRIFT.path: np.zeros(3), "particles/id": np.arange(3)}))
    return write_run(path, results, MONOLAYER, finish=True, columns=[DRIFT])


def write_nucleation(path):
    """In frame i, the nucleus has 10 i particles, of which 30% are hcp."""
    model = SimpleNamespace(classes=("fcc", "hcp", "fluid"), ordered=(True, True, False))
    results = []
    for index in range(4):
        result = make_result(index, model=FakeModel(model.classes))
        columns = {
            "frames/cluster_max_size": 10 * index,
            "frames/nucleus_share": [0.7, 0.3, 0] if index else [np.nan] * 3,
        }
        results.append(replace(result, summary=replace(result.summary, largest_region=10 * index), columns=columns))
    return write_run(path, results, FakeModel(model.classes), finish=True, columns=ClusterStage(model).columns)


def write_discovery_run(path):
    """Write a run of the model `spheres` without its last class, and the model of its discovery. Return the classes."""
    model = pw.load_model("spheres")
    with RunWriter.create(path, model, labels_only=True) as writer:
        for seed in range(2):
            result = make_result(seed, model=model)
            writer.append(replace(result, summary=replace(result.summary, share=np.float32([0.5, 0.3, 0.2, 0]))))
        writer.add_events([Event("discovery", model.classes[0], "discovery_1", 0, 1)])
        writer.finish()
    description = ClassDescription(
        coordination=12,
        q4=0.2,
        q6=0.5,
        rdf=(1,) * RDF_BIN_COUNT,
        rdf_radius=3,
        reference_fractions={"fcc": 1},
        recognized_fraction=0,
        examples=(),
    )
    leaves = tuple(msgspec.structs.replace(leaf, description=description) for leaf in model.class_table.leaves)
    table = msgspec.structs.replace(model.class_table, names=("discovery_1", *model.classes[1:]), leaves=leaves)
    replace(model, class_table=table).save(get_model_path(path, "discovery_1"))
    return model.classes
