"""The network's own spans."""

import re
from collections.abc import Iterator

from demur.answering import names
from demur.answering.candidate import Candidate, candidate_in
from demur.calibration.features import wording_features
from demur.inference.reading import Reading
from demur.text.sentences import sentences_around

_PARAGRAPH_END = re.compile(r"\n\s*\n")
_LONGEST_CODE = 60
_CODE = re.compile(r"(?<![\w/-])[A-Z]{1,8}(?:[/_-][A-Z]{1,8}){0,4}[/_-]\d[A-Z\d]*(?:[/_-][A-Z\d]+)*(?!\w)")


def phrases(reading: Reading, as_items: bool) -> Iterator[Candidate]:
    """`as_items`: a span that lists several things is a candidate for each."""
    best_of_passage = {span.passage: span for span in reversed(reading.spans)}
    for span in reading.spans:
        passage, question = reading.query.passages[span.passage], reading.query.question
        sentence = passage.text[slice(*sentences_around(passage.text, span.start, span.end))]
        traits = wording_features(question, reading.text_of(span), sentence, passage.text)
        traits |= {"span": 1.0, "best span of its passage": float(span is best_of_passage[span.passage])}
        low, high = passage.bounds(span.start, span.end)
        text, own = passage.text[low:high], (max(0, span.start - low), min(span.end, high) - low)
        for item in names.listed(text, *own) if as_items and own[0] < own[1] else [own]:
            start, end = whole_code(text, *item)
            one = candidate_in(passage, low + start, low + end, traits)
            one.traits = {**one.traits, **_looks(one.text, passage.text)}
            yield one


def whole_code(text: str, start: int, end: int) -> tuple[int, int]:
    """A part of a code such as PO-4471/B would name something else, so it grows to the whole."""
    near = _CODE.finditer(text, max(0, start - _LONGEST_CODE), end + _LONGEST_CODE)
    return next((code.span() for code in near if code.start() <= start and end <= code.end()), (start, end))


def _looks(phrase: str, around: str) -> dict[str, float]:
    return {
        "in capitals": float(phrase.isupper()),
        "a name": float(names.is_name(phrase)),
        "stands for a name": float(names.is_defined_term(phrase, around)),
        "with digits": float(any(map(str.isdigit, phrase))),
        "over a paragraph's end": float(bool(_PARAGRAPH_END.search(phrase))),
    }
