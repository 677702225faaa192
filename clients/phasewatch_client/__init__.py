"""Send frames to a phasewatch daemon and receive its labels and events. Requires only numpy, pyzmq and msgspec."""

from phasewatch_client.sender import RunRefused, Sender
from phasewatch_client.subscriber import Subscriber
from phasewatch_schemas.frame import Frame
from phasewatch_schemas.labels import Event

__all__ = ["Event", "Frame", "RunRefused", "Sender", "Subscriber"]
