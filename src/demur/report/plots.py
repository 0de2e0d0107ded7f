"""The report's plots, each as an `<img>` that holds its own data."""

import base64
import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html import escape
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from demur.report.systems import System
from demur.text.sentences import encodable
from demur.vectors.word_vectors import Floats

_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}
_FEWEST_ANSWERS = 10
_INCHES_PER_WORD = 0.115


@contextmanager
def plot_style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # Scripts that the font lacks.
        yield


def _image(figure: Figure, description: str) -> str:
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=144, metadata={"Software": None})
    width, content = round(figure.get_figwidth() * 96), base64.b64encode(file.getvalue()).decode()
    return f'<img width="{width}" alt="{escape(description)}" src="data:image/png;base64,{content}">'


def _panels(*titles: str, across: str) -> list[Any]:
    """Each is a picture of its own, so that they stand one under the other on a phone."""
    panels = [Figure((3.5, 2.9), layout="constrained").subplots() for _ in titles]
    for panel, title in zip(panels, titles, strict=True):
        panel.set(title=title, xlabel=across)
        panel.grid(alpha=0.25)
    return panels


def _images(panels: list[Any]) -> str:
    return " ".join(_image(panel.figure, f"{panel.get_title()} against {panel.get_xlabel()}") for panel in panels)


def risk_plot(systems: Sequence[System]) -> str:
    panels = _panels("Error rate", "FPR", across="share of the questions answered")
    lines = []
    for system in systems:
        outcomes, unanswerable = [outcome for _, _, outcome in system.answers], system.metrics["NoAns_total"] or np.nan
        counts = np.arange(1, len(outcomes) + 1)
        errors, false = np.cumsum([one.wrong for one in outcomes]), np.cumsum([not one.answerable for one in outcomes])
        shown = slice(min(_FEWEST_ANSWERS, len(outcomes) // 2) if system.has_confidences else -1, None)
        for panel, rates in zip(panels, (errors / counts, false / unanswerable), strict=True):
            [line] = panel.plot(
                counts[shown] / len(system.examples), rates[shown], marker="o", markevery=[-1] if outcomes else None
            )
        lines.append(line)
    for panel in panels:
        panel.set(xlim=(0, None), ylim=(0, None))
    panels[0].legend(lines, [encodable(system.name) for system in systems])
    return _images(panels)


def curves_plot(systems: Sequence[System]) -> str:
    panels = _panels("Training loss", "Validation loss", "Validation F1", across="thousands of examples")
    lines = {}
    for number, system in enumerate(systems):  # One without curves still takes its colour, as in the other plots.
        if not (curves := system.reader and system.reader.parts.manifest.curves):
            continue
        for panel, (curve, name) in zip(
            panels, [("training", "loss"), ("validation", "loss"), ("validation", "f1")], strict=True
        ):
            points = curves.get(curve, [])
            across = [(point["examples"] or 0) / 1000 for point in points]
            marker = "o" if curve == "validation" else ""
            [line] = panel.plot(across, [point[name] for point in points], c=f"C{number}", marker=marker, ms=3)
        lines[line] = encodable(system.name)
    panels[0].legend(list(lines), list(lines.values()))
    return _images(panels)


def attention_plot(title: str, weights: Floats, rows: Sequence[str], columns: Sequence[str]) -> str:
    size = max(2.8, 1.1 + _INCHES_PER_WORD * len(columns)), 1.3 + _INCHES_PER_WORD * len(rows)
    figure = Figure(size, layout="constrained")
    panel = figure.subplots()
    panel.imshow(weights[: len(rows), : len(columns)], cmap="Blues", vmin=0, aspect="auto")
    panel.set_xticks(range(len(columns)), [encodable(word[:14]) for word in columns], rotation=90, fontsize=7)
    panel.set_yticks(range(len(rows)), [encodable(word[:14]) for word in rows], fontsize=7)
    figure.suptitle(encodable(title), fontsize=9)
    return f'<div class="map" tabindex="0">{_image(figure, title)}</div>'
