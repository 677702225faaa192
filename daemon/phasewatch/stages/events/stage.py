"""The stage that runs the event detectors."""

from phasewatch.stages.base import OrderedStage, UpdateContext
from phasewatch.stages.events.detectors import Tracker
from phasewatch_schemas.labels import Result


class EventStage(OrderedStage[Tracker]):
    uses_neighbors = False
    replayable = True

    def create_state(self) -> Tracker:
        return Tracker(self.model.classes, self.model.ordered)

    def update(self, state: Tracker, result: Result, context: UpdateContext) -> None:
        assert result.summary
        context.events += state.update(context.index, result.summary)
