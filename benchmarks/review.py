"""The review loop, with gold answers as the judge: how often a rate is certified, and whether it then holds."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import typer

from benchmarks.common import questions, table
from demur.calibration.certification import certify, threshold_for
from demur.calibration.drift import is_unlike, profile_of
from demur.calibration.judging import USUAL_SIZE, sample_of
from demur.calibration.record import Calibration
from demur.labels.example import Example
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import Judgement, judgements_in
from demur.metrics import judge

_BATCH = 200


def judged_by_gold(data: Path, predictions: Path) -> list[tuple[Example, Judgement]]:
    examples = {one.id: one for one in questions(data)}
    pairs = ((examples[row.id], row) for row in judgements_in(open_answers(predictions)))
    return [(one, replace(row, correct=judge(one, row.answer).right)) for one, row in pairs]


def outcome(threshold: float, new: Sequence[tuple[Example, Judgement]]) -> tuple[float, float]:
    """The error rate and the yield."""
    given = [row.correct for _, row in new if row.answer and row.confidence >= threshold]
    return 1 - sum(given) / max(1, len(given)), sum(given) / sum(one.answerable for one, _ in new)


def row_of(label: str, outcomes: list[tuple[float, float]], trials: int, rate: float) -> list[str]:
    exceeded, mean_yield = sum(wrong > rate for wrong, _ in outcomes), np.mean([one for _, one in outcomes] or [0])
    return [label, f"{len(outcomes)} of {trials}", str(exceeded), f"{mean_yield:.2f}"]


def show_judging(rows: list[tuple[Example, Judgement]], rate: float, trials: int) -> None:
    """Each trial judges answers on a random half of the paragraphs, and is measured on the other half."""
    contexts = sorted({one.context for one, _ in rows})
    sizes = {f"{USUAL_SIZE} judgements": [USUAL_SIZE], "stopping at the first success": range(20, USUAL_SIZE + 1, 5)}
    found: dict[str, list[tuple[float, float]]] = {label: [] for label in sizes}
    for random in map(Random, range(trials)):
        known = set(random.sample(contexts, len(contexts) // 2))
        answers = [row for one, row in rows if one.context in known and row.answer]
        drawn, lowest = random.sample(answers, USUAL_SIZE), min(row.confidence for row in answers)
        for label, looks in sizes.items():
            thresholds = (threshold_for(certify(sample_of(drawn[:size], USUAL_SIZE, lowest)), rate) for size in looks)
            if (threshold := next((one for one in thresholds if one is not None), None)) is not None:
                found[label].append(outcome(threshold, [pair for pair in rows if pair[0].context not in known]))
    lines = [row_of(label, outcomes, trials, rate) for label, outcomes in found.items()]
    print(table([f"max_error {rate}", "certified", "exceeded on new questions", "mean yield"], lines), flush=True)


def show_few_articles(rows: list[tuple[Example, Judgement]], rate: float, trials: int) -> None:
    """The promise is for more questions on the same articles, so those are what it is measured on."""
    articles, lines = sorted({one.article for one, _ in rows}), []
    for count in (2, 3, 5, 7):
        outcomes = []
        for random in map(Random, range(trials)):
            chosen = random.sample(articles, count)
            own = [(one, replace(row, source=one.article)) for one, row in rows if one.article in chosen]
            answers = [row for _, row in own if row.answer]
            drawn = random.sample(answers, min(USUAL_SIZE, len(answers) // 2))
            sample = sample_of(drawn, len(drawn), min(row.confidence for row in answers))
            if (threshold := threshold_for(certify(sample), rate)) is not None:
                outcomes.append(outcome(threshold, own))
        lines.append(row_of(f"{count} articles", outcomes, trials, rate))
    print(table([f"max_error {rate}", "certified", "exceeded on those articles", "mean yield"], lines), flush=True)


def show_warnings(own: list[float], others: dict[str, list[float]], trials: int) -> None:
    warned: dict[str, int] = dict.fromkeys(["like the calibration", *others], 0)
    for random in map(Random, range(trials)):
        seen, unseen = (mixed := random.sample(own, len(own)))[: len(own) // 2], mixed[len(own) // 2 :]
        known = Calibration(
            weights={}, thresholds=[], questions=USUAL_SIZE, max_answer_words=0, profiles=[profile_of(seen)]
        )
        for name, confidences in zip(warned, [unseen, *others.values()], strict=True):
            warned[name] += is_unlike(known, random.choices(confidences, k=_BATCH))
    print(
        table([f"batches of {_BATCH}", "warned"], [[name, f"{count / trials:.0%}"] for name, count in warned.items()])
    )


def main(
    data: Annotated[Path, typer.Argument(help="Labelled questions.")],
    predictions: Annotated[Path, typer.Argument(help="The .jsonl that demur predict wrote for them.")],
    rate: float = 0.15,
    trials: int = 200,
    by_article: Annotated[bool, typer.Option(help="Judges answers from 2 to 7 of DATA's articles.")] = False,
    other: Annotated[list[Path] | None, typer.Option(help="Predictions on another domain. Repeatable.")] = None,
) -> None:
    rows = judged_by_gold(data, predictions)
    (show_few_articles if by_article else show_judging)(rows, rate, trials)
    lines = {path.stem: path.read_text("utf-8").splitlines() for path in other or ()}
    others = {name: [json.loads(line)["confidence"] for line in own] for name, own in lines.items()}
    show_warnings([row.confidence for _, row in rows], others, trials)


if __name__ == "__main__":
    typer.run(main)
