"""Distract: the same question, asked of a text that looks right and does not answer it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

import numpy as np

from demur.augment.edits import holds_gold
from demur.augment.layouts import title_of_article
from demur.labels.example import Example
from demur.retrieval.cutting import LONGEST
from demur.retrieval.passage import Passage
from demur.retrieval.retrievers import Retriever, retriever_class
from demur.text.spelling import is_english

_LOOKED_AT = 12
_BEST = 3
_SHARE_OF_OTHER_TITLES = 0.3
_NAME = re.compile(r"\b[A-Z][A-Za-z0-9]{2,}\b")


class Distractor:
    """Searches one data set's contexts, as retrieval searches a user's documents."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._contexts = list({one.context: one for one in examples if len(one.context) <= 2 * LONGEST}.values())

    @cached_property
    def _retriever(self) -> Retriever:
        kind = retriever_class()
        return kind([kind.entry([Passage(text=one.context)], title_of_article(one.article)) for one in self._contexts])

    def distract(self, example: Example, random: Random) -> Example | None:
        if not self._contexts:
            return None
        renamed = self._under_another_title(example, random) if random.random() < _SHARE_OF_OTHER_TITLES else None
        return renamed or self._retrieved(example, random)

    def _retrieved(self, example: Example, random: Random) -> Example | None:
        """An unanswerable question is left alone: nothing shows which other text might answer it."""
        if not example.answerable:
            return None
        scores = self._retriever.rank(example.question).scores
        ranked = [self._contexts[row] for row in np.argsort(-scores, kind="stable")[:_LOOKED_AT] if scores[row]]
        others = [one for one in ranked if not holds_gold(one.context, example)]
        if not others:
            return None
        other = random.choice(others[:_BEST])
        return replace(example, context=other.context, article=other.article, answers=())

    def _under_another_title(self, example: Example, random: Random) -> Example | None:
        """The question names what the title names. With that name changed in the text, the text is about another."""
        asked = {word.lower() for word in re.findall(r"\w+", example.question)}
        names = [name for name in _names(example) if name.lower() in asked]
        other = random.choice(self._contexts)
        fresh = [name for name in _names(other) if name.lower() not in f"{example.question} {example.context}".lower()]
        if not (example.answerable and names and fresh):
            return None
        pattern = re.compile("|".join(map(re.escape, names)), re.IGNORECASE)
        context, changes = pattern.subn(fresh[0], example.context)
        article = pattern.sub(fresh[0], example.article)
        return replace(example, context=context, article=article, answers=()) if changes else None


def _names(example: Example) -> list[str]:
    """The words of its title that can only be names."""
    return [word for word in _NAME.findall(title_of_article(example.article)) if not is_english(word.lower())]
