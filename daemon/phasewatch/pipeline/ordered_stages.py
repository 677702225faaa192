"""Runs the ordered stages of one run and holds their states."""

import copy
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from phasewatch.pipeline.analysis import Analyzer, accepts_result
from phasewatch.stages.base import PARTICLE_IDS, OrderedStage, UpdateContext
from phasewatch.store import make_failed_result
from phasewatch_schemas.labels import Event, Result, Summary

log = logging.getLogger(__name__)


class OrderedStageGroup:
    """Either the replayable ordered stages of `analyzer`, or the others.

    Attributes
    ----------
    is_restored
        Whether every state was decoded from `encoded_states`.
    """

    def __init__(self, analyzer: Analyzer, path: Path, encoded_states: Mapping[str, bytes], replayable: bool) -> None:
        self._analyzer, self._path = analyzer, path
        self.stages = {
            name: stage
            for name, stage in analyzer.stages.items()
            if isinstance(stage, OrderedStage) and stage.replayable == replayable
        }
        self._states = {name: stage.create_state() for name, stage in self.stages.items()}
        self.is_restored = True
        for name, state in self._states.items():
            try:
                encoded = encoded_states.get(name, b"")
                self._states[name] = msgspec.msgpack.decode(encoded, type=type(state), dec_hook=_decode_array)
            except msgspec.DecodeError:  # a new run, or the state of another version
                self.is_restored = False

    def encode_states(self) -> dict[str, bytes]:
        return {name: msgspec.msgpack.encode(state, enc_hook=_encode_array) for name, state in self._states.items()}

    def update(self, result: Result, index: int, restarts: bool) -> tuple[Result, list[Event]]:
        """Return `result` with the stages' values, and their events."""
        context = UpdateContext(self._path, index)
        for name, stage in self.stages.items():
            try:
                if restarts:
                    self._states[name] = stage.restart(self._states[name])
                if result.summary and accepts_result(stage, result):
                    result = stage.add_values(result, stage.update(self._states[name], result, context))
            except Exception as error:
                result = self._analyzer.report_stage_error(name, error, result)
        if PARTICLE_IDS in result.columns:
            result = replace(result, frame=copy.copy(result.frame))
            result.frame.ids = result.columns[PARTICLE_IDS]
        return result, context.events

    def replay(self, frames: Iterable[tuple[int, Summary | None, bool]]) -> list[Event]:
        """Reset the states, and return the events of these (stored index, summary, restarts) tuples."""
        self._states = {name: stage.create_state() for name, stage in self.stages.items()}
        empty, events = make_failed_result(""), []
        for index, summary, restarts in frames:
            events += self.update(Result(empty.frame, empty.labels, summary), index, restarts)[1]
        return events

    def finish(self, last_index: int) -> list[Event]:
        context = UpdateContext(self._path, last_index)
        for name, stage in self.stages.items():
            try:
                stage.finish(self._states[name], context)
            except Exception:
                log.exception("stage %r failed at the end of %s", name, self._path)
        return context.events

    def close(self) -> None:
        for stage in self.stages.values():
            stage.close()


def _encode_array(value: object) -> Any:
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"the state of a stage cannot hold a {type(value).__name__}")


def _decode_array(_: type, encoded: Any) -> Any:
    dtype, shape, data = encoded
    return np.frombuffer(data, dtype).reshape(shape).copy()
