"""What is known about the network's own best span on a short text.

Calibrated readers store a weight for each name, so a feature's meaning must never change. Give a new one a new name.
"""

import math
from collections.abc import Set
from functools import lru_cache

from demur.inference.reading import Reading
from demur.metrics import normalise
from demur.text.sentences import sentences_around
from demur.text.words import NEGATIONS, STOP_WORDS, split_words

_STEM = 5
_LARGEST_MARGIN = 20.0
_LARGEST_LEAD = 8.0


def _stem(word: str) -> str:
    return word.lower()[:_STEM]


@lru_cache(maxsize=32)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, split_words(text)))


def _logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _clipped(value: float, largest: float) -> float:
    return min(max(value, 0.0), largest)


def features(reading: Reading) -> dict[str, float]:
    """Each is scaled to vary by about 1, since one penalty holds them back."""
    best, *others = reading.spans
    passage, text = reading.query.passages[best.passage], reading.text_of(best)
    said = normalise(text)
    rival = next((span.margin for span in others if normalise(reading.text_of(span)) != said), -math.inf)
    sentence = passage.text[slice(*sentences_around(passage.text, best.start, best.end))]
    return {
        "bias": 1.0,
        "agreeing": _logit(best.agreeing) / 2,
        "probability": _logit(math.exp(best.log_probability)) / 2,
        "margin": _clipped(best.margin, _LARGEST_MARGIN) / 2.5,
        "shortfall": math.asinh(_clipped(-best.margin, _LARGEST_MARGIN) / 2),
        "weaker_edge": _clipped(best.weaker_edge, _LARGEST_MARGIN / 2) / 1.25,
        "lead": _clipped(best.margin - rival, _LARGEST_LEAD) / 3,
        "entropy": math.log(best.entropy + 0.02),
        "answer_length": math.log(len(text.split()) or 1),
        "windows": math.log(reading.windows),
        "disagreement": 4 * (1 - reading.agreement),
        "answer_in_place": float(best.start < passage.body),
    } | wording_features(reading.query.question, text, sentence, passage.text)


def wording_features(question: str, answer: str, sentence: str, passage: str) -> dict[str, float]:
    """How the question's words stand to the text. Readers are surest of a false answer when just one word is off."""
    asked, said = ([word for word in split_words(text) if word[0].isalnum()] for text in (question, sentence))
    content = [word for word in asked if word.lower() not in STOP_WORDS]
    names = [word for word in content if (word[0].isupper() and word != asked[0]) or word[0].isdigit()]
    in_sentence, in_passage, in_answer = set(map(_stem, said)), _stems(passage), _stems(answer)

    def missing(words: list[str], stems: Set[str]) -> int:
        return sum(_stem(word) not in stems for word in words)

    frames = {(_stem(before), _stem(after)) for before, after in zip(said, said[2:], strict=False)}
    swapped = any(
        word in content and _stem(word) not in in_sentence and (_stem(before), _stem(after)) in frames
        for before, word, after in zip(asked, asked[1:], asked[2:], strict=False)
    )
    negated, sentence_negated = (not NEGATIONS.isdisjoint(map(str.lower, words)) for words in (asked, said))
    not_in_sentence, not_in_passage = missing(content, in_sentence), missing(content, in_passage)
    return {
        "words_in_sentence": math.log1p(len(content) - not_in_sentence),
        "words_only_elsewhere": math.log1p(max(0, not_in_sentence - not_in_passage)),
        "share_missing_from_sentence": 3 * not_in_sentence / (len(content) or 1),
        "share_missing_from_passage": 3 * not_in_passage / (len(content) or 1),
        "name_missing_from_sentence": float(missing(names, in_sentence) > 0),
        "name_missing_from_passage": float(missing(names, in_passage) > 0),
        "word_swapped": float(swapped),
        "negation_unmatched": float(negated and not sentence_negated),
        "answer_in_question": 2 * len(in_answer & _stems(question)) / (len(in_answer) or 1),
    }
