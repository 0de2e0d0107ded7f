"""Does QANet learn? A narrow one for long enough to beat declining everything, and qanet-8head for a start."""

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import draw_validation, panels
from benchmarks.studies.runs import Bench, Run, hardware
from benchmarks.studies.scores import FORCED, PUBLISHED_COLUMNS, cells, labels, outcomes
from demur.data.example import split_by_paragraph
from demur.metrics import judge_all
from demur.training.recipes import RECIPES

_VECTORS = {"vectors": RECIPES["tiny"].vectors}
_NARROW = {
    "hidden": 64,
    "blocks": 2,
    "heads": 2,
    "feed_forward": 128,
    "character_channels": 48,
    "character_size": 16,
    "match_features": "on",
    "dropout": 0,
    "word_dropout": 0,
    "character_dropout": 0,
    "layer_dropout": 0,
    "examples": 200_000,
    "batch": 32,
    "learning_rate": 0.003,
    "warmup_steps": 200,
    "cooldown": 0.7,
    "weight_decay": 0.05,
    "validations": 8,
}
_EIGHT_HEADS = {"examples": 60_000, "warmup_steps": 100, "validations": 6}
_MATCHED = {"match_features": "on", "examples": 8_000, "validations": 4}
_VALIDATION_QUESTIONS = 600


def study(bench: Bench) -> tuple[str, Figure]:
    dev, sample = bench.dev, split_by_paragraph(bench.dev, _VALIDATION_QUESTIONS, 0)[0]
    data = {"train": bench.train, "validation": bench.written("validation", sample)}
    runs = [
        Run(name="qanet-narrow", recipe="qanet-relative", settings=_VECTORS | _NARROW, **data),
        Run(name="qanet-8head", recipe="qanet-8head", settings=_VECTORS | _EIGHT_HEADS, **data),
        Run(name="qanet-8head-matched", recipe="qanet-8head", settings=_VECTORS | _EIGHT_HEADS | _MATCHED, **data),
    ]
    results, declining = bench.finish(runs, dev=dev), judge_all(dev, [None] * len(dev))
    rows = []
    for name, one in results.items():
        found, trained_on = outcomes(dev, one.guesses["dev"]), one.manifest.trained_on
        scores = [cells(dev, found, [key], declining if key == "f1" else None)[0] for key in PUBLISHED_COLUMNS]
        forced = cells(dev, outcomes(dev, one.guesses["dev"], FORCED), ["HasAns_f1"])
        rows.append([name, f"{trained_on['examples_seen']:,}", f"{trained_on['seconds'] / 60:.0f}", *scores, *forced])
    parts = [
        "In brackets: the difference from declining everything, and its paired 95% interval.\n",
        table(["network", "examples", "minutes", *labels(PUBLISHED_COLUMNS), "F1, made to answer"], rows),
        hardware(results),
    ]
    figure, row = panels(*results)
    for panel, (name, one) in zip(row, results.items(), strict=True):
        draw_validation(panel, {name: one}, "forced_f1")
        panel.set(ylabel="F1 when made to answer")
    return "\n".join(parts), figure
