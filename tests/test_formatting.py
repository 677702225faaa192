from phasewatch.formatting import format_event
from phasewatch_schemas.labels import Event


def test_event_text_names_the_change_or_its_absence():
    assert format_event(Event("novelty", "fcc", "unknown", 3, 7)).startswith("novelty from fcc to unknown: began")
    assert format_event(Event("novelty", "unknown", "unknown", 0, 4)).startswith("novelty (unknown throughout): began")
