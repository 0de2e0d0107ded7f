"""One reader's or one file's predictions on the labelled questions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from demur.labels.example import Example
from demur.labels.predictions import Prediction
from demur.metrics import Metrics, Outcome, best_thresholds, judge, summarise
from demur.readers.reader import Reader


@dataclass(frozen=True)
class System:
    name: str
    examples: Sequence[Example]
    predictions: Mapping[str, Prediction]
    reader: Reader | None = None

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return [judge(example, self.predictions[example.id].text) for example in self.examples]

    @cached_property
    def metrics(self) -> Metrics:
        return summarise(self.outcomes)

    @property
    def best_scores(self) -> Metrics:
        """None without confidences, as there is then no threshold to move."""
        found = best_thresholds(self.outcomes, [self.predictions[one.id].no_answer_chance for one in self.examples])
        return found if self.has_confidences else dict.fromkeys(found)

    @cached_property
    def answers(self) -> list[tuple[Example, Prediction, Outcome]]:
        """Those given, the most confident first."""
        rows = zip(self.examples, self.outcomes, strict=True)
        given = [(example, self.predictions[example.id], outcome) for example, outcome in rows if outcome.answered]
        return sorted(given, key=lambda row: -(row[1].confidence or 0))

    def share_answered_at(self, rate: float) -> float | None:
        """Of all the questions, at the most lenient threshold that holds the rate. None without confidences."""
        answered = wrong = most = 0
        for _, tied in groupby(self.answers, key=lambda row: row[1].confidence):
            outcomes = [outcome for _, _, outcome in tied]
            answered, wrong = answered + len(outcomes), wrong + sum(one.wrong for one in outcomes)
            most = answered if wrong <= rate * answered else most
        return most / len(self.examples) if self.has_confidences else None

    @property
    def has_confidences(self) -> bool:
        return all(prediction.confidence is not None for _, prediction, _ in self.answers)
