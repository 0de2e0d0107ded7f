"""The values of a field's type, its choices where the text names them, and the matches of its pattern."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal

from demur.answering.candidate import Candidate, candidate_in
from demur.answering.field_values import values_for
from demur.answering.fields import Field
from demur.retrieval.passage import Passage

_SCALE_OF_A_TABLE = re.compile(
    r"(?i)\bin (?:thousands|millions|billions|lakhs|crores)\b(?! of (?!dollars|euros|pounds|[A-Z]{3}\b))"
    r"|[$\u20ac\u00a3] ?['\u2019]?000s?\b|\((?:[$\u20ac\u00a3]|USD|EUR|GBP) ?(?:k|m|mn|bn|millions?|billions?)\)"
)
_CENTS = re.compile(r"\d[.,]\d\d(?![\d%])")


def typed_values(passage: Passage, field: Field) -> Iterator[Candidate]:
    places = [(piece.start, piece.end) for piece in passage.pieces] or [(0, len(passage.text))]
    values = [
        (low, found, passage.text[low + found.start : low + found.end])
        for low, high in places
        for found in values_for(field, passage.text[low:high])
        if found.start < found.end
    ]
    is_amount, counts = field.type in ("money", "number"), Counter(found.value for _, found, _ in values)
    heading = _SCALE_OF_A_TABLE.search(passage.text) if is_amount else None
    sums = {found.value for _, found, text in values if is_amount and (found.currency or _CENTS.search(text))}
    ranks = {value: rank for rank, value in enumerate(sorted(filter(None, sums), key=Decimal, reverse=True), 1)}
    for low, found, text in values:
        if heading and not re.search(r"[a-z%]$", text):
            found = found._replace(value=None, note=f'Its scale stands elsewhere: "{heading[0]}".')
        traits = {
            "value": 1.0,
            "the only value": float(len(counts) == 1),
            "no normal form": float(not found.value),
            "with a currency": float(bool(found.currency)),
            "repeated value": math.log(counts[found.value]) if found.value else 0.0,
            "named by the field": float(field.type == "text"),
        }
        if field.type == "money":
            rank = ranks.get(found.value or "")
            traits |= {"no sum": float(not rank), "among the largest sums": 1 / rank if rank else 0.0}
            traits["zero"] = float(not Decimal(found.value or 1))
        yield candidate_in(passage, low + found.start, low + found.end, traits, found)
