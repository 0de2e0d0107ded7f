"""What the calibrator knows about a reading's best answer.

Calibrated readers store a weight for each name, so a feature's meaning must never change. Give a new one a new name.
"""

import math
from functools import lru_cache

from demur.metrics import normalise
from demur.reading.readings import Reading
from demur.text.sentences import sentences_around
from demur.text.words import NEGATIONS, STOP_WORDS, split_words

SPANS_NEEDED = 3
"""Enough to find the next different answer."""

_STEM = 5
_FAR = 20.0


@lru_cache(maxsize=32)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in split_words(text.lower()))


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _squashed(value: float) -> float:
    return math.asinh(min(max(value, -_FAR), _FAR) / 2)


def features(reading: Reading) -> dict[str, float]:
    """Each is scaled to vary by about 1, since one penalty holds them all back."""
    best, *others = reading.spans
    passage, text = reading.query.passages[best.passage], reading.text_of(best)
    said = normalise(text)
    rival = next((span.margin for span in others if normalise(reading.text_of(span)) != said), -math.inf)

    asked = split_words(reading.query.question)
    content = [word for word in asked if word[0].isalnum() and word.lower() not in STOP_WORDS]
    names = [word for word in content if (word[0].isupper() and word != asked[0]) or word[0].isdigit()]
    sentence = _stems(passage.text[slice(*sentences_around(passage.text, best.start, best.end))])
    whole, answer, question = _stems(passage.text), _stems(text), _stems(reading.query.question)

    def missing(words: list[str], stems: frozenset[str]) -> int:
        return sum(word.lower()[:_STEM] not in stems for word in words)

    negated = not NEGATIONS.isdisjoint(word.lower() for word in asked)
    return {
        "bias": 1.0,
        "agreeing": _logit(best.agreeing) / 2,
        "probability": _logit(math.exp(best.log_probability)) / 2,
        "margin": _squashed(best.margin),
        "margin_above_zero": min(max(best.margin, 0.0), _FAR) / 5,
        "weaker_edge": _squashed(best.weaker_edge),
        "lead": _squashed(best.margin - rival),
        "entropy": math.log(best.entropy + 0.02),
        "answer_length": math.log(len(text.split()) or 1),
        "answer_is_number": float(text[0].isdigit()),
        "question_length": 2 * math.log((len(asked) or 1) / 10),
        "passage_length": math.log(min(len(passage.text), 4000) / 800),
        "share_missing_from_sentence": 3 * missing(content, sentence) / (len(content) or 1),
        "share_missing_from_passage": 3 * missing(content, whole) / (len(content) or 1),
        "one_missing_from_passage": float(missing(content, whole) > 0),
        "name_missing_from_sentence": float(missing(names, sentence) > 0),
        "name_missing_from_passage": float(missing(names, whole) > 0),
        "answer_in_question": 2 * len(answer & question) / (len(answer) or 1),
        "negation_unmatched": float(negated and sentence.isdisjoint(word[:_STEM] for word in NEGATIONS)),
        "windows": math.log(reading.windows),
        "irrelevance": 4 * (1 - passage.relevance),
        "disagreement": 4 * (1 - reading.agreement),
    }
