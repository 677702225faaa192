"""Class colors, shared by the dashboard, overlays, exports and reports."""

from collections.abc import Sequence

UNKNOWN_COLOR = "#1a1a1a"
SKIPPED_COLOR = "#d0d4d9"
LINE_COLOR = "#6b7a90"  # of data that belong to no class

# Six colors of Okabe and Ito. Each later one maximizes the CIELAB distance to all earlier ones under normal, protan,
# deutan and tritan vision. All have a contrast ratio of at least 2.2 against white.
CLASS_COLORS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#4422aa", "#dd0044"),
    *("#663300", "#9988ff", "#880077", "#bbaa66", "#881144", "#556633", "#775577", "#ff7788"),
    *("#cc33bb", "#aa6655", "#559922", "#9955dd", "#004499", "#ff77dd", "#005555", "#cc2288"),
)


def get_label_color(label: int) -> str:
    """Return "#rrggbb" for a class index, -1 (unknown) or -2 (skipped). Colors repeat after 24 classes."""
    return (SKIPPED_COLOR, UNKNOWN_COLOR)[label] if label < 0 else CLASS_COLORS[label % len(CLASS_COLORS)]


def get_class_colors(classes: Sequence[str]) -> list[str]:
    """Return "#rrggbb" for each of `classes`."""
    return [get_label_color(label) for label in range(len(classes))]


def parse_hex_color(color: str) -> tuple[int, int, int]:
    """Convert "#rrggbb" to three values from 0 to 255."""
    red, green, blue = bytes.fromhex(color[1:])
    return red, green, blue
