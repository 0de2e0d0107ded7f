"""Runs that went on from one start, side by side: as they are, at one FPR, and by question word."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from benchmarks.common import table
from benchmarks.studies.runs import Guess, Trained
from benchmarks.studies.scores import PUBLISHED_COLUMNS, cells, labels, outcomes, threshold_at
from demur.labels.example import Example
from demur.metrics import summarise
from demur.report.page import by_question_word

ARMS = {
    "plain": {},
    "edits": {"edits": "on"},
    "semi": {"edits": "on", "mixing": "semi"},
    "semi-w": {"edits": "on", "mixing": "semi-w"},
}
_AT_ONE_FPR = ("f1", "f1_tp")


def compared(dev: list[Example], start: list[Guess], results: Mapping[str, Trained]) -> list[str]:
    """Differences are from the first arm. Mixing has the edits too, so it is also set against those alone."""
    first, guesses = next(iter(results)), {"start": start} | {name: one.guesses["dev"] for name, one in results.items()}
    own = {name: outcomes(dev, found) for name, found in guesses.items()}
    fpr = min(summarise(found)["fpr"] for found in own.values())
    moved = {name: outcomes(dev, found, threshold_at(dev, found, fpr)) for name, found in guesses.items()}
    speeds = {name: f"{one.rate:.1f}" for name, one in results.items()}
    seen = results[first].manifest.trained_on["examples_seen"]
    rivals = {"edits": [name for name in results if "mixing" in ARMS[name]]} | {first: list(guesses)}
    return [
        f"{seen:,} examples in each arm. In brackets: the difference from {first}, and its paired 95% interval.\n",
        table(
            ["arm", *labels(PUBLISHED_COLUMNS), "examples a second"],
            [
                [name, *cells(dev, one, PUBLISHED_COLUMNS, own[first]), speeds.get(name, "")]
                for name, one in own.items()
            ],
        ),
        *(
            table(
                [f"against {other}, at FPR {fpr:.3f}", *labels(_AT_ONE_FPR)],
                [[name, *cells(dev, moved[name], _AT_ONE_FPR, moved[other])] for name in names],
            )
            for other, names in reversed(rivals.items())
        ),
        table(["EM / F1", "questions", *results], by_question_word(dev, [own[name] for name in results])),
    ]


def draw_trade(panel: Axes, dev: list[Example], results: Mapping[str, Trained]) -> None:
    """F1 against FPR as each arm's threshold moves, with a dot at its own."""
    for one in results.values():
        guesses = one.guesses["dev"]
        thresholds = sorted([0, *(threshold_at(dev, guesses, fpr) for fpr in np.linspace(0.05, 0.4, 15))])
        scores = [summarise(outcomes(dev, guesses, threshold)) for threshold in thresholds]
        panel.plot(
            *([score[name] for score in scores] for name in ("fpr", "f1")), "o-", markevery=[thresholds.index(0)]
        )
    panel.set_xlabel("FPR")
