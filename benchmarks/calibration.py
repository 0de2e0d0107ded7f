"""Whether confidences mean what they say and error rates hold, always on questions that were held out."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Annotated

import numpy as np
import typer

import demur
from benchmarks.common import Dev, questions, table
from demur.answering.options import Options
from demur.answering.request import request_on
from demur.calibration.certification import threshold_for
from demur.calibration.confidence import Features, confidence_of
from demur.calibration.fitting import Attempt, calibrate_on
from demur.calibration.record import Calibration
from demur.labels.example import Example, article_groups, paragraph_groups
from demur.metrics import judge_all, summarise
from demur.readers import answering, thresholds
from demur.tasks.calibrate import article_trials, attempt_of, start_for

_BINS = 10
_RATES = (0.2, 0.1, 0.05)
_UNITS = (("paragraph", paragraph_groups), ("article", article_groups))

Fold = tuple[Calibration, list[Attempt]]
"""A calibration, and questions that it has not seen."""


def confidences(calibration: Calibration, rows: Sequence[Attempt]) -> np.ndarray:
    return np.array([confidence_of(calibration.weights, one.features) if one.features else 0 for one in rows])


def answered(calibration: Calibration, rows: Sequence[Attempt], rate: float) -> list[Attempt] | None:
    """None if the rate is not certified."""
    if (threshold := threshold_for(calibration.thresholds, rate)) is None:
        return None
    sure = confidences(calibration, rows) >= threshold
    return [one for one, enough in zip(rows, sure, strict=True) if enough and one.answers]


def by_held_out_article(rows: Sequence[Attempt], start: Features) -> Iterator[Fold]:
    for title in dict.fromkeys(one.example.article for one in rows):
        others = [one for one in rows if one.example.article != title]
        yield (
            calibrate_on(others, 0, start).calibration,
            [one for one in rows if one.example.article == title],
        )


def halves(
    rows: Sequence[Attempt], grouping: Callable[[Sequence[Example]], list[list[int]]], splits: int, start: Features
) -> Iterator[Fold]:
    """For each random split, a calibration on half of the groups, and the other half."""
    groups = grouping([one.example for one in rows])
    for seed in range(splits):
        Random(seed).shuffle(groups)
        known, new = ([rows[index] for group in groups[half::2] for index in group] for half in (0, 1))
        yield calibrate_on(known, 0, start, seed).calibration, new


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))


def best_yield(scores: np.ndarray, right: np.ndarray, answerable: int, rate: float) -> float:
    """At the best threshold, chosen with hindsight."""
    hits = right[np.argsort(-scores, kind="stable")].cumsum()
    return float(hits[1 - hits / np.arange(1, len(hits) + 1) <= rate].max(initial=0) / answerable)


def shares(given: Sequence[Attempt], asked: Sequence[Attempt]) -> tuple[float, float]:
    """The error rate and the yield."""
    right = sum(one.right for one in given)
    return 1 - right / len(given) if given else 0, right / sum(one.example.answerable for one in asked)


def show_held_out(rows: Sequence[Attempt], start: Features) -> None:
    folds = list(by_held_out_article(rows, start))
    asked = [one for _, held in folds for one in held]
    answers = np.array([one.answers for one in asked])
    confidence = np.concatenate([confidences(*fold) for fold in folds])[answers]
    right = np.array([one.right for one in asked])[answers]
    lines = []
    for rate in _RATES:
        given = [answered(*fold, rate) for fold in folds]
        wrong, found = shares([one for some in given for one in some or ()], asked)
        certified = f"{sum(some is not None for some in given)} of {len(folds)}"
        lines.append([rate, certified, f"{wrong:.3f}", f"{found:.3f}"])
    print(f"Calibration error by held-out article, {_BINS} bins: {calibration_error(confidence, right):.3f}\n")
    print(table(["max_error", "certified", "error rate", "yield"], lines))


def show_ranking(halved: dict[str, list[Fold]], splits: int, margins: dict[str, float]) -> None:
    """The confidence against the plain margin, each at its best threshold, on the half that did not calibrate."""
    lines = []
    for unit, folds in halved.items():
        found = []
        for calibration, new in folds:
            given, answerable = [one for one in new if one.answers], sum(one.example.answerable for one in new)
            right = np.array([one.right for one in given])
            scores = confidences(calibration, given), np.array([margins[one.example.id] for one in given])
            found.append([[best_yield(one, right, answerable, rate) for one in scores] for rate in _RATES])
        for rate, means in zip(_RATES, np.mean(found, axis=0), strict=True):
            lines.append([unit, rate, *(f"{mean:.3f}" for mean in means)])
    print(table([f"{splits} splits by", "error rate", "best yield by confidence", "by margin"], lines))


def show_splits(halved: dict[str, list[Fold]], splits: int) -> None:
    lines = []
    for unit, folds in halved.items():
        results: dict[float, list[tuple[float, float]]] = {rate: [] for rate in _RATES[:2]}
        for calibration, new in folds:
            for rate, found in results.items():
                if (given := answered(calibration, new, rate)) is not None:
                    found.append(shares(given, new))
        for rate, found in results.items():
            mean_yield = f"{np.mean([one for _, one in found]):.3f}" if found else ""
            lines.append([unit, rate, len(found), sum(wrong > rate for wrong, _ in found), mean_yield])
    print(table([f"{splits} splits by", "max_error", "certified", "exceeded", "mean yield"], lines))


def show_articles(reader: demur.Reader, examples: list[Example], paragraphs: Sequence[Attempt], most: int) -> None:
    """Each question counts under its own article, so a fold has seen none of the questions that it is asked."""
    trials, rate = list(article_trials(examples, most)), _RATES[0]
    decided = answering.decisions(reader.parts, (request for _, request in trials), Options())
    rows = [attempt_of(example, decision) for (example, _), (_, decision) in zip(trials, decided, strict=True)]
    given, given_short = (
        [
            one
            for fold in by_held_out_article(some, start_for(reader.parts, regime))
            for one in answered(*fold, rate) or ()
        ]
        for some, regime in ((rows, "documents"), (paragraphs, "paragraphs"))
    )
    # A question that is asked of another article is a copy without its answers.
    originals = set(map(id, examples))
    own, own_given = ([one for one in some if id(one.example) in originals] for some in (rows, given))
    asked = {one.example.id for one in own}
    wrong, found = shares(own_given, own)
    _, found_short = shares([one for one in given_short if one.example.id in asked], own)
    declined = 1 - (len(given) - len(own_given)) / (len(rows) - len(own))
    print(f"{len(own):,} questions of their whole article, at max_error {rate}: {wrong:.1%} wrong, yield {found:.3f}")
    print(f"The same questions of their paragraph: yield {found_short:.3f}")
    print(f"{len(rows) - len(own):,} of another article: {declined:.1%} declined")


def main(
    dev: Dev,
    model: str = "base",
    splits: int = 200,
    of_articles: Annotated[int, typer.Option(help="Questions to ask of whole articles. Slow.")] = 0,
) -> None:
    """Calibrates a reader anew on parts of DEV, and measures it on the other parts."""
    examples, reader = questions(dev), demur.load(model)
    requests = (request_on(one.question, one.context) for one in examples)
    decided = [decision for _, decision in answering.decisions(reader.parts, requests, Options())]
    rows, readings = list(map(attempt_of, examples, decided)), [one.readings[0] for one in decided]
    floor = thresholds.for_regime(reader.parts, "paragraphs", Options())
    f1 = summarise(judge_all(examples, [one.answer(floor, 1).text for one in decided]))["f1"]
    print(f"{model}: F1 {f1:.2f} on {len(examples):,} questions")
    show_held_out(rows, start := start_for(reader.parts, "paragraphs"))
    if splits:
        halved = {unit: list(halves(rows, grouping, splits, start)) for unit, grouping in _UNITS}
        show_splits(halved, splits)
        margins = {one.id: read.spans[0].margin for one, read in zip(examples, readings, strict=True) if read.spans}
        show_ranking(halved, splits, margins)
    if of_articles:
        show_articles(reader, examples, rows, of_articles)


if __name__ == "__main__":
    typer.run(main)
