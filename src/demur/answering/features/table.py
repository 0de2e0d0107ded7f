"""All the features of a request's candidates, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from demur.answering.candidate import Candidate
from demur.answering.candidates import candidates_of, forms_in
from demur.answering.features.layout import Layout
from demur.answering.features.network import Column, network_features
from demur.answering.features.place import passage_features, section_features, word_features
from demur.answering.fields import Field
from demur.answering.wording import Wording
from demur.inference.reading import Reading


@dataclass(frozen=True)
class Table:
    candidates: list[Candidate]
    columns: dict[str, Column]
    """One entry for each candidate. A column that is left out is all zeros."""

    def rows(self, indices: NDArray[np.intp]) -> "Table":
        columns = {name: column[indices] for name, column in self.columns.items()}
        return Table([self.candidates[index] for index in indices], columns)


def table_of(field: Field, readings: Sequence[Reading], max_words: int | None) -> Table:
    parts = [part for reading in readings if (part := _table_of_one(field, reading, max_words))]
    names = dict.fromkeys(name for part in parts for name in part.columns)
    return Table(
        [one for part in parts for one in part.candidates],
        {
            name: np.concatenate([part.columns.get(name, np.zeros(len(part.candidates))) for part in parts])
            for name in names
        },
    )


def _table_of_one(field: Field, reading: Reading, max_words: int | None) -> Table | None:
    query, wording, forms = reading.query, Wording(reading.query), forms_in(reading)
    if not (candidates := candidates_of(reading, forms, field, wording, max_words)):
        return None
    layouts = {passage: Layout(own, wording) for passage, own in forms.items()}
    of_passage = {id(one): passage_features(query, one, wording) for one in query.passages[: reading.passages]}
    of_section = cache(lambda source, section: section_features(source, section, wording))
    asks = {f"asks {name}": 1.0 for name in wording.asks} | {"many": float(field.many), "bias": 1.0}
    columns = network_features(reading, candidates)
    columns |= {name: np.full(len(candidates), value) for name, value in asks.items()}
    for number, (one, words) in enumerate(zip(candidates, word_features(candidates, wording), strict=True)):
        for row in (
            one.traits,
            words,
            layouts[id(one.passage)].features(one),
            of_passage[id(one.passage)],
            of_section(one.passage.source, one.excerpt.section),
        ):
            for name, value in row.items():
                if value:
                    if name not in columns:
                        columns[name] = np.zeros(len(candidates))
                    columns[name][number] = value
    return Table(candidates, columns)
