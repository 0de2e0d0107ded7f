"""What a reader gives back."""

import math
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from demur.inference.decoding import Span
from demur.inference.reading import Reading
from demur.retrieval.passage import Excerpt
from demur.text.sentences import sentences_around

_CLOSEST_REACH = 250
"""In characters, to each side. The closest place is a hint to a person, and so is wider than an answer's context."""
_CLOSEST_AMONG, _CLOSEST_TRUST_IN_RETRIEVAL = 3, 15.0
"""Where a network finds no answer, its scores say less about the place than the retriever's do."""


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a reader that declined came closest. It is no answer."""

    context: str
    source: str | None = None
    page: int | None = None
    section: str | None = None


@dataclass(frozen=True, kw_only=True)
class Answer:
    """A quote from the text, with `text_of_page[start:end] == text`. If the reader declined, `text` is None."""

    text: str | None = None
    start: int | None = None
    end: int | None = None
    confidence: float
    """The chance that the answer is not wrong. After declining: that of the best answer that was held back."""
    context: str | None = None
    """The sentences around the answer, or its row of a table."""
    source: str | None = None
    """The file, for an answer from `Documents`."""
    page: int | None = None
    """Counted from 1, in a PDF or a presentation."""
    section: str | None = None
    """The headings above the answer, outermost first, with " > " between them."""
    closest: Place | None = None
    """Only after declining."""
    alternatives: list["Answer"] = field(default_factory=list)
    """The next best answers, when `top_k` is above 1. No error rate is promised for them."""
    context_start: int | None = None
    """Where `context` begins, counted as `start` is."""

    def __bool__(self) -> bool:
        return self.text is not None


def answer_from(reading: Reading, confidence: float, given: bool, top_k: int) -> Answer:
    ranked = [] if given else [Answer(confidence=confidence, closest=_closest(reading))]
    best, *others = ranked + [quoted(reading, span, confidence) for span in reading.spans[: top_k - len(ranked)]]
    return replace(best, alternatives=sorted(others, key=lambda answer: -answer.confidence))


def quoted(reading: Reading, span: Span, confidence: float) -> Answer:
    """`confidence` is that of the reading's best span."""
    passage = reading.query.passages[span.passage]
    excerpt, start, end = passage.locate(span.start, span.end)
    first, last = _around(excerpt, start, end)
    return Answer(
        text=excerpt.text[start:end],
        start=excerpt.offset + start,
        end=excerpt.offset + end,
        confidence=confidence * math.exp(min(0.0, span.margin - reading.spans[0].margin)),
        context=excerpt.text[first:last],
        source=passage.source,
        page=excerpt.page,
        section=excerpt.section,
        context_start=excerpt.offset + first,
    )


def _around(excerpt: Excerpt, start: int, end: int) -> tuple[int, int]:
    return (0, len(excerpt.text)) if excerpt.indivisible else sentences_around(excerpt.text, start, end)


def _closest(reading: Reading) -> Place | None:
    if not reading.spans:
        return None
    passages = reading.query.passages
    best = max(
        reading.spans[:_CLOSEST_AMONG],
        key=lambda span: span.margin + _CLOSEST_TRUST_IN_RETRIEVAL * passages[span.passage].relevance,
    )
    passage = passages[best.passage]
    # A heading says where to look, and what stands under it is what a person wants to see.
    span = (passage.body, passage.body + 1) if best.start < passage.body else (best.start, best.end)
    excerpt, start, end = passage.locate(*span)
    low, high = max(0, start - _CLOSEST_REACH), min(len(excerpt.text), end + _CLOSEST_REACH)
    first, last = _around(excerpt, low, high)
    context = excerpt.text[first:last].strip()
    return Place(context=context, source=passage.source, page=excerpt.page, section=excerpt.section)


def place_in_context(answer: Answer) -> int:
    """Where the quote starts in `answer.context`."""
    return (answer.start or 0) - (answer.context_start or 0)


def as_json(answer: Answer, alternatives: bool = True) -> dict[str, Any]:
    """`alternatives`: False for an answer that is itself one."""
    fields = {"answer": answer.text} | {
        name: getattr(answer, name) for name in ("start", "end", "confidence", "context", "source", "page")
    }
    others = {"alternatives": [as_json(one, False) for one in answer.alternatives]} if alternatives else {}
    return fields | others | {"section": answer.section, "closest": asdict(answer.closest) if answer.closest else None}
