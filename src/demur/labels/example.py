"""A question on a text, with its gold answers as character offsets."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from demur.text.words import split_words


@dataclass(frozen=True, slots=True)
class Gold:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    id: str
    question: str
    context: str
    answers: tuple[Gold, ...] = ()
    """Those that were found in the context: `context[gold.start:gold.end] == gold.text`."""
    unplaced: tuple[str, ...] = ()
    """Gold texts without a place in the context. They can be scored against, but not trained on."""
    article: str = ""
    file: str = ""
    """The one document that the question is about, if it names one."""
    kind: str = ""
    """Of a question on documents: `howto`, `yesno` and `list` ask for more than one value."""

    @property
    def gold_texts(self) -> list[str]:
        return [*(gold.text for gold in self.answers), *self.unplaced]

    @property
    def answerable(self) -> bool:
        return bool(self.answers or self.unplaced)


def vocabulary(examples: Sequence[Example]) -> set[str]:
    """Every word, as typed and in lower case."""
    texts = {text for example in examples for text in (example.question, example.context)}
    words = {word for text in texts for word in split_words(text)}
    return words | {word.lower() for word in words}


def paragraph_groups(examples: Sequence[Example]) -> list[list[int]]:
    """Indices of the examples, grouped by context. A question without a context stands alone."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    for index, example in enumerate(examples):
        groups[example.context or index].append(index)
    return list(groups.values())


def article_groups(examples: Sequence[Example]) -> list[list[int]]:
    """Indices of the examples, grouped by article. A paragraph outside any article stands alone."""
    groups: dict[str | int, list[int]] = defaultdict(list)
    for paragraph in paragraph_groups(examples):
        groups[examples[paragraph[0]].article or paragraph[0]].extend(paragraph)
    return list(groups.values())


def split_by_paragraph(examples: Sequence[Example], count: int, seed: int) -> tuple[list[Example], list[Example]]:
    """Random whole paragraphs that hold about `count` examples, and the rest. Neither is empty if that can be."""
    groups = paragraph_groups(examples)
    random.Random(seed).shuffle(groups)
    chosen: set[int] = set()
    for group in groups[:-1]:
        chosen.update(group)
        if len(chosen) >= count:
            break
    return (
        [example for index, example in enumerate(examples) if index in chosen],
        [example for index, example in enumerate(examples) if index not in chosen],
    )
