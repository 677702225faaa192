"""Run `python -m benchmarks [TOPIC...]` on an idle machine. It prints one Markdown table a topic."""

import importlib
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import Measurement


def format_row(measurement: Measurement) -> str:
    value = f"{measurement.value:,.0f}" if measurement.value >= 1000 else f"{measurement.value:.3g}"
    return f"| {measurement.name} | {value} {measurement.unit} |"


def print_topic(topic: str) -> None:
    print(f"\n### {topic}\n\n| Figure | Measured |\n|---|---|", flush=True)
    for measurement in importlib.import_module(f"benchmarks.{topic}").measure():
        print(format_row(measurement), flush=True)


if __name__ == "__main__":
    modules = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    topics = sys.argv[1:] or [path.stem for path in modules if "def measure(" in path.read_text()]
    if len(topics) == 1:
        print_topic(topics[0])
    else:  # one process per topic, so that none inherits memory, threads or CPU affinity
        sys.exit(max(subprocess.call([sys.executable, "-m", "benchmarks", topic]) for topic in topics))
