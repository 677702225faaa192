"""Text that both the page and the report must show."""

# For an event whose `before` is "a" and whose `after` is "b".
EVENT_TEXTS = {
    "transition": "a → b",
    "shift": "b rose within a",
    "nucleation": "b in a",
    "novelty": "many particles are unknown",
    "discovery": "b, nearest to a",
}
