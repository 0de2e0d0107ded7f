"""The mixing study's main result: one QANet with the edits, three arms from it, and their vote with the BiDAFs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.against_published import MIXING_STUDY, runs_table
from benchmarks.studies.arms import ARMS, compared, draw_trade
from benchmarks.studies.drawing import draw_validation, panels
from benchmarks.studies.published import BIDAFS, HUB_VECTORS, published_run, validation_of
from benchmarks.studies.runs import Bench, Guess, hardware
from benchmarks.studies.scores import PUBLISHED_COLUMNS, answers, cells, labels, outcomes, threshold_at
from demur.labels.example import Example
from demur.metrics import Outcome, judge_all, summarise
from demur.readers.ensemble import vote
from demur.tasks.combine import ranked

TRUNK = "qanet-relative+edits"
_OF_THE_TRUNK = {"examples": 900_000, "validations": 18}
_OF_AN_ARM = {"examples": 100_000, "validations": 4, "seed": 1, "warmup_steps": 100}
_FEWEST_VOTERS = 3


def study(bench: Bench) -> tuple[str, Figure]:
    dev, trunk = bench.dev, published_run(bench, TRUNK, HUB_VECTORS | _OF_THE_TRUNK)
    runs = [
        replace(trunk, name=name, settings=_OF_AN_ARM | ARMS[name] | {"init": bench.folder / TRUNK})
        for name in ("semi-w", "semi", "edits")  # The slow ones first, so that the cores finish together.
    ]
    if not all(map(bench.has_kept, runs)):
        bench.finish([replace(trunk, is_a_start=True)], dev=dev)
    arms = dict(reversed(bench.finish(runs, dev=dev).items()))
    start = bench.finish([trunk], dev=dev)
    bidafs = bench.finish([published_run(bench, name, HUB_VECTORS | own) for name, own in BIDAFS.items()], dev=dev)
    voters = {name: one.guesses["dev"] for name, one in (arms | bidafs).items()}
    parts = [
        runs_table(dev, start | {f"qanet-{name}": arms[name] for name in ("semi", "semi-w")}),
        *compared(dev, start[TRUNK].guesses["dev"], arms),
        threshold_table(dev, voters["edits"]),
        chosen_ensemble_table(dev, validation_of(dev), voters),
        hardware(start | arms),
    ]
    figure, (growth, losses, trade) = panels("The trunk's validation F1", "The arms' validation loss", "Their F1")
    draw_validation(growth, start, "f1")
    draw_validation(losses, arms, "loss")
    draw_trade(trade, dev, arms)
    return "\n".join(parts), figure


def threshold_table(dev: list[Example], guesses: list[Guess]) -> str:
    """What a threshold alone gives at the FPR that the study reaches by mixing."""
    *_, fpr = MIXING_STUDY["qanet-semi"]
    moved = outcomes(dev, guesses, threshold_at(dev, guesses, fpr))
    return table(
        ["at semi's published FPR", *labels(PUBLISHED_COLUMNS)], [["edits", *cells(dev, moved, PUBLISHED_COLUMNS)]]
    )


def chosen_ensemble_table(dev: list[Example], validation: list[Example], guesses: Mapping[str, list[Guess]]) -> str:
    """The validation questions alone choose the members, the one to compare with, and who breaks a tie."""
    said, known = {name: answers(own) for name, own in guesses.items()}, set(validation)
    choosing = [at for at, one in enumerate(dev) if one in known]
    others = [at for at, one in enumerate(dev) if one not in known]

    def judged(texts: Sequence[str | None], places: Sequence[int]) -> list[Outcome]:
        return judge_all([dev[at] for at in places], [texts[at] for at in places])

    scores = {name: summarise(judged(texts, choosing)) for name, texts in said.items()}

    def voted(names: Sequence[str]) -> list[str | None]:
        members, ballots = ranked([scores[name] for name in names]), zip(*(said[name] for name in names), strict=True)
        return [texts[vote(texts, members)] for texts in ballots]

    groups = [names for size in range(_FEWEST_VOTERS, len(said) + 1) for names in combinations(said, size)]
    chosen = max(groups, key=lambda names: summarise(judged(voted(names), choosing))["f1"])
    best, rows = max(scores, key=lambda name: scores[name]["f1"]), []
    for title, places in (("all", range(len(dev))), ("not validated on", others)):
        own, alone = [dev[at] for at in places], judged(said[best], places)
        if own:
            rows.append([title, best, *cells(own, alone, PUBLISHED_COLUMNS)])
            together = cells(own, judged(voted(chosen), places), PUBLISHED_COLUMNS, alone)
            rows.append([title, f"the vote of {', '.join(chosen)}", *together])
    return table(["questions", "the ensemble", *labels(PUBLISHED_COLUMNS)], rows)
