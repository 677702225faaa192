"""Analyses that follow labelling and add columns or events to a run."""

from typing import TYPE_CHECKING

from phasewatch.registry import Registry

if TYPE_CHECKING:
    from phasewatch.stages.base import Stage

STAGES: Registry[type[Stage]] = Registry(
    "stage",
    {
        "summary": "phasewatch.stages.summary:SummaryStage",
        "clusters": "phasewatch.stages.clusters:ClusterStage",
        "grains": "phasewatch.stages.grains.stage:GrainStage",
        "detection": "phasewatch.stages.detection:DetectionStage",
        "tracking": "phasewatch.stages.tracking:TrackingStage",
        "overlay": "phasewatch.stages.overlay:OverlayStage",
        "discovery": "phasewatch.stages.discovery:DiscoveryStage",
        "events": "phasewatch.stages.events.stage:EventStage",
    },
)

# Every run has these stages. Those that the user names with `--analyse` run in between.
FIRST_STAGES = ("summary",)
LAST_STAGES = ("detection", "tracking", "overlay", "events", "discovery")
