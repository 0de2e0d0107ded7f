"""Adapt small to 1,000 questions of a new domain. Which settings help, and can it still decline?"""

import sys
from statistics import mean

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import panels
from benchmarks.studies.runs import Bench, Guess, Run, hardware
from benchmarks.studies.scores import FORCED, cells, outcomes, threshold_at
from demur.labels.example import Example, split_by_paragraph
from demur.labels.labelled.loading import read_labelled
from demur.metrics import summarise

ARMS = {
    "plain": {"edits": "off"},
    "edits": {"edits": "on"},
    "mixing": {"edits": "on", "mixing": "semi-w"},
}
SEEDS = (0, 1, 2)
_LABELS = 1000
_TESTED = 1000
_THRESHOLDS = range(-16, 21)
_VALIDATION_QUESTIONS = 20
"""The last checkpoint is kept, so these choose nothing but the precision."""

Guesses = dict[str, list[list[Guess]]]
"""For each arm, for each seed."""


def study(bench: Bench) -> tuple[str, Figure]:
    if not bench.domain:
        sys.exit("This study needs --domain: labelled questions such as SQuADShifts' Amazon reviews.")
    tested, rest = split_by_paragraph(read_labelled(bench.domain).examples, _TESTED, 0)
    held, pool = split_by_paragraph(rest, _VALIDATION_QUESTIONS, 0)
    squad, validation = split_by_paragraph(bench.dev, _TESTED, 0)[0], bench.written("validation", held)
    start = str(bench.overrides.get("init", "small"))
    runs = [
        Run(
            name=f"{arm}-{seed}",
            recipe="finetune",
            train=bench.written(f"labels-{seed}", split_by_paragraph(pool, _LABELS, seed)[0][:_LABELS]),
            validation=validation,
            settings={"init": start, "seed": seed, "validations": 1} | own,
        )
        for seed in SEEDS
        for arm, own in reversed(ARMS.items())
    ]
    results = bench.finish(runs, domain=tested, squad=squad)
    in_domain, on_squad = (
        {"untouched": [bench.guesses(start, examples)] * len(SEEDS)}
        | {arm: [results[f"{arm}-{seed}"].guesses[test] for seed in SEEDS] for arm in ARMS}
        for test, examples in (("domain", tested), ("squad", squad))
    )
    forced = {arm: [FORCED] * len(SEEDS) for arm in in_domain}
    columns = [
        _column(tested, in_domain, "f1"),
        _column(tested, in_domain, "f1", forced),
        _column(squad, on_squad, "f1"),
        _column(squad, on_squad, "fpr"),
    ]
    fpr = summarise(outcomes(squad, on_squad["untouched"][0]))["fpr"]
    moved = {arm: [threshold_at(squad, seed, fpr) for seed in seeds] for arm, seeds in on_squad.items()}
    at_one_fpr = _column(tested, in_domain, "f1", moved), _column(squad, on_squad, "f1", moved)
    seconds = {arm: mean(results[f"{arm}-{seed}"].manifest.trained_on["seconds"] for seed in SEEDS) for arm in ARMS}
    minutes = ["", *(f"{one / 60:.0f}" for one in seconds.values())]
    parts = [
        f"Means of {len(SEEDS)} seeds, on {len(tested):,} questions of the domain and {len(squad):,} of SQuAD's dev. "
        "In brackets: the difference from plain, and its paired 95% interval.\n",
        table(
            ["arm", "F1", "F1, made to answer", "SQuAD F1", "SQuAD FPR", "minutes"],
            zip(in_domain, *columns, minutes, strict=True),
        ),
        table([f"at SQuAD FPR {fpr:.3f}", "F1", "SQuAD F1"], zip(in_domain, *at_one_fpr, strict=True)),
        hardware(results),
    ]
    return "\n".join(parts), _plot(tested, in_domain, squad, on_squad)


def _column(
    examples: list[Example], guesses: Guesses, metric: str, thresholds: dict[str, list[float]] | None = None
) -> list[str]:
    """A question's outcomes under all the seeds are resampled together."""
    repeated, thresholds = examples * len(SEEDS), thresholds or {arm: [0] * len(SEEDS) for arm in guesses}
    pooled = {
        arm: [one for pair in zip(seeds, thresholds[arm], strict=True) for one in outcomes(examples, *pair)]
        for arm, seeds in guesses.items()
    }
    return [cells(repeated, found, [metric], pooled["plain"])[0] for found in pooled.values()]


def _plot(tested: list[Example], in_domain: Guesses, squad: list[Example], on_squad: Guesses) -> Figure:
    figure, [panel] = panels("As the threshold moves; dots are at 0")

    def point(arm: str, threshold: float) -> tuple[float, float]:
        return (
            mean(summarise(outcomes(squad, seed, threshold))["fpr"] for seed in on_squad[arm]),
            mean(summarise(outcomes(tested, seed, threshold))["f1"] for seed in in_domain[arm]),
        )

    for arm in in_domain:
        panel.plot(
            *zip(*(point(arm, one) for one in _THRESHOLDS), strict=True),
            "o-",
            markevery=[_THRESHOLDS.index(0)],
            label=arm,
        )
    panel.set(xlabel="FPR on SQuAD's dev", ylabel="F1 in the new domain")
    panel.legend()
    return figure
