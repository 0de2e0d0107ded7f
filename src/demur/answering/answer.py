"""What a reader gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any

from demur.answering.candidate import Candidate, Kind
from demur.retrieval.passage import Excerpt, Passage
from demur.text.sentences import sentences_around

_CLOSEST_REACH = 250
"""In characters, to each side. The closest place is a hint to a person, and so is wider than an answer's context."""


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
    kind: Kind | None = None
    """One of "phrase", "sentence", "list", "code" and "section"."""
    context: str | None = None
    """The sentences around a phrase, or its row of a table. A longer answer is its own context."""
    context_start: int | None = None
    """Where `context` begins, counted as `start` is."""
    source: str | None = None
    """The file, for an answer from `Documents`."""
    page: int | None = None
    """Counted from 1, in a PDF or a presentation."""
    section: str | None = None
    """The headings above the answer, outermost first, with " > " between them."""
    metadata: dict[str, Any] = field(default_factory=dict)
    """That of its `demur.Document`. A file has none."""
    closest: Place | None = None
    """Only after declining."""
    alternatives: list["Answer"] = field(default_factory=list)
    """The next best answers, when `top_k` is above 1. No error rate is promised for them."""

    def __bool__(self) -> bool:
        return self.text is not None


def quoted(candidate: Candidate, confidence: float) -> Answer:
    excerpt = candidate.excerpt
    start, end = candidate.start - excerpt.offset, candidate.end - excerpt.offset
    first, last = _around(excerpt, start, end) if candidate.kind == "phrase" else (start, end)
    return Answer(
        text=candidate.text,
        start=candidate.start,
        end=candidate.end,
        confidence=confidence,
        kind=candidate.kind,
        context=excerpt.text[first:last],
        context_start=excerpt.offset + first,
        source=candidate.passage.source,
        page=excerpt.page,
        section=excerpt.section,
        metadata=candidate.passage.metadata_copy(),
    )


def closest_to(candidate: Candidate) -> Place:
    if candidate.traits.get("in the place"):  # What stands under a heading is what a person wants to see.
        return opening_of(candidate.passage)
    excerpt = candidate.excerpt
    return _place(candidate.passage, excerpt, candidate.start - excerpt.offset, candidate.end - excerpt.offset)


def opening_of(passage: Passage) -> Place:
    return _place(passage, *passage.locate(passage.body, passage.body + 1))


def _place(passage: Passage, excerpt: Excerpt, start: int, end: int) -> Place:
    low, high = max(0, start - _CLOSEST_REACH), min(len(excerpt.text), end + _CLOSEST_REACH)
    context = excerpt.text[slice(*_around(excerpt, low, high))].strip()
    return Place(context=context, source=passage.source, page=excerpt.page, section=excerpt.section)


def _around(excerpt: Excerpt, start: int, end: int) -> tuple[int, int]:
    return (0, len(excerpt.text)) if excerpt.indivisible else sentences_around(excerpt.text, start, end)


def place_in_context(answer: Answer) -> int:
    """Where the quote starts in `answer.context`."""
    return (answer.start or 0) - (answer.context_start or 0)


def as_json(answer: Answer, alternatives: bool = True) -> dict[str, Any]:
    """`alternatives`: False for an answer that is itself one."""
    fields = {"answer": answer.text} | {
        name: getattr(answer, name) for name in ("start", "end", "confidence", "context", "source", "page")
    }
    others = {"alternatives": [as_json(one, False) for one in answer.alternatives]} if alternatives else {}
    closest = asdict(answer.closest) if answer.closest else None
    return (
        fields
        | others
        | {"section": answer.section, "closest": closest, "kind": answer.kind, "metadata": answer.metadata}
    )
