"""Dates in a text, and their ISO form."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import regex
from dateutil import parser
from number_parser import parse_ordinal

from demur.values.found import DateOrder, Found

_MONTH = (
    r"(?P<month>\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b)\.?"
)
_SPELT_DAY = (
    r"(?P<day>\b(?:(?:twenty|thirty)[\s-])?"
    r"(?:first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|twentie|thirtie)th)\b)"
)
_DAY = r"(?P<day>(?<!\d)\d{1,2}(?!\d))(?:\s?(?:s\s?t|n\s?d|r\s?d|t\s?h)\b|\.)?"
"""Text from a PDF often has a space before or inside a raised ending."""
_YEAR = r"[\s,]*(?:(?:of\s+)?(?P<year>(?:1[6-9]|2[01])\d\d)|['\u2019](?P<year>\d\d))(?!\d)"
_WRITTEN = regex.compile(
    rf"""(?ix)
      {_DAY} [-/] {_MONTH} [-/] (?P<year>\d{{4}}|\d\d) (?!\d)
    | (?:the\s+(?=\S+\s+day\s+of))? (?:{_DAY}|{_SPELT_DAY}) \s* (?:day\s+)? (?:of\s+)? {_MONTH} (?:{_YEAR}|(?!\s*\d))
    | {_MONTH} \s* (?:the\s+)? {_DAY} (?:{_YEAR})?
    | {_MONTH} {_YEAR}"""
)
_IN_DIGITS = regex.compile(r"(?<![\w./-])(\d{4}|\d\d?)(?P<mark>[./-])(\d\d?)(?P=mark)(\d{4}|\d\d?)(?![\d/-]|\.\d)")


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """A date such as 25/3/2024 shows it, unless another date says the opposite."""
    orders: set[DateOrder] = set()
    for match in (match for text in texts for match in _IN_DIGITS.finditer(text)):
        low, high = sorted((int(match[1]), int(match[3])))
        if 0 < low <= 12 < high <= 31 and len(match[4]) > (2 if match["mark"] == "." else 1):
            orders.add("dmy" if int(match[1]) == high else "mdy")
    return orders.pop() if len(orders) == 1 else None


def dates_in(text: str, order: DateOrder | None = None) -> Iterator[Found]:
    for match in _WRITTEN.finditer(text):
        end = match.end() - (not match["year"] and match[0].endswith("."))
        day = match["day"] and (
            match["day"] if match["day"].isdigit() else parse_ordinal(match["day"].replace("-", " "))
        )
        if not match["year"]:
            yield Found(match.start(), end, None, "The date has no year.")
        elif value := _parsed(f"{day or 1} {match['month']} {match['year']}", day_first=True):
            yield Found(match.start(), end, value if day else value[:7])
    for match in _IN_DIGITS.finditer(text):
        if len(match[1]) == 4:
            readings = {"mdy": _parsed(match[0], day_first=False)}
        elif len(match[4]) > 1:
            readings = {name: _parsed(match[0], day_first=name == "dmy") for name in ("dmy", "mdy")}
        else:
            continue
        if len(values := set(readings.values()) - {None}) > 1 and not order:
            either = " or ".join(sorted(map(str, values)))
            remedy = 'Say whether the day or the month comes first (date_order: "dmy" or "mdy").'
            yield Found(match.start(), match.end(), None, f"The date is ambiguous: {either}. {remedy}")
        elif values:
            yield Found(match.start(), match.end(), readings.get(order or "") or values.pop())


def _parsed(text: str, day_first: bool) -> str | None:
    try:
        return parser.parse(text, dayfirst=day_first, default=datetime(2000, 1, 1)).date().isoformat()
    except (ValueError, OverflowError):
        return None
