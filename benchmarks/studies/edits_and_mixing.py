"""From one BiDAF, go on for equal numbers of examples in four ways. Does mixing beat moving the threshold?"""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.studies.arms import ARMS, compared, draw_trade
from benchmarks.studies.drawing import draw_validation, panels
from benchmarks.studies.runs import Bench, Run, hardware
from demur.labels.example import split_by_paragraph

_SHARED = {"examples": 32_000, "learning_rate": 0.001, "validations": 4, "seed": 1}
_VALIDATION_QUESTIONS = 1000


def study(bench: Bench) -> tuple[str, Figure]:
    dev = bench.dev
    validation = bench.written("validation", split_by_paragraph(dev, _VALIDATION_QUESTIONS, 0)[0])
    start = _start(bench, validation)
    runs = [
        Run(name=name, recipe="tiny", train=bench.train, validation=validation, settings=_SHARED | own | start)
        for name, own in reversed(ARMS.items())  # The slow ones first, so that the cores finish together.
    ]
    results = dict(reversed(bench.finish(runs, dev=dev).items()))
    figure, (losses, trade) = panels("Validation loss", "F1 as the threshold moves; dots at each arm's own")
    draw_validation(losses, results, "loss")
    draw_trade(trade, dev, results)
    return "\n".join([*compared(dev, bench.guesses(start["init"], dev), results), hardware(results)]), figure


def _start(bench: Bench, validation: Path) -> dict[str, str]:
    """Unless --set init names one, train a reader that has never seen an edit, whatever the shipped one has."""
    if "init" not in bench.overrides:
        bench.finish([Run(name="start", recipe="tiny", train=bench.train, validation=validation)])
    return {"init": str(bench.overrides.get("init", bench.folder / "start"))}
