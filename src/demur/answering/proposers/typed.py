"""The values of a field's type."""

from collections.abc import Iterator

from demur.answering.candidate import Candidate, candidate_in
from demur.answering.fields import Field
from demur.retrieval.passage import Passage
from demur.values.finding import values_in


def typed_values(passage: Passage, field: Field) -> Iterator[Candidate]:
    places = [(piece.start, piece.end) for piece in passage.pieces] or [(0, len(passage.text))]
    values = [
        (low, found)
        for low, high in places
        for found in values_in(passage.text[low:high], field.type, field.date_order)
        if found.start < found.end
    ]
    for low, found in values:
        traits = {
            "value": 1.0,
            "the only value": float(len({one.value for _, one in values}) == 1),
            "no normal form": float(not found.value),
            "with a currency": float(bool(found.currency)),
        }
        yield candidate_in(passage, low + found.start, low + found.end, traits, found)
