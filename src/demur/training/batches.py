"""Which examples each step trains on, and their windows. A step depends on the seed and its number alone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, count
from random import Random
from typing import Any, NamedTuple

from demur.augment.chances import Chances
from demur.augment.edits import Editor
from demur.augment.everyday import EverydayEditor
from demur.augment.neighbours import Neighbours
from demur.augment.replacement import mix_words, replace_words
from demur.inference.tokens import SubwordTokenizer, Tokenizer
from demur.inference.windows import Window
from demur.labels.example import Example
from demur.text.words import match_case, split_words
from demur.training.mixture import Share, Teaching, drawn, generator_of
from demur.training.recipes import Recipe

_BATCHES_SORTED_TOGETHER = 100
_WINDOWS_PER_QUESTION = 3
"""Of a long context, a step takes windows that hold the answer and random others, up to this many."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Mixed:
    unlabelled: Window
    window: Window
    share: float
    """Lambda: how much of `window` comes from the labelled one."""
    squared: bool
    """Whether it is scored by squared distance rather than cross entropy."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Labelled:
    window: Window
    label: tuple[int, int]
    clean: Example | None
    """The example that a teacher with another tokenizer reads for this window. None if its offsets would not fit."""
    teach: Teaching = "all"
    answerable: bool = True
    mixed: Mixed | None = None


@dataclass(frozen=True, slots=True)
class Batch:
    questions: int
    windows: list[Labelled]


class Planned(NamedTuple):
    step: int
    indices: list[int]


def label_windows(example: Example, windows: Sequence[Window]) -> list[tuple[int, int]]:
    gold = example.answers[0] if example.answers else None
    return [window.label(gold.start, gold.end) if gold else (0, 0) for window in windows]


class Batches:
    def __init__(
        self,
        examples: Sequence[Example],
        tokenizer: Tokenizer,
        recipe: Recipe,
        neighbours: Neighbours | None,
        shares: Sequence[Share] = (),
    ) -> None:
        self._examples, self._tokenizer, self._recipe, self._neighbours = examples, tokenizer, recipe, neighbours
        self._editor = Editor(examples, neighbours) if recipe.edits and neighbours else None
        self._tokenize = lru_cache(maxsize=256)(tokenizer.tokenize)
        # Marks count too. Sorted by their spaces, the batches would need a sixth more room, all of it padding.
        self._length = cache(lambda context: len(split_words(context)))
        self._word_of, self._stand_ins = cache(tokenizer.word_of), cache(self._find_stand_ins)
        self._is_mixture, self._shares = bool(shares), shares or [Share(name="", size=len(examples))]
        self._firsts = [0, *accumulate(share.size for share in self._shares)]
        self._everyday = cache(lambda number: EverydayEditor(examples[self._firsts[number] : self._firsts[number + 1]]))

    def plan(self, epoch: int) -> list[list[int]]:
        """Every example once, or a mixture's draw, in batches of like length, in random order."""
        random, size = Random(f"{self._recipe.seed} epoch {epoch}"), self._recipe.batch
        total = len(self._examples)
        order = drawn(self._shares, random) if self._is_mixture else random.sample(range(total), total)
        if self._is_mixture and isinstance(self._tokenizer, SubwordTokenizer):
            # An encoder wastes nothing on padding on a CPU, and learns better from batches that mix the sets.
            return [order[first : first + size] for first in range(0, len(order), size)]
        pool = size * _BATCHES_SORTED_TOGETHER
        batches = []
        for first in range(0, len(order), pool):
            alike = sorted(order[first : first + pool], key=lambda index: self._length(self._examples[index].context))
            batches += [alike[start : start + size] for start in range(0, len(alike), size)]
        random.shuffle(batches)
        return batches

    def planned_from(self, step: int) -> Iterator[Planned]:
        """Endless."""
        per_epoch = len(self.plan(0))
        for epoch in count(step // per_epoch):
            numbered = enumerate(self.plan(epoch), epoch * per_epoch)
            yield from (Planned(number, indices) for number, indices in numbered if number >= step)

    def prepare(self, planned: Planned) -> Batch:
        random, indices = Random(f"{self._recipe.seed} step {planned.step}"), planned.indices
        windows = [labelled for index in indices for labelled in self._windows(index, random)]
        if self._recipe.mixing != "off":
            random.shuffle(windows)
            self._look_up_neighbours(windows)
            by_cross_entropy = round(self._recipe.mix.split * len(windows))
            windows = [
                replace(labelled, mixed=self._mix(labelled.window, index >= by_cross_entropy, random))
                for index, labelled in enumerate(windows)
            ]
        return Batch(len(indices), windows)

    def _windows(self, index: int, random: Random) -> list[Labelled]:
        share = self._shares[number := bisect_right(self._firsts, index) - 1]
        clean = generator_of(share.generate)(random) if share.generate else self._examples[index]
        example = (self._editor and self._editor.apply(Editor.draw(random), clean, random)) or clean
        same_offsets = example is clean
        if (chances := share.edits or self._recipe.everyday) != Chances():
            example = self._everyday(number).edited(example, chances, random)
            # On a retyped question or a shouted text, the teacher's reading of the clean one still holds.
            same_offsets = same_offsets and example.context.lower() == clean.context.lower()
        taught = same_offsets and (share.teach == "all" or (share.teach == "spans" and clean.answerable))
        windows = list(
            self._tokenizer.windows(self._tokenizer.units(example.question), self._tokenize(example.context))
        )
        labelled = [
            Labelled(
                window=window,
                label=label,
                clean=clean if taught else None,
                teach=share.teach,
                answerable=example.answerable,
            )
            for window, label in zip(windows, label_windows(example, windows), strict=True)
        ]
        labelled.sort(key=lambda one: (one.label == (0, 0), random.random()))
        return labelled[:_WINDOWS_PER_QUESTION]

    def _look_up_neighbours(self, windows: Sequence[Labelled]) -> None:
        """Of all the batch's words in one search, which is many times faster than one for each."""
        units = {unit for one in windows for unit in (*one.window.question, *one.window.context)}
        if self._neighbours:
            self._neighbours.look_up(filter(None, map(self._word_of, units)))

    def _mix(self, window: Window, squared: bool, random: Random) -> Mixed:
        alpha = self._recipe.mix.alpha
        chance, share = random.random(), random.betavariate(alpha, alpha)
        question = replace_words(window.question, chance, self._stand_ins, random)
        context = replace_words(window.context, chance, self._stand_ins, random)
        mixed = replace(
            window,
            question=mix_words(window.question, question, share, random),
            context=mix_words(window.context, context, share, random),
        )
        unlabelled = replace(window, question=question, context=context)
        return Mixed(unlabelled=unlabelled, window=mixed, share=share, squared=squared)

    def _find_stand_ins(self, unit: Any) -> list[Any]:
        word = self._word_of(unit)
        if not word or not self._neighbours:
            return []
        units = (self._tokenizer.unit_of(match_case(other, word)) for other in self._neighbours.of(word))
        return [other for other in units if other is not None]
