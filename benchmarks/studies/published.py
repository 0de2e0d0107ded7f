"""The published table: every row at its published settings, and the part of it that two cores can train."""

import sys
from collections.abc import Mapping
from dataclasses import replace

from matplotlib.figure import Figure

from benchmarks.common import questions, table
from benchmarks.studies.drawing import draw_validation, panels
from benchmarks.studies.runs import Bench, Guess, Run, Trained, hardware
from benchmarks.studies.scores import FORCED, PUBLISHED_COLUMNS, answers, cells, labels, outcomes
from demur.data.example import Example, split_by_paragraph
from demur.metrics import judge_all, summarise
from demur.readers.ensemble import vote
from demur.readers.folder import SHIPPED
from demur.report.intervals import intervals, sampling_units
from demur.tasks.combine import ranked
from demur.training.recipes import RECIPES, choose_recipe

PUBLISHED = {
    "qanet-large+edits": (70.80, 0.24),
    "qanet-semi-w": (69.87, 0.20),
    "qanet-relative+edits": (69.33, 0.26),
    "qanet-semi": (68.75, 0.18),
    "qanet-relative": (68.25, 0.30),
    "qanet-large": (68.18, 0.30),
    "qanet-absolute+edits": (67.80, 0.23),
    "qanet-absolute": (66.86, 0.33),
    "bidaf-char+edits": (65.76, 0.32),
    "bidaf-char-attn+edits": (65.47, 0.33),
    "bidaf-char-attn": (64.09, 0.39),
    "bidaf+edits": (63.88, 0.35),
    "bidaf-char": (63.17, 0.41),
    "bidaf": (61.44, 0.44),
}
"""F1 and FPR, best first. A run's name is its recipe's, with "+edits" where those are turned on."""

_COMPARED = ("bidaf-char-gru", "bidaf-selfmatch", "bidaf-char-selfmatch", "qanet-8head")
"""From the second study, which gives neither F1 nor FPR for them."""
_ON_TWO_CORES = {
    **{
        name: {"examples": 60_000, "warmup_steps": 100, "validations": 6}
        for name in ("qanet-8head", "qanet-relative", "qanet-absolute")
    },
    "bidaf-char": {"epochs": 8, "validations": 8},
    "bidaf-char+edits": {"epochs": 8, "validations": 8},
}
"""The short runs come first, so that their results are not held up for hours."""
_HUB_VECTORS = {"vectors": RECIPES["tiny"].vectors, "vector_size": 300}
_PROBE_BATCHES, _PROBE_QUESTIONS, _VALIDATION_QUESTIONS = 8, 30, 1500


def whole_table(bench: Bench) -> tuple[str, Figure]:
    runs = [_run(bench, name, {}) for name in (*PUBLISHED, *_COMPARED)]
    print(f"All of it takes about {_hours(bench, runs):,.1f} hours, {bench.workers} at a time.", file=sys.stderr)
    return _report(bench, bench.finish(runs, dev=bench.dev), {})


def on_two_cores(bench: Bench) -> tuple[str, Figure]:
    runs = [_run(bench, name, _HUB_VECTORS | settings) for name, settings in _ON_TWO_CORES.items()]
    return _report(bench, bench.finish(runs, dev=bench.dev), {"tiny": bench.guesses(SHIPPED["tiny"], bench.dev)})


def _run(bench: Bench, name: str, settings: Mapping[str, object]) -> Run:
    recipe, edits, _ = name.partition("+edits")
    sample = split_by_paragraph(bench.dev, _VALIDATION_QUESTIONS, 0)[0] or bench.dev
    own = {**settings, **({"edits": "on"} if edits else {})}
    return Run(
        name=name, recipe=recipe, train=bench.train, validation=bench.written("validation", sample), settings=own
    )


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


def _report(bench: Bench, results: Mapping[str, Trained], voters: Mapping[str, list[Guess]]) -> tuple[str, Figure]:
    dev, rows = bench.dev, []
    found = {name: outcomes(dev, one.guesses["dev"]) for name, one in results.items()}
    for name, one in results.items():
        published = [f"{value:.2f}" for value in PUBLISHED[name]] if name in PUBLISHED else ["", ""]
        low, high = intervals(found[name], sampling_units(dev)[1])["f1"] or (0, 100)
        f1, fpr = cells(dev, found[name], ["f1", "fpr"])
        forced = cells(dev, outcomes(dev, one.guesses["dev"], FORCED), ["HasAns_f1"])
        seen, size = (one.manifest.trained_on[key] for key in ("examples_seen", "parameters"))
        rows.append(
            [
                name,
                *published,
                f"{seen:,}",
                f"{f1} ({low:.1f} to {high:.1f})",
                fpr,
                *forced,
                f"{size / 1e6:.2f}M",
                one.restarts,
            ]
        )
    header = [
        "run",
        "published F1",
        "published FPR",
        "examples",
        "F1 (95%)",
        "FPR",
        "F1, made to answer",
        "parameters",
        "restarts",
    ]
    pairs = [name for name in results if f"{name}+edits" in results]
    gains = [[f"{name}+edits", *cells(dev, found[f"{name}+edits"], ["f1", "fpr"], found[name])] for name in pairs]
    parts = [
        table(header, rows),
        "In brackets: the difference from the plain run, or the best member, and its paired 95% interval.\n",
        table(["the edits", "F1", "FPR"], gains),
        ensemble_table(dev, {**voters, **{name: one.guesses["dev"] for name, one in results.items()}}),
        hardware(results),
    ]
    figure, (losses, scores) = panels("Validation loss", "F1 when made to answer")
    draw_validation(losses, results, "loss")
    draw_validation(scores, results, "forced_f1")
    return "\n".join(parts), figure


def ensemble_table(dev: list[Example], guesses: Mapping[str, list[Guess]]) -> str:
    """A member that does no better than declining everything would only vote for that, and is left out."""
    said = {name: answers(own) for name, own in guesses.items()}
    found = {name: judge_all(dev, texts) for name, texts in said.items()}
    scores, floor = {name: summarise(one) for name, one in found.items()}, summarise(judge_all(dev, [None] * len(dev)))
    names = [name for name in scores if scores[name]["f1"] > floor["f1"]] or list(scores)
    members, best = ranked([scores[name] for name in names]), max(names, key=lambda name: scores[name]["f1"])
    voted = judge_all(dev, [texts[vote(texts, members)] for texts in zip(*(said[name] for name in names), strict=True)])
    rows = [[best, *cells(dev, found[best], PUBLISHED_COLUMNS)]]
    rows.append([f"the vote of {', '.join(names)}", *cells(dev, voted, PUBLISHED_COLUMNS, found[best])])
    return table(["the ensemble", *labels(PUBLISHED_COLUMNS)], rows)
