"""Fields of single documents: contracts, receipts, and generated forms and tables."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path
from random import Random
from typing import Any

from benchmarks import contracts
from demur.answering.fields import Field, fields_from
from demur.answering.request import requests_on_document
from demur.augment.generated.sets import GENERATORS
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.labels.example import Example
from demur.metrics import normalise, token_f1
from demur.values.finding import values_in
from demur.values.found import Type
from recipes.scorer.trials import Trial, merit_of

_WORDS_OF_A_TYPE: dict[Type, str] = {"date": r"\b(?:date|when)\b", "money": r"\b(?:total|amount|price|tax|cost|fee)\b"}
_LEAST_MERIT = 0.1


def _golds(folder: Path) -> Iterator[tuple[dict[str, Any], Path]]:
    for gold in map(json.loads, (folder / "gold.jsonl").read_text("utf-8").splitlines()):
        yield gold, folder / "documents" / gold["file"]


def _fields_of(path: Path, fields: list[Field]) -> Iterator[tuple[Field, Any]]:
    return zip(fields, requests_on_document(fields, extract(path.read_bytes(), path.name), path.name), strict=True)


def _example(path: Path, field: Field, answers: list[str]) -> Example:
    name, question = f"{path.name}:{field.name}", field.wordings[0]
    return Example(id=name, question=question, context="", unplaced=tuple(answers), article=path.name)


def on_contracts(folder: Path) -> Iterator[Trial]:
    for gold, path in _golds(folder):
        for field, request in _fields_of(path, fields_from(contracts.FIELDS)):
            merit = partial(_merit_in_a_contract, gold, field.name)
            yield Trial(example=_example(path, field, gold[field.name]), request=request, merit=merit)


def _merit_in_a_contract(gold: dict[str, Any], field: str, quote: str) -> float:
    if field == "parties":
        return float(any(contracts.is_party(quote, party) for party in contracts.parties_in(gold)))
    if not contracts.is_right(quote, gold[field]):
        return 0.0
    # Any scrap of a labelled clause counts as right. Its value is what a table should hold.
    value = normalise(gold["values"][field] or "")
    return max(_LEAST_MERIT, token_f1(normalise(quote), value) ** 2, float(f" {value} " in f" {normalise(quote)} ") / 2)


def on_receipts(folder: Path) -> Iterator[Trial]:
    for gold, path in _golds(folder):
        for field, request in _fields_of(path, fields_from(folder / "fields.toml")):
            answers = gold[field.name] if isinstance(gold[field.name], list) else [gold[field.name]]
            example = _example(path, field, list(filter(None, answers)))
            yield Trial(example=example, request=request, merit=partial(_merit_of_a_field, example, field))


def _merit_of_a_field(example: Example, field: Field, quote: str) -> float:
    """A value is right with or without its currency."""
    if field.type == "text":
        return merit_of(example, quote)
    said, *golds = (re.sub(r"\D", "", text) for text in (quote, *example.gold_texts))
    return float(said in golds)


def on_generated(name: str, size: int) -> Iterator[Trial]:
    """As files. Only the examples that keep their lines can be taken apart as a file is."""
    random = Random(f"trials of {name}")
    laid_out = (one for one in (GENERATORS[name](random) for _ in count()) if "\n" in one.context)
    for example in islice(laid_out, size):
        field = Field(name=name, wordings=(example.question,), type=_type_for(example, random))
        [request] = requests_on_document([field], document_of(example.context), None)
        yield Trial(example=example, request=request, merit=partial(_merit_of_a_field, example, field))


def _type_for(example: Example, random: Random) -> Type:
    for kind, words in _WORDS_OF_A_TYPE.items():
        fits = all(values_in(text, kind) for text in example.gold_texts)
        if fits and re.search(words, example.question.lower()) and random.random() < 0.7:
            return kind
    return "text"
