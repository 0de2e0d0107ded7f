"""Several readers that vote."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import tee

import numpy as np

from demur.inference.reading import Reading, distinct_spans
from demur.inference.scanner import Scanner
from demur.metrics import normalise
from demur.readers.manifest import Member
from demur.retrieval.query import Query


def _ballot(answer: str | None) -> str | None:
    return normalise(answer) if answer and answer.strip() else None


def vote(answers: Sequence[str | None], members: Sequence[Member]) -> int:
    """The member whose answer wins. A tie goes to the best F1 if no answer is in it, else to the best F1(TP)."""
    ballots = [_ballot(answer) for answer in answers]
    counts = Counter(ballots)
    tied = {ballot for ballot, count in counts.items() if count == max(counts.values())}
    backers = [index for index, ballot in enumerate(ballots) if ballot in tied]
    return max(backers, key=lambda index: members[index].f1 if None in tied else members[index].f1_tp)


class Ensemble:
    def __init__(self, finders: Sequence["Scanner | Ensemble"], members: Sequence[Member]) -> None:
        self._finders, self._members = finders, members

    def scanners(self) -> list[Scanner]:
        return [scanner for finder in self._finders for scanner in finder.scanners()]

    def choose(self, answers: Sequence[str | None]) -> int:
        """Given an answer from each of `scanners`, the one that wins. A member may be an ensemble itself."""
        winners, first = [], 0
        for finder in self._finders:
            own = answers[first : first + len(finder.scanners())]
            winners.append(first + finder.choose(own))
            first += len(own)
        return winners[vote([answers[index] for index in winners], self._members)]

    def read(self, asked: Iterable[tuple[Query, int]], max_words: int) -> Iterator[Reading]:
        copies = zip(self._finders, tee(asked, len(self._finders)), strict=True)
        for readings in zip(*(finder.read(copy, max_words) for finder, copy in copies), strict=True):
            winner = readings[vote([reading.prediction for reading in readings], self._members)]
            backers = sum(_ballot(one.prediction) == _ballot(winner.best_text) for one in readings)
            others = sorted((span for one in readings for span in one.spans), key=lambda span: -span.margin)
            passages, guesses = max(one.passages for one in readings), np.concatenate([one.guesses for one in readings])
            guesses["odds"] /= len(readings)
            spans = distinct_spans(winner.query, [*winner.spans[:1], *others], max(len(one.spans) for one in readings))
            yield replace(winner, spans=spans, guesses=guesses, passages=passages, agreement=backers / len(readings))
