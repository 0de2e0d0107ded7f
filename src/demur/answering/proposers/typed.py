"""The values of a field's type."""

import re
from collections.abc import Iterator

from demur.answering.candidate import Candidate, candidate_in
from demur.answering.fields import Field
from demur.retrieval.passage import Passage

_SCALE_OF_A_TABLE = re.compile(
    r"(?i)\bin (?:thousands|millions|billions|lakhs|crores)\b(?! of (?!dollars|euros|pounds|[A-Z]{3}\b))"
    r"|[$\u20ac\u00a3] ?['\u2019]?000s?\b|\((?:[$\u20ac\u00a3]|USD|EUR|GBP) ?(?:k|m|mn|bn|millions?|billions?)\)"
)


def typed_values(passage: Passage, field: Field) -> Iterator[Candidate]:
    from demur.values.finding import values_in  # Its patterns take 50 ms to compile.

    places = [(piece.start, piece.end) for piece in passage.pieces] or [(0, len(passage.text))]
    values = [
        (low, found)
        for low, high in places
        for found in values_in(passage.text[low:high], field.type, field.date_order, field.decimal_mark)
        if found.start < found.end
    ]
    heading = _SCALE_OF_A_TABLE.search(passage.text) if field.type in ("money", "number") else None
    for low, found in values:
        if heading and not re.search(r"[a-z%]$", passage.text[low + found.start : low + found.end]):
            found = found._replace(value=None, note=f'Its scale stands elsewhere: "{heading[0]}".')
        traits = {
            "value": 1.0,
            "the only value": float(len({one.value for _, one in values}) == 1),
            "no normal form": float(not found.value),
            "with a currency": float(bool(found.currency)),
        }
        yield candidate_in(passage, low + found.start, low + found.end, traits, found)
