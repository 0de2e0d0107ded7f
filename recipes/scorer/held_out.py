"""Trials from the parts of the mixture that no network was trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from demur.answering.fields import Field
from demur.answering.names import listed
from demur.answering.request import request_on, requests_on_document, requests_on_text
from demur.augment.chances import Chances
from demur.augment.everyday import EverydayEditor
from demur.digests import digest
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.labels.example import Example, split_by_paragraph
from demur.metrics import normalise
from demur.training.mixture import read_mixture
from demur.training.recipes import RECIPES
from demur.values.finding import values_in
from demur.values.found import Type
from recipes.mixture.labelled import HERE
from recipes.scorer.trials import Trial, trial_of

SQUAD = "squad"

_AS_PEOPLE_ASK = Chances(retype=0.2, distract=0.2)
_MOST_OF_A_SET = {"queries": 400, "stories": 100, "clauses": 100} | dict.fromkeys(
    ("chats", "generated", "forms", "cells", "sentences"), 0
)
_TYPES: tuple[Type, ...] = ("date", "duration", "number")


def held_out_of(mixture: Path) -> dict[str, list[Example]]:
    sets: dict[str, list[Example]] = {}
    for example in read_mixture(mixture, RECIPES["base"].held_out).dev:
        sets.setdefault(example.id.partition("/")[0], []).append(example)
    sizes = {name: _MOST_OF_A_SET.get(name, len(own)) for name, own in sets.items()}
    return {name: sample_of(own, sizes[name]) for name, own in sets.items() if sizes[name]}


def sample_of(examples: list[Example], count: int) -> list[Example]:
    return examples if count >= len(examples) else split_by_paragraph(examples, count, 0)[0]


def on_paragraphs(examples: Sequence[Example], edited: bool) -> Iterator[Trial]:
    """`edited`: some questions are retyped, and some put to the wrong passage."""
    editor, random = EverydayEditor(examples), Random(0)
    for one in (editor.edited(one, _AS_PEOPLE_ASK, random) if edited else one for one in examples):
        if (request := request_on(one.question, one.context)).regime == "paragraphs":
            yield trial_of(one, request)


def with_types(examples: Sequence[Example]) -> Iterator[Trial]:
    """Those whose answer is a value, as fields of that type. The next unanswerable one is asked with it too."""
    last: Type | None = None
    for one in examples:
        gold = one.gold_texts[0] if one.answerable else ""
        fitting = (kind for kind in _TYPES for at in values_in(gold, kind) if _is_all(gold, at.start, at.end))
        if kind := next(fitting, None) if gold else last:
            [request] = requests_on_text([Field(name="value", wordings=(one.question,), type=kind)], one.context)
            yield trial_of(one, request)
        last = kind if gold else None


def with_many(examples: Sequence[Example], size: int) -> Iterator[Trial]:
    """As fields with `many`. Up to half have a gold answer that lists things, and the others one thing or none."""
    shuffled = Random(0).sample(examples, len(examples))
    for lists in (True, False):
        for one in [one for one in shuffled if (len(_items_of(one)) > 1) == lists][: size // 2]:
            field, items = Field(name="", wordings=(one.question,), many=True), _items_of(one)
            [request] = requests_on_document([field], document_of(one.context), None)
            yield trial_of(replace(one, answers=(), unplaced=(*one.gold_texts, *items), kind=""), request)


def _items_of(example: Example) -> list[str]:
    return [gold[start:end] for gold in example.gold_texts[:1] for start, end in listed(gold, 0, len(gold))]


def _is_all(text: str, start: int, end: int) -> bool:
    return normalise(text[start:end]) == normalise(text)


def file_of(example: Example) -> Path:
    """Of a question on an invented document."""
    name = example.id.partition("/")[2].rpartition("-")[0]
    return next(path for path in (HERE / "documents").glob(f"{name}.*") if path.suffix != ".tsv")


def in_invented_documents(examples: Sequence[Example]) -> Iterator[Trial]:
    """Each of its own whole file. Their unanswerable questions are answered nowhere in it."""
    for one in examples:
        path = file_of(one)
        field, document = Field(name="", wordings=(one.question,)), extract(path.read_bytes(), path.name)
        # Their answers are short, so a question for more than a value is also answered by a quote that holds one.
        kind = "list" if one.answerable and len(one.gold_texts[0].split()) > 5 else ""
        yield trial_of(replace(one, kind=kind), requests_on_document([field], document, path.name)[0])


def certifies(example: Example) -> bool:
    """Half of the articles take no part in the fit. A paragraph stands in where there is no article."""
    return bool(digest(example.article or example.context)[0] % 2)
