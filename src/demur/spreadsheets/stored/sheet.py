"""A sheet as a workbook's format gives it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, time, timedelta

from demur.spreadsheets.number_formats import Moment, shown

Area = tuple[int, int, int, int]
"""Its top row, left column, bottom row and right column, all from 0 and all inside it."""

_OF_THE_REGION = {"mm-dd-yy": "m/d/yyyy", "m/d/yy": "m/d/yyyy", "m/d/yy h:mm": "m/d/yyyy h:mm"}
"""Excel shows these as the computer's region has it. This is how it does in the United States."""


@dataclass(kw_only=True)
class StoredSheet:
    """What follows `rows` is complete only once those have been read."""

    title: str
    hidden: bool
    rows: Iterable[list[str]] = ()
    merged: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: bool = False


def text_of_cell(value: str | float | Moment | None, number_format: str, exact: bool) -> str:
    """`exact`: numbers keep all their digits, however the sheet shows them."""
    if value is None or isinstance(value, str):
        return "" if number_format == ";;;" and not exact else value or ""
    if isinstance(value, bool):
        return str(value).upper()
    if number_format in ("General", "@") or (exact and not isinstance(value, date | time | timedelta)):
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return shown(value, _OF_THE_REGION.get(number_format, number_format))
