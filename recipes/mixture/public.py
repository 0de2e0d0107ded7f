"""Public sets whose contexts are no paragraphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path

from demur.augment.layouts import in_passage_form
from demur.documents.formats.plain import document_of
from demur.labels.example import Example, Gold
from demur.labels.labelled.loading import inspect_labelled

_LONGEST_ANSWER = 35
_MOST_WORDS_BETWEEN_PARTS = 8


def examples_in(path: Path) -> list[Example]:
    return inspect_labelled(path).usable()


def tables(examples: Sequence[Example]) -> Iterator[Example]:
    """Two of three stay as typed, with bars between their cells. The third has its columns named in each row."""
    for number, example in enumerate(examples):
        placed = None if number % 3 else in_passage_form(replace(example, article=""), document_of(example.context))
        yield replace(placed or example, article=example.article)


def with_parts_joined(examples: Sequence[Example]) -> Iterator[Example]:
    """Where the answers are parts of one answer, it becomes the stretch that holds them, unless they lie apart."""
    for example in examples:
        parts, text = sorted(example.answers, key=lambda gold: gold.start), example.context
        if all(len(text[a.end : b.start].split()) <= _MOST_WORDS_BETWEEN_PARTS for a, b in pairwise(parts)):
            joined = (Gold(text[parts[0].start : max(one.end for one in parts)], parts[0].start),) if parts else ()
            yield replace(example, answers=joined)


def in_passages(examples: Sequence[Example]) -> Iterator[Example]:
    """A whole paper's first line is its title."""
    document = cache(document_of)
    for example in examples:
        titled = replace(example, article=example.context.strip().partition("\n")[0])
        if len(example.answers[0].text.split()) <= _LONGEST_ANSWER:
            yield from filter(None, [in_passage_form(titled, document(example.context))])
