"""EM, F1 and the measures of declining, from texts alone. An empty prediction means no answer."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from demur.labels.example import Example

WRONG_BELOW_F1 = 0.5
KINDS_WITH_LONG_ANSWERS = ("howto", "yesno", "list")
_LONGEST_THAT_HOLDS = 120

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")

Metrics = dict[str, float | None]


def normalise(text: str) -> str:
    """The form in which SQuAD compares answers."""
    return " ".join(_ARTICLE.sub(" ", text.lower().translate(_PUNCTUATION)).split())


_normalised_gold = lru_cache(maxsize=64)(normalise)


def token_f1(predicted: str, gold: str) -> float:
    """Both texts are normalised already."""
    if not predicted or not gold:
        return float(predicted == gold)
    ours, theirs = predicted.split(), gold.split()
    return 2 * (Counter(ours) & Counter(theirs)).total() / (len(ours) + len(theirs))


@dataclass(frozen=True, slots=True)
class Outcome:
    """How one prediction fared."""

    answerable: bool
    answered: bool
    exact: float
    f1: float
    holds: bool = False
    """Whether the question asks how, whether or for a list, and a quote of up to 120 words holds a gold answer."""

    @property
    def right(self) -> bool:
        return self.answered and self.answerable and (self.f1 >= WRONG_BELOW_F1 or self.holds)

    @property
    def wrong(self) -> bool:
        return self.answered and not self.right


def judge(example: Example, prediction: str | None) -> Outcome:
    predicted = normalise(prediction or "")
    golds = [text for text in map(_normalised_gold, example.gold_texts) if text] or [""]
    may_be_long = example.kind in KINDS_WITH_LONG_ANSWERS and len((prediction or "").split()) <= _LONGEST_THAT_HOLDS
    return Outcome(
        answerable=example.answerable,
        answered=bool(prediction and prediction.strip()),
        exact=float(predicted in golds),
        f1=max(token_f1(predicted, gold) for gold in golds),
        holds=may_be_long and any(gold and f" {gold} " in f" {predicted} " for gold in golds),
    )


def judge_all(examples: Sequence[Example], predictions: Sequence[str | None]) -> list[Outcome]:
    return [judge(example, prediction) for example, prediction in zip(examples, predictions, strict=True)]


def shares(outcome: Outcome) -> dict[str, tuple[float, bool]]:
    """What one outcome adds to each metric, and whether it counts there. Every metric is such a mean."""
    exact, f1 = 100 * outcome.exact, 100 * outcome.f1
    answerable, answered = outcome.answerable, outcome.answered
    return {
        "exact": (exact, True),
        "f1": (f1, True),
        "HasAns_exact": (exact, answerable),
        "HasAns_f1": (f1, answerable),
        "NoAns_exact": (exact, not answerable),
        "NoAns_f1": (f1, not answerable),
        "avna": (100.0 * (answered == answerable), True),
        "exact_tp": (exact, answerable and answered),
        "f1_tp": (f1, answerable and answered),
        "fpr": (float(answered), not answerable),
        "error_rate": (float(outcome.wrong), answered),
        "yield": (float(outcome.right), answerable),
    }


def best_thresholds(outcomes: Sequence[Outcome], no_answer_chances: Sequence[float]) -> Metrics:
    """The official script's `best_exact` and `best_f1`: the scores if answers above the best chance were withheld."""
    ranked, found = sorted(zip(no_answer_chances, outcomes, strict=True), key=lambda pair: pair[0]), Metrics()
    for name in ("exact", "f1"):
        gains = (getattr(one, name) if one.answerable else -one.answered for _, one in ranked)
        totals = list(accumulate(gains, initial=sum(not one.answerable for one in outcomes)))
        best = totals.index(max(totals))
        found[f"best_{name}"] = 100 * totals[best] / len(outcomes)
        found[f"best_{name}_thresh"] = ranked[best - 1][0] if best else 0.0
    return found


LABELS = {
    "exact": "EM",
    "f1": "F1",
    "HasAns_exact": "EM, answerable",
    "HasAns_f1": "F1, answerable",
    "NoAns_exact": "EM, unanswerable",
    "avna": "AvNA",
    "exact_tp": "EM(TP)",
    "f1_tp": "F1(TP)",
    "fpr": "FPR",
    "error_rate": "error rate",
    "yield": "yield",
}
FRACTIONS = ("fpr", "error_rate", "yield")
"""The other metrics are percentages."""
METRIC_NAMES = tuple(shares(Outcome(False, False, 0, 0)))


def shown(name: str, value: float | None) -> str:
    return "undefined" if value is None else f"{value:.{3 if name in FRACTIONS else 2}f}"


def summarise(outcomes: Sequence[Outcome]) -> Metrics:
    """Every metric, None where no question counts towards it."""
    rows = [shares(outcome) for outcome in outcomes]
    metrics: Metrics = {}
    for name in METRIC_NAMES:
        counted = [row[name][0] for row in rows if row[name][1]]
        metrics[name] = sum(counted) / len(counted) if counted else None
    answerable = sum(outcome.answerable for outcome in outcomes)
    return metrics | {"total": len(rows), "HasAns_total": answerable, "NoAns_total": len(rows) - answerable}
