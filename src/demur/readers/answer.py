"""What a reader gives back."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

from demur.inference.decoding import Span
from demur.inference.reading import Reading
from demur.text.sentences import sentences_around


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A quote from the text, with `text_of_page[start:end] == text`. If the reader declined, `text` is None."""

    text: str | None = None
    start: int | None = None
    end: int | None = None
    confidence: float
    """The chance that the answer is not wrong. After declining: that of the best answer that was held back."""
    context: str | None = None
    """The sentences around the answer."""
    source: str | None = None
    """The file, for an answer from `Documents`."""
    page: int | None = None
    """Counted from 1, in a PDF."""
    alternatives: list["Answer"] = field(default_factory=list)
    """The next best answers, when `top_k` is above 1. No error rate is promised for them."""
    _place_in_context: int = field(default=0, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.text is not None


def answer_from(reading: Reading, confidence: float, given: bool, top_k: int) -> Answer:
    def quoted(span: Span) -> Answer:
        passage = reading.query.passages[span.passage]
        first, last = sentences_around(passage.text, span.start, span.end)
        return Answer(
            text=reading.text_of(span),
            start=passage.offset + span.start,
            end=passage.offset + span.end,
            confidence=confidence * math.exp(min(0.0, span.margin - reading.spans[0].margin)),
            context=passage.text[first:last],
            source=passage.source,
            page=passage.page,
            _place_in_context=span.start - first,
        )

    ranked = [] if given else [Answer(confidence=confidence)]
    best, *others = ranked + [quoted(span) for span in reading.spans[: top_k - len(ranked)]]
    return replace(best, alternatives=sorted(others, key=lambda answer: -answer.confidence))


def place_in_context(answer: Answer) -> int:
    """Where the quote starts in `answer.context`."""
    return answer._place_in_context


def as_json(answer: Answer, alternatives: bool = True) -> dict[str, Any]:
    fields = {"answer": answer.text} | {
        name: getattr(answer, name) for name in ("start", "end", "confidence", "context", "source", "page")
    }
    return fields | {"alternatives": [as_json(one, False) for one in answer.alternatives]} if alternatives else fields
