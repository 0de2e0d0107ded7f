"""Dates in a text, and their ISO form."""

from collections.abc import Iterable, Iterator
from datetime import date

import regex

from demur.values.found import IS_A_RANGE, DateOrder, Found

_FURTHEST_YEAR_AHEAD = 20
"""A year of two digits that would lie further ahead is of the last century."""
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_DAYS = {word: day for day, word in enumerate(_ORDINALS, 1)} | {"twenty": 20, "thirty": 30, "thirtieth": 30}
_MONTH = (
    r"(?P<month>\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|(?-i:May|MAY)|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b)\.?"
)
_SPELT_DAY = rf"(?P<day>\b(?:(?:twenty|thirty)[\s-]+)?(?:{'|'.join(_ORDINALS)}|thirtieth)\b)"
_DAY = r"(?P<day>(?<!\d)\d{1,2}(?!\d))(?:\s?(?:s\s?t|n\s?d|r\s?d|t\s?h)\b|\.)?"
"""Text from a PDF often has a space before or inside a raised ending."""
_YEAR = r"[\s,]*(?:(?:of\s+)?(?P<year>(?:1[6-9]|2[01])\d\d)|['\u2019](?P<year>\d\d))(?!\d)"
_SHORT_YEAR = r"(?<=\b\p{L}{3})[ ](?P<year>\d\d)(?=[^\S\n]*(?:$|\n|[,;)|]|\.(?!\d))|\s+\d\d?:\d\d)"
"""As in "05 Mar 24", where no word follows that the digits could count."""
_UNTIL = r"(?P<range>\s?[-\u2013\u2014]\s?|\s+(?:to|through|until|and|or|&)\s+)"
_WRITTEN = regex.compile(
    rf"""(?ix)
      {_DAY} [-/] {_MONTH} [-/] (?P<year>\d{{4}}|\d\d) (?!\d)
    | (?P<year>\b(?:19|20)\d\d) [-/\s] {_MONTH} [-/\s] {_DAY} (?!{_YEAR})
    | (?:(?<![\w/.:-]) {_DAY} (?!\s-\s) {_UNTIL})? (?:the\s+(?=\S+\s+day\s+of))? (?:{_DAY}|{_SPELT_DAY})
      (?:(?<=[a-z]),)? \s* (?:day\s+)? (?:of\s+)? {_MONTH} (?:{_YEAR}|{_SHORT_YEAR}|(?!\s*\d))
    | {_MONTH} \s* (?:the\s+)? (?:{_DAY}|{_SPELT_DAY}) (?:{_UNTIL} {_DAY} (?={_YEAR}))? (?:{_YEAR})?
    | (?:{_MONTH} {_UNTIL})? {_MONTH} {_YEAR}"""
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
    yield from filter(None, map(_written, _WRITTEN.finditer(text)))
    for match in _IN_DIGITS.finditer(text):
        if len(match[1]) == 4:
            readings = {"ymd": _in_iso(match[1], int(match[3]), int(match[4]))}
        elif len(match[4]) > 1:
            first, second = int(match[1]), int(match[3])
            readings = {"dmy": _in_iso(match[4], second, first), "mdy": _in_iso(match[4], first, second)}
        else:
            continue
        if len(values := set(readings.values()) - {None}) > 1 and not order:
            either = " or ".join(sorted(map(str, values)))
            remedy = 'Say whether the day or the month comes first (date_order: "dmy" or "mdy").'
            yield Found(match.start(), match.end(), None, f"The date is ambiguous: {either}. {remedy}")
        elif values:
            yield Found(match.start(), match.end(), readings.get(order or "") or values.pop())


def _written(match: regex.Match[str]) -> Found | None:
    start, end = match.start(), match.end() - (not match["year"] and match[0].endswith("."))
    if match["range"]:
        return Found(start, end, None, IS_A_RANGE)
    if not match["year"]:
        return Found(start, end, None, "The date has no year.")
    day, month = (match["day"] or "1").lower(), _MONTHS.index(match["month"][:3].lower()) + 1
    value = _in_iso(match["year"], month, int(day) if day.isdigit() else _spelt_day(day))
    return Found(start, end, value if match["day"] else value[:7]) if value else None


def _spelt_day(words: str) -> int:
    return sum(_DAYS[word] for word in regex.split(r"[\s-]+", words))


def _in_iso(year: str, month: int, day: int) -> str | None:
    whole = int(year) + 2000 * (len(year) == 2)
    whole -= 100 * (len(year) == 2 and whole > date.today().year + _FURTHEST_YEAR_AHEAD)
    try:
        return date(whole, month, day).isoformat()
    except ValueError:
        return None
