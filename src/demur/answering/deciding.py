"""From what the network has read to answers: candidates, their scores, and which of them are given."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from demur.answering.answer import Answer, closest_to, opening_of, quoted
from demur.answering.candidate import candidate_in
from demur.answering.features.table import table_of
from demur.answering.fields import Field
from demur.answering.folding import folded
from demur.answering.options import Options
from demur.answering.scorer import Scorer
from demur.answering.selection import Choice, choices
from demur.calibration.confidence import confidence_of
from demur.calibration.features import features
from demur.inference.reading import Reading

SPANS_FOR_A_PASSAGE = 4
CHOICES_FOR_MANY = 12


@dataclass(frozen=True, kw_only=True)
class Weights:
    """How a reader scores on one sort of text."""

    scorer: Scorer
    confidence: Mapping[str, float]
    of_own_span: Mapping[str, float] | None = None
    """If set, a plain question gets the network's own best span, and these give its confidence."""

    @property
    def for_a_question(self) -> Mapping[str, float]:
        """Those that give a plain question's confidence."""
        return self.confidence if self.of_own_span is None else self.of_own_span


@dataclass(frozen=True, kw_only=True)
class Decision:
    """The best candidates for a request, before any is given or held back."""

    readings: Sequence[Reading]
    choices: list[Choice]
    confidences: list[float]
    answers: bool
    """False if there is no candidate, or if a network that decides alone prefers no answer."""

    @property
    def best_text(self) -> str | None:
        return self.choices[0].candidate.text if self.choices else None

    @property
    def confidence(self) -> float:
        return self.confidences[0] if self.confidences else 0.0

    def answer(self, threshold: float, top_k: int) -> Answer:
        ranked = [quoted(one.candidate, confidence) for one, confidence in self._best(top_k)]
        if not (self.answers and self.confidence >= threshold):
            passage = self.readings[0].query.passages[0]
            closest = closest_to(self.choices[0].candidate) if self.choices else opening_of(passage)
            ranked = [Answer(confidence=self.confidence, closest=closest), *ranked[: top_k - 1]]
        return replace(ranked[0], alternatives=sorted(ranked[1:], key=lambda one: -one.confidence))

    def given(self, threshold: float, field: Field) -> list[tuple[Choice, float]]:
        """One at most, or for a field with `many` all that differ, in the document's order."""
        sure = [pair for pair in self._best(None if field.many else 1) if self.answers and pair[1] >= threshold]
        kept = (
            folded([one.candidate for one, _ in sure], self.readings)
            if field.many and field.takes_any_text
            else range(len(sure))
        )
        return sorted(
            (sure[at] for at in kept), key=lambda pair: (pair[0].candidate.excerpt.page or 0, pair[0].candidate.start)
        )

    def _best(self, count: int | None) -> list[tuple[Choice, float]]:
        return list(zip(self.choices, self.confidences, strict=True))[:count]


def spans_needed(field: Field, options: Options) -> int:
    return max(options.top_k, CHOICES_FOR_MANY if field.many else SPANS_FOR_A_PASSAGE)


def decide(field: Field, readings: Sequence[Reading], weights: Weights, options: Options) -> Decision:
    if weights.of_own_span is not None and field.is_plain:
        return _by_the_network(readings, weights.of_own_span, options.top_k)
    table = table_of(field, readings, options.max_answer_words)
    found = choices(table, weights.scorer, CHOICES_FOR_MANY if field.many else options.top_k)
    found = [replace(one, candidate=one.candidate.given_as or one.candidate) for one in found]
    confidences = [confidence_of(weights.confidence, one.features) for one in found]
    # A calibration must not make what the scorer put second surer than what it put first.
    confidences = [min(one, confidences[0]) for one in confidences]
    return Decision(readings=readings, choices=found, confidences=confidences, answers=bool(found))


def _by_the_network(readings: Sequence[Reading], weights: Mapping[str, float], count: int) -> Decision:
    reading = max(readings, key=lambda one: one.spans[0].margin if one.spans else -math.inf)
    spans, passages = reading.spans[:count], reading.query.passages
    own = features(reading) if spans else {}
    return Decision(
        readings=readings,
        choices=[Choice(candidate_in(passages[one.passage], one.start, one.end, {}), own) for one in spans],
        confidences=[confidence_of(weights, own) * math.exp(min(0.0, one.margin - spans[0].margin)) for one in spans],
        answers=reading.answers,
    )
