"""One row of `extract`, as a person sees and corrects it in a table."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from demur.answering.candidate import KINDS_WITH_LINES
from demur.answering.field_values import values_for
from demur.answering.fields import Field
from demur.errors import DemurError
from demur.labels.judged.judgements import NO_ANSWER, as_correction, unquoted
from demur.values.found import DateOrder, DecimalMark, Found, Type

Row = Mapping[str, Any]

_DOUBTFUL_BELOW = 0.7
"""An answer with less confidence is marked for a person to check."""
_UNITS = (
    {"Y": "year", "M": "month", "W": "week", "D": "day"},
    {"H": "hour", "M": "minute", "S": "second"},
)


def words_in(row: Row) -> str:
    """Its correction, or else its answer."""
    if correction := row.get("correction"):
        return "" if correction == NO_ANSWER else unquoted(correction)
    return row["answer"] or ""


def is_doubtful(row: Row) -> bool:
    is_unsure = row["answer"] and "correct" not in row and (row["confidence"] < _DOUBTFUL_BELOW or row["note"])
    return bool(words_in(row)) and bool(is_unsure or row["value"] is None)


def shown(row: Row, kind: Type = "text", with_currency: bool = False) -> str:
    """The value, or the quote where there is none. With its `kind`, a duration is in words."""
    if not (words := words_in(row)) or (row["kind"] in KINDS_WITH_LINES and not row.get("correction")):
        return words
    if not row["value"]:
        return " ".join(words.split())
    if kind == "duration":
        return _in_words(row["value"])
    if not (currency := with_currency and row["currency"]):
        return str(row["value"])
    return f"{row['value']} {currency}" if currency[-1].isalpha() else f"{currency}{row['value']}"


def _in_words(duration: str) -> str:
    parts = (
        (count, units[letter])
        for half, units in zip(duration.partition("T")[::2], _UNITS, strict=True)
        for count, letter in re.findall(r"([\d.]+)([A-Z])", half)
    )
    return " ".join(f"{count} {unit}{'s' * (count != '1')}" for count, unit in parts)


def corrected_row(row: Row, field: Field, words: str) -> dict[str, Any]:
    """`words` are empty if the document does not have the field. The answer stays, as in any judged file."""
    found = Found(0, 0, (words := " ".join(words.split())) or None)
    if words and not field.takes_any_text:
        if len(values := values_for(field, words)) != 1 or not values[0].value:
            wanted = f"one of: {', '.join(field.choices)}" if field.choices else f"a match of {field.pattern}"
            cause = values[0].note if len(values) == 1 else ""
            raise DemurError(
                f"{cause} {field.name} takes {wanted if field.type == 'text' else f'one {field.type} value'}.".strip()
            )
        [found] = values
    quote = " ".join((row["answer"] or "").split())
    is_same = words == quote or (bool(words) and found.value in _readings(field, quote))
    verdict = {"correct": "yes" if is_same else "no", "correction": None if is_same else as_correction(words)}
    return {**row, **verdict, "value": found.value, "currency": found.currency, "note": None}


def _readings(field: Field, quote: str) -> set[str | None]:
    """Whoever types one of a quote's possible values only settles it, and leaves the quote right."""
    ways = (
        field.in_document(order, mark) for order, mark in zip(get_args(DateOrder), get_args(DecimalMark), strict=True)
    )
    return set() if field.takes_any_text else {one.value for way in ways for one in values_for(way, quote)[:1]}
