"""The passages that best fit a question, without an answer."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from demur.answering.answer import opening_of
from demur.answering.deciding import SPANS_FOR_A_PASSAGE
from demur.answering.features.table import table_of
from demur.answering.options import Options, require_text
from demur.answering.request import request_with
from demur.answering.scorer import odds_of
from demur.readers.parts import Parts
from demur.retrieval.collection import Collection
from demur.retrieval.index import PASSAGES_READ
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query


@dataclass(frozen=True, kw_only=True)
class Hit:
    context: str
    """The passage, in the document's own words. A table's cells stand behind the names of their columns."""
    source: str | None
    page: int | None
    section: str | None
    score: float
    """From 0 to 1: the share of the reader's belief that the answer stands here. It is no promise."""
    metadata: dict[str, Any]


def hits(parts: Parts, question: object, collection: Collection, top_k: int) -> list[Hit]:
    """The reader orders the passages that `ask` would read. Any others follow, in the order of retrieval."""
    Options(top_k=top_k)
    asked = require_text(question, "question", "Give a question in words.")
    query = collection.search(asked, max(top_k, PASSAGES_READ))
    if not any(passage.coverage for passage in query.passages):
        return []
    beliefs = _beliefs(parts, query)
    ranked = sorted(zip(query.passages, beliefs, strict=True), key=lambda pair: -pair[1])
    return [_hit(passage, belief) for passage, belief in ranked[:top_k]]


def _beliefs(parts: Parts, query: Query) -> list[float]:
    first = replace(query, passages=query.passages[:PASSAGES_READ])
    readings = list(parts.finder.read([(first, SPANS_FOR_A_PASSAGE)], parts.manifest.max_answer_words))
    table = table_of(request_with(first).field, readings, None)
    odds = odds_of(table, parts.weights_for("documents").scorer.belief)
    homes = [[one.passage is passage for one in table.candidates] for passage in query.passages]
    return [float(odds[own].sum() / (1 + odds.sum())) for own in map(np.flatnonzero, homes)]


def own_words(passage: Passage) -> str:
    """The passage as it stands in its document, without the place that a reader is shown with it."""
    texts = [
        one.excerpt.text[one.own[0] - one.excerpt.offset : one.own[1] - one.excerpt.offset]
        for one in passage.vicinities
    ]
    return "\n\n".join(texts) or opening_of(passage).context


def _hit(passage: Passage, score: float) -> Hit:
    place = opening_of(passage)
    blocks = (
        block
        for one in passage.vicinities
        for block in one.blocks.values()
        if block.start < one.own[1] and block.end > one.own[0]
    )
    has_columns = any(cell.columns for block in blocks for cell in block.cells)
    context = passage.text[passage.body :].strip() if has_columns else own_words(passage)
    return Hit(
        context=context,
        source=place.source,
        page=place.page,
        section=place.section,
        score=score,
        metadata=passage.metadata_copy(),
    )
