"""Changing a context while its gold answers move with their text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from demur.labels.example import Example, Gold
from demur.text.sentences import sentence_spans

Span = tuple[int, int]

cached_sentences = lru_cache(maxsize=32_768)(sentence_spans)


@dataclass(frozen=True, slots=True)
class Splice:
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Sequence[Splice]) -> str:
    """The splices are in order and do not overlap."""
    parts, done = [], 0
    for splice in splices:
        parts += [text[done : splice.start], splice.text]
        done = splice.end
    return "".join(parts) + text[done:]


def rewrite(example: Example, splices: Sequence[Splice]) -> Example:
    """No splice may straddle the edge of an answer. One inside an answer changes that answer's text."""
    context = spliced(example.context, splices)

    def moved(offset: int) -> int:
        return offset + sum(
            len(splice.text) - (splice.end - splice.start) for splice in splices if splice.end <= offset
        )

    answers = tuple(Gold(context[moved(gold.start) : moved(gold.end)], moved(gold.start)) for gold in example.answers)
    return replace(example, context=context, answers=answers)


def whole_sentences(example: Example) -> list[Span]:
    """The context's sentences; those that one answer runs across count as one."""
    spans: list[Span] = []
    for start, end in cached_sentences(example.context):
        if spans and any(gold.start < start and gold.end > spans[-1][1] for gold in example.answers):
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans
