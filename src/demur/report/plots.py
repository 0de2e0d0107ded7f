"""The report's plots, as SVG that takes its colours from the page."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np

from demur.report.systems import System
from demur.vectors.word_vectors import Floats

COLOURS = 6

_WIDTH, _HEIGHT, _LEFT, _TOP, _RIGHT, _BOTTOM = 320, 230, 44, 26, 14, 40
_FEWEST_ANSWERS, _MOST_POINTS, _POINTS_OF_A_LOSS = 10, 200, 40
_CELL, _WORD = 11, 14
"""In a map: a cell's size, and the most letters of its word."""


class Curve(NamedTuple):
    colour: int
    points: Sequence[tuple[float, float]]
    marked: int = 1
    """How many of its last points get a dot."""


def _svg(title: str, width: float, height: float, parts: Sequence[str]) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return f'<svg role="img" aria-label="{escape(title)}" {size}>{"".join(parts)}</svg>'


def _text(x: float, y: float, text: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" {more}>{escape(text)}</text>'


def ticks(low: float, high: float) -> list[float]:
    """Round ones, from under `low` to over `high`."""
    rough = ((high - low) or abs(high) or 1) / 5
    step = next(size for factor in (1, 2, 5, 10) if (size := factor * 10 ** math.floor(math.log10(rough))) >= rough)
    first = math.floor(low / step)
    return [at * step for at in range(first, max(first + 1, math.ceil(high / step)) + 1)]


def chart(title: str, across: str, curves: Sequence[Curve], shown: str = "{:,g}", from_zero: bool = False) -> str:
    """`shown` formats the ticks."""
    curves = [one._replace(points=[point for point in one.points if np.isfinite(point).all()]) for one in curves]
    xs, ys = zip(*([point for one in curves for point in one.points] or [(0, 0)]), strict=True)
    columns, rows = ticks(0, max(xs)), ticks(0 if from_zero else min(ys), max(ys))

    def place(x: float, y: float) -> tuple[float, float]:
        left = np.interp(x, (columns[0], columns[-1]), (_LEFT, _WIDTH - _RIGHT))
        return round(float(left), 1), round(float(np.interp(y, (rows[0], rows[-1]), (_HEIGHT - _BOTTOM, _TOP))), 1)

    parts = [_text(_LEFT, 14, title, "start", 'class="title"'), _text((_WIDTH + _LEFT) / 2, _HEIGHT - 6, across)]
    parts += [_text(place(x, 0)[0], _HEIGHT - _BOTTOM + 15, shown.format(x)) for x in columns]
    for y, top in ((y, place(0, y)[1]) for y in rows):
        parts += [
            f'<path class="rule" d="M{_LEFT} {top}H{_WIDTH - _RIGHT}"/>',
            _text(_LEFT - 5, top + 4, shown.format(y), "end"),
        ]
    for curve in curves:
        places = [place(*point) for point in curve.points]
        dots = "".join(f'<circle cx="{x}" cy="{y}" r="3"/>' for x, y in places[len(places) - curve.marked :])
        line = f'<polyline points="{" ".join(f"{x},{y}" for x, y in places)}"/>'
        parts.append(f'<g class="c{curve.colour % COLOURS}">{line}{dots}</g>')
    return _svg(f"{title} against {across}", _WIDTH, _HEIGHT, parts)


def _legend(number: int, system: System) -> str:
    return f'<span class="key c{number % COLOURS}"></span><bdi>{escape(system.name)}</bdi>'


def risk_plot(systems: Sequence[System]) -> str:
    errors, false = list[Curve](), list[Curve]()
    for number, system in enumerate(systems):
        outcomes, unanswerable = [outcome for _, _, outcome in system.answers], system.metrics["NoAns_total"] or np.nan
        counts = np.arange(1, len(outcomes) + 1)
        first = min(_FEWEST_ANSWERS, len(outcomes) // 2) if system.has_confidences else len(outcomes) - 1
        shown = np.unique(np.linspace(first, len(outcomes) - 1, _MOST_POINTS * bool(outcomes), dtype=int))
        wrong, unfounded = (
            np.cumsum([one.wrong for one in outcomes]),
            np.cumsum([not one.answerable for one in outcomes]),
        )
        for curves, rates in ((errors, wrong / counts), (false, unfounded / unanswerable)):
            curves.append(Curve(number, list(zip(counts[shown] / len(system.examples), rates[shown], strict=True))))
    across, keys = "share of the questions answered", " ".join(_legend(*one) for one in enumerate(systems))
    charts = (chart(title, across, own, "{:.0%}", True) for title, own in (("Error rate", errors), ("FPR", false)))
    return f"<p>{keys}</p>{''.join(charts)}"


def curves_plot(systems: Sequence[System]) -> str:
    """Each reader has axes of its own, as one run may be a thousand times as long as another."""
    parts = []
    for number, system in enumerate(systems):
        if not (curves := system.reader and system.reader.parts.manifest.curves):
            continue
        parts.append(f"<h3>{_legend(number, system)}</h3>")
        for title, curve, name in (
            ("Training loss", "training", "loss"),
            ("Validation loss", "validation", "loss"),
            ("Validation F1", "validation", "f1"),
        ):
            points = np.array([(point["examples"], point[name]) for point in curves.get(curve, [])], float)
            runs = np.array_split(points, min(len(points), _POINTS_OF_A_LOSS)) if len(points) else []
            means = [(float(own[:, 0].mean()) / 1000, float(own[:, 1].mean())) for own in runs]
            parts.append(
                chart(title, "thousands of examples", [Curve(number, means, len(means) * (curve != "training"))])
            )
    return "".join(parts)


def attention_plot(title: str, weights: Floats, rows: Sequence[str], columns: Sequence[str]) -> str:
    margin, shares = 6 * _WORD, weights[: len(rows), : len(columns)]
    parts = [_text(margin - 3, margin + _CELL * at + 9, word[:_WORD], "end") for at, word in enumerate(rows)]
    turned = 'transform="rotate(-90)"'
    parts += [
        _text(3 - margin, margin + _CELL * at + 9, word[:_WORD], "start", turned) for at, word in enumerate(columns)
    ]
    for (row, column), share in np.ndenumerate(shares / max(float(shares.max()), 1e-9)):
        if share >= 0.02:
            place = f'x="{margin + _CELL * column}" y="{margin + _CELL * row}" width="{_CELL}" height="{_CELL}"'
            parts.append(f'<rect {place} opacity="{share:.2f}"/>')
    drawn = _svg(title, margin + _CELL * len(columns), margin + _CELL * len(rows), parts)
    return f'<figure class="map c0" tabindex="0"><figcaption><bdi>{escape(title)}</bdi></figcaption>{drawn}</figure>'
