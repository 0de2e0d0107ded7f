"""The four edits. Each returns None where it cannot apply without harm to the label."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from demur.augment.neighbours import Neighbours
from demur.augment.rewriting import Splice, cached_sentences, rewrite, spliced, whole_sentences
from demur.labels.example import Example, Gold
from demur.metrics import normalise
from demur.text.words import STOP_WORDS, match_case, split_words, word_spans

EDITS = ("join", "swap", "remove", "rename")
_SENTENCE_ENDS = ".!?\u3002\uff01\uff1f\u1362\u0964"
_TRIES = 8
_SHORTEST_STEM = 4


def join(example: Example, random: Random) -> Example | None:
    context = example.context
    splices = []
    for (_, end), (start, next_end) in pairwise(whole_sentences(example)):
        splice = Splice(end - 1, start, ", and ")
        opening = split_words(context[start:next_end])[0]
        in_answer = any(gold.start < end <= gold.end for gold in example.answers)
        if context[end - 1] != "." or in_answer or _ends_in_abbreviation(context[:end]):
            continue
        starts_answer = any(gold.start <= start < gold.end for gold in example.answers)
        is_common = opening.lower() in STOP_WORDS - {"i", "may", "will"} or f" {opening.lower()} " in context
        if opening.istitle() and is_common and not starts_answer:
            splice = Splice(end - 1, start + 1, ", and " + context[start].lower())
        if opening.lower() not in ("and", "but"):
            splices.append(splice)
    return rewrite(example, [random.choice(splices)]) if splices else None


def _ends_in_abbreviation(text: str) -> bool:
    """In "the U.S." the last stop belongs to the word as well as to the sentence."""
    return text[-3:-2] in (".", " ", "") and not text[-2:-1].isdigit()


def swap(example: Example, random: Random) -> Example | None:
    context = example.context
    # Without its closing mark and a space, a sentence would run into the one that came to follow it.
    closed = [
        (start, end)
        for start, end in whole_sentences(example)
        if context[start:end].rstrip("\"')]\u201d\u2019").endswith(tuple(_SENTENCE_ENDS))
        and not (context[end - 1].isascii() and context[end : end + 1].strip())
    ]
    if len(closed) < 2:
        return None
    (a, b), (c, d) = sorted(random.sample(closed, 2))
    if context[a:b] == context[c:d]:
        return None

    def moved(start: int) -> int:
        if a <= start < b:
            return start + d - b
        if b <= start < c:
            return start + (d - c) - (b - a)
        return start - (c - a) if c <= start < d else start

    return replace(
        example,
        context=spliced(context, [Splice(a, b, context[c:d]), Splice(c, d, context[a:b])]),
        answers=tuple(Gold(gold.text, moved(gold.start)) for gold in example.answers),
    )


def remove(example: Example, random: Random, paragraphs: Sequence[str]) -> Example | None:
    context = example.context
    sentences = whole_sentences(example)
    holding = [
        (start, end)
        for start, end in sentences
        if any(start < gold.end and gold.start < end for gold in example.answers)
    ]
    if not holding or len(holding) == len(sentences):
        return None
    replacing = random.random() < 0.5
    splices = []
    for start, end in holding:
        stranger = _sentence_from_elsewhere(example, random, paragraphs) if replacing else None
        space = len(context) - end - len(context[end:].lstrip())
        splices.append(Splice(start, end, stranger) if stranger else Splice(start, end + space, ""))
    shortened = spliced(context, splices).strip()
    return None if holds_gold(shortened, example) else replace(example, context=shortened, answers=())


def holds_gold(text: str, example: Example) -> bool:
    lowered, normalised = text.lower(), f" {normalise(text)} "
    return any(
        gold.text.lower() in lowered or any(f" {part} " in normalised for part in _giveaways(gold, example.question))
        for gold in example.answers
    )


def _giveaways(gold: Gold, question: str) -> list[str]:
    """What would still answer the question: the answer, two thirds of it, or a name's last word."""
    words = normalise(gold.text).split()
    size = math.ceil(len(words) * 2 / 3)
    runs = [words[first : first + size] for first in range(len(words) - size + 1)]
    runs += [[word for word in words if word not in STOP_WORDS]] + [words[-1:]] * gold.text.istitle()
    told = STOP_WORDS.union(normalise(question).split())
    return [" ".join(run) for run in [words, *(run for run in runs if not told.issuperset(run))]]


def _sentence_from_elsewhere(example: Example, random: Random, paragraphs: Sequence[str]) -> str | None:
    for paragraph in random.choices(paragraphs, k=_TRIES) if paragraphs else ():
        if paragraph != example.context and (spans := cached_sentences(paragraph)):
            start, end = random.choice(spans)
            if not holds_gold(paragraph[start:end], example):
                return paragraph[start:end]
    return None


def rename(example: Example, random: Random, neighbours: Neighbours) -> Example | None:
    in_question, in_context = _places(example.question), _places(example.context)
    edges = [edge for gold in example.answers for edge in (gold.start, gold.end)]
    shared = [word for word in in_question if word in in_context and word not in STOP_WORDS and len(word) > 1]
    random.shuffle(shared)
    for word in shared:
        if any(start < edge < end for start, end in in_context[word] for edge in edges):
            continue
        # "British" may be what ties a question on "Britain" to its answer.
        stem = word[: max(_SHORTEST_STEM, len(word) - 3)]
        if any(other != word and other.startswith(stem) and len(other) <= len(word) + 3 for other in in_context):
            continue
        if fresh := [other for other in neighbours.of(word) if other not in in_context and other not in in_question]:
            new = random.choice(fresh)
            question = spliced(example.question, _renaming(example.question, in_question[word], new))
            return replace(rewrite(example, _renaming(example.context, in_context[word], new)), question=question)
    return None


def _places(text: str) -> dict[str, list[tuple[int, int]]]:
    places: dict[str, list[tuple[int, int]]] = {}
    for start, end in word_spans(text):
        places.setdefault(text[start:end].lower(), []).append((start, end))
    return places


def _renaming(text: str, places: list[tuple[int, int]], new: str) -> list[Splice]:
    return [Splice(start, end, match_case(new, text[start:end])) for start, end in places]


class Editor:
    """Draws an edit for an example of one data set, whose other paragraphs supply Remove's sentences."""

    def __init__(self, examples: Sequence[Example], neighbours: Neighbours) -> None:
        self._paragraphs = list(dict.fromkeys(example.context for example in examples))
        self._neighbours = neighbours

    @staticmethod
    def draw(random: Random) -> str | None:
        return random.choice((*EDITS, None))

    def apply(self, edit: str | None, example: Example, random: Random) -> Example | None:
        if example.unplaced:
            return None
        match edit:
            case "join":
                return join(example, random)
            case "swap":
                return swap(example, random)
            case "remove":
                return remove(example, random, self._paragraphs)
            case "rename":
                return rename(example, random, self._neighbours)
        return None
