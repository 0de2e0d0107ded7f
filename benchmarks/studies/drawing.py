"""The panels that the studies' plots are made of."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from benchmarks.studies.runs import Trained


def panels(*titles: str) -> tuple[Figure, Any]:
    figure = Figure((4.4 * len(titles), 3.4), layout="constrained")
    [row] = figure.subplots(1, len(titles), squeeze=False)
    for panel, title in zip(row, titles, strict=True):
        panel.set_title(title)
        panel.grid(alpha=0.25)
    return figure, row


def draw_validation(panel: Any, results: Mapping[str, Trained], metric: str) -> None:
    for name, one in results.items():
        points = one.manifest.curves["validation"]
        panel.plot(
            [point["examples"] / 1000 for point in points], [point[metric] for point in points], ".-", label=name
        )
    panel.set_xlabel("thousands of examples")
    panel.legend()
