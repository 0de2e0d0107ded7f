"""From one BiDAF, go on for equal numbers of examples in four ways. Does mixing beat moving the threshold?"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import draw_validation, panels
from benchmarks.studies.runs import Bench, Run, Trained, hardware
from benchmarks.studies.scores import PUBLISHED_COLUMNS, cells, labels, outcomes, threshold_at
from demur.labels.example import Example, split_by_paragraph
from demur.metrics import summarise

ARMS = {
    "plain": {},
    "edits": {"edits": "on"},
    "semi": {"edits": "on", "mixing": "semi"},
    "semi-w": {"edits": "on", "mixing": "semi-w"},
}
_SHARED = {"examples": 32_000, "learning_rate": 0.001, "validations": 4, "seed": 1}
_VALIDATION_QUESTIONS = 1000
_AT_ONE_FPR = ("f1", "f1_tp")


def study(bench: Bench) -> tuple[str, Figure]:
    dev = bench.dev
    validation = bench.written("validation", split_by_paragraph(dev, _VALIDATION_QUESTIONS, 0)[0])
    start = _start(bench, validation)
    runs = [
        Run(name=name, recipe="tiny", train=bench.train, validation=validation, settings=_SHARED | own | start)
        for name, own in reversed(ARMS.items())  # The slow ones first, so that the cores finish together.
    ]
    results = dict(reversed(bench.finish(runs, dev=dev).items()))
    guesses = {"start": bench.guesses(start["init"], dev)} | {name: one.guesses["dev"] for name, one in results.items()}

    own = {name: outcomes(dev, found) for name, found in guesses.items()}
    fpr = min(summarise(found)["fpr"] for found in own.values())
    moved = {name: outcomes(dev, found, threshold_at(dev, found, fpr)) for name, found in guesses.items()}
    speeds = {name: f"{one.rate:.1f}" for name, one in results.items()}
    seen = results["plain"].manifest.trained_on["examples_seen"]
    parts = [
        f"{seen:,} examples in each arm. In brackets: the difference from plain, and its paired 95% interval.\n",
        table(
            ["arm", *labels(PUBLISHED_COLUMNS), "examples a second"],
            [
                [name, *cells(dev, one, PUBLISHED_COLUMNS, own["plain"]), speeds.get(name, "")]
                for name, one in own.items()
            ],
        ),
        table(
            [f"at FPR {fpr:.3f}", *labels(_AT_ONE_FPR)],
            [[name, *cells(dev, one, _AT_ONE_FPR, moved["plain"])] for name, one in moved.items()],
        ),
        table(
            [f"against edits, at FPR {fpr:.3f}", *labels(_AT_ONE_FPR)],
            [[name, *cells(dev, moved[name], _AT_ONE_FPR, moved["edits"])] for name in ARMS if "mixing" in ARMS[name]],
        ),
        hardware(results),
    ]
    return "\n".join(parts), _plot(dev, results)


def _start(bench: Bench, validation: Path) -> dict[str, str]:
    """Unless --set init names one, train a reader that has never seen an edit, whatever the shipped one has."""
    if "init" not in bench.overrides:
        bench.finish([Run(name="start", recipe="tiny", train=bench.train, validation=validation)])
    return {"init": str(bench.overrides.get("init", bench.folder / "start"))}


def _plot(dev: list[Example], results: dict[str, Trained]) -> Figure:
    figure, (losses, trade) = panels("Validation loss", "F1 as the threshold moves; dots at each arm's own")
    draw_validation(losses, results, "loss")
    for one in results.values():
        guesses = one.guesses["dev"]
        thresholds = sorted([0, *(threshold_at(dev, guesses, fpr) for fpr in np.linspace(0.05, 0.4, 15))])
        scores = [summarise(outcomes(dev, guesses, threshold)) for threshold in thresholds]
        trade.plot(
            *([score[name] for score in scores] for name in ("fpr", "f1")), "o-", markevery=[thresholds.index(0)]
        )
    trade.set_xlabel("FPR")
    return figure
