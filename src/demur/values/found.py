"""A value that stands in a text."""

from typing import Literal, NamedTuple

Type = Literal["text", "date", "number", "money", "duration"]
DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]

IS_A_RANGE = "It is a range, and so has no one value."


class Found(NamedTuple):
    start: int
    end: int
    value: str | None
    """Its normal form. None if it has none, and then `note` says why."""
    note: str | None = None
    currency: str | None = None


class Unclear(ValueError):
    """A quote has no one value. The message is the note that says why."""
