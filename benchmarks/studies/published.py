"""The published table: every row at its published settings, and the part of it that two cores can train."""

import sys
from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from benchmarks.common import questions
from benchmarks.studies.against_published import COMPARISON_STUDY, MIXING_STUDY, report
from benchmarks.studies.runs import Bench, Run
from demur.labels.example import Example, split_by_paragraph
from demur.readers.folder import SHIPPED
from demur.training.recipes import RECIPES, choose_recipe

BIDAFS = {name: {"epochs": 8, "validations": 8} for name in ("bidaf-char", "bidaf-char+edits")}
_ON_TWO_CORES = {
    name: {"examples": 60_000, "warmup_steps": 100, "validations": 6}
    for name in ("qanet-8head", "qanet-relative", "qanet-absolute")
} | BIDAFS
"""The short runs come first, so that their results are not held up for hours."""
HUB_VECTORS = {"vectors": RECIPES["tiny"].vectors, "vector_size": 300}
_PROBE_BATCHES, _PROBE_QUESTIONS, _VALIDATION_QUESTIONS = 8, 30, 1500


def whole_table(bench: Bench) -> tuple[str, Figure]:
    runs = [published_run(bench, name, {}) for name in MIXING_STUDY | COMPARISON_STUDY]
    print(f"All of it takes about {_hours(bench, runs):,.1f} hours, {bench.workers} at a time.", file=sys.stderr)
    results = bench.finish(runs, dev=bench.dev)
    return report(bench.dev, results, {name: results[name].guesses["dev"] for name in MIXING_STUDY})


def on_two_cores(bench: Bench) -> tuple[str, Figure]:
    runs = [published_run(bench, name, HUB_VECTORS | settings) for name, settings in _ON_TWO_CORES.items()]
    results = bench.finish(runs, dev=bench.dev)
    voters = {name: one.guesses["dev"] for name, one in results.items()}
    return report(bench.dev, results, {"tiny": bench.guesses(SHIPPED["tiny"], bench.dev)} | voters)


def validation_of(dev: list[Example]) -> list[Example]:
    return split_by_paragraph(dev, _VALIDATION_QUESTIONS, 0)[0] or dev


def published_run(bench: Bench, name: str, settings: Mapping[str, object]) -> Run:
    recipe, edits, _ = name.partition("+edits")
    validation = bench.written("validation", validation_of(bench.dev))
    own = {**settings, **({"edits": "on"} if edits else {})}
    return Run(name=name, recipe=recipe, train=bench.train, validation=validation, settings=own)


def _hours(bench: Bench, runs: list[Run]) -> float:
    """From a few batches of each run, as many at a time as the real ones."""
    others = {key: value for key, value in bench.overrides.items() if key not in ("epochs", "examples", "minutes")}
    probing = replace(bench, folder=bench.folder / "probes", overrides=others, kept=None)
    probing.folder.mkdir(exist_ok=True)
    few, size, seconds = probing.written("few", bench.dev[:_PROBE_QUESTIONS]), len(questions(bench.train)), 0.0
    recipes = {
        one.name: choose_recipe(one.recipe, [f"{key}={value}" for key, value in bench.overrides.items()])
        for one in runs
    }
    short = [
        replace(
            one,
            validation=few,
            settings={**one.settings, "examples": _PROBE_BATCHES * recipes[one.name].batch, "validations": 1},
        )
        for one in runs
    ]
    for name, probe in probing.finish(short).items():
        recipe = recipes[name]
        seconds += 60 * recipe.minutes if recipe.minutes else (recipe.examples or recipe.epochs * size) / probe.rate
    return seconds / bench.workers / 3600
