"""Fields of single documents: contracts and receipts."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks import contracts
from benchmarks.receipts import is_exact
from demur.answering.fields import Field
from demur.answering.request import requests_on_document
from demur.answering.schema import fields_from
from demur.documents.extraction import extract
from demur.labels.example import Example
from demur.metrics import normalise, token_f1
from recipes.scorer.trials import Trial, merit_of

_WORTH_OF_A_NEAR_MISS = 0.3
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
            yield Trial(example=example, request=request, merit=partial(merit_of_a_field, example, field))


def merit_of_a_field(example: Example, field: Field, quote: str) -> float:
    """A value is right with or without its currency. In a table, only the exact words are much use."""
    if field.type == "text":
        return 1.0 if is_exact(quote, example.gold_texts) else _WORTH_OF_A_NEAR_MISS * merit_of(example, quote)
    said, *golds = (re.sub(r"\D", "", text) for text in (quote, *example.gold_texts))
    return float(said in golds)
