"""The work on one frame that does not depend on other frames: the model, then each stage's `apply`."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

from phasewatch.model import Model, deserialize_model
from phasewatch.neighbors import NeighborList
from phasewatch.readers import FrameError
from phasewatch.stages import FIRST_STAGES, LAST_STAGES, STAGES
from phasewatch.stages.base import Stage
from phasewatch.store import make_failed_result
from phasewatch_schemas.config import Device
from phasewatch_schemas.errors import InputError
from phasewatch_schemas.frame import Frame, Image
from phasewatch_schemas.labels import Result
from phasewatch_schemas.wire import MIN_MESSAGE_COST

type Item = Frame | Image | FrameError
type Outcome = Result | FrameError
type Batch = list[Iterable[Item]]

ANALYZER_CACHE_SIZE = 64

log = logging.getLogger(__name__)


class Analyzer:
    """A model and the stages of one run. Any number of threads may use it.

    Parameters
    ----------
    model
        Labels the frames.
    analyses
        Names of optional stages. Raises InputError if one is not registered.
    """

    def __init__(self, model: Model, analyses: Sequence[str] = ()) -> None:
        self.model, self.analyses = model, tuple(analyses)
        optional = [name for name in analyses if name not in LAST_STAGES]
        self.stages = {
            name: STAGES.load(name)(model) for name in dict.fromkeys([*FIRST_STAGES, *optional, *LAST_STAGES])
        }
        self._uses_neighbors = any(stage.uses_neighbors for stage in self.stages.values())
        self._unordered_stages = {name: stage for name, stage in self.stages.items() if _has_unordered_work(stage)}
        self._logged_stages: set[str] = set()

    @cached_property
    def model_bytes(self) -> bytes:
        return self.model.to_bytes()

    def analyze_batch(self, batch: Batch) -> list[list[Outcome]]:
        """Return the outcomes of each element of `batch`. A FrameError is passed through."""
        return [[item if isinstance(item, FrameError) else self.analyze(item) for item in items] for items in batch]

    def analyze(self, item: Frame | Image) -> Result:
        """Return the result for `item`, or a failed frame with the reason. Never raises."""
        try:
            return self._run_stages(item)
        except InputError as error:
            reason = str(error)
        except MemoryError:
            reason = "not enough memory to label this frame"
        except Exception as error:
            log.exception("labelling a frame failed")
            reason = f"internal error (a bug in phasewatch): {error!r}"
        return make_failed_result(reason, item.source, item.step, item.time)

    def report_stage_error(self, name: str, error: Exception, result: Result) -> Result:
        """Return `result` with the error in `labels.doubt`, and log the first error of each stage."""
        message = f"stage {name!r} failed: {error if isinstance(error, InputError) else repr(error)}"
        if name not in self._logged_stages:
            self._logged_stages.add(name)
            log.error("%s", message, exc_info=None if isinstance(error, InputError) else error)
        doubt = "; ".join(filter(None, [result.labels.doubt, message]))
        return replace(result, labels=replace(result.labels, doubt=doubt))

    def _run_stages(self, item: Frame | Image) -> Result:
        neighbors = NeighborList()
        frame, labels = self.model.analyse(item, neighbors if self._uses_neighbors else None)
        if isinstance(item, Image):
            result = Result(frame, labels, None, "", item.voxel_nm[2], item.scale_source, is_image=True)
        else:
            result = Result(frame, labels, None)
        for name, stage in self._unordered_stages.items():
            if accepts_result(stage, result):
                try:
                    result = stage.apply(result, item, neighbors)
                except Exception as error:
                    result = self.report_stage_error(name, error, result)
        return result


def _has_unordered_work(stage: Stage) -> bool:
    return (type(stage).apply, type(stage).compute) != (Stage.apply, Stage.compute)


def accepts_result(stage: Stage, result: Result) -> bool:
    return result.is_image or not stage.images_only


def analyze_item(model: Model, item: Frame | Image) -> Result:
    """Return the result of `model` and the default stages for one frame or image."""
    return Analyzer(model).analyze(item)


@lru_cache(ANALYZER_CACHE_SIZE)
def load_analyzer(model_bytes: bytes, analyses: tuple[str, ...], device: Device) -> Analyzer:
    """Rebuild an analyzer in another process or for another device."""
    model = deserialize_model(model_bytes)
    if device == "gpu":
        from phasewatch.model.gpu import move_to_gpu

        model = move_to_gpu(model)
    return Analyzer(model, analyses)


def estimate_size(item: Item) -> int:
    """Return the approximate number of bytes that `item` holds."""
    size = 32 * len(item) if isinstance(item, Frame) else item.pixels.nbytes if isinstance(item, Image) else 0
    return max(size, MIN_MESSAGE_COST)
