"""Public sets whose contexts are no paragraphs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from demur.augment.layouts import in_passage_form
from demur.data.example import Example
from demur.data.labelled.loading import inspect_labelled
from demur.documents.formats.plain import document_of

_LONGEST_ANSWER = 35


def examples_in(path: Path) -> list[Example]:
    return inspect_labelled(path).usable()


def tables(examples: Sequence[Example]) -> Iterator[Example]:
    """Two of three stay as typed, with bars between their cells. The third has its columns named in each row."""
    for number, example in enumerate(examples):
        placed = None if number % 3 else in_passage_form(replace(example, article=""), document_of(example.context))
        yield replace(placed or example, article=example.article)


def in_passages(examples: Sequence[Example]) -> Iterator[Example]:
    """A whole paper's first line is its title."""
    document = cache(document_of)
    for example in examples:
        titled = replace(example, article=example.context.strip().partition("\n")[0])
        if len(example.answers[0].text.split()) <= _LONGEST_ANSWER:
            yield from filter(None, [in_passage_form(titled, document(example.context))])
