"""Lengths of time in a text, in ISO 8601."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from demur.values.amounts import numbers_in
from demur.values.found import IS_A_RANGE, DecimalMark, Found

_UNITS = {
    "year": "P{}Y",
    "month": "P{}M",
    "week": "P{}W",
    "day": "P{}D",
    "hour": "PT{}H",
    "minute": "PT{}M",
    "second": "PT{}S",
}
_OTHER_NAMES = {"yr": "year", "mo": "month", "wk": "week", "hr": "hour", "h": "hour", "min": "minute", "sec": "second"}
_MULTIPLES = {"fortnight": (2, "week"), "decade": (10, "year")}
_IN_SMALLER_UNITS = {"year": (12, "month"), "day": (24, "hour"), "hour": (60, "minute"), "minute": (60, "second")}
_PARTS = {"half": Decimal("0.5"), "quarter": Decimal("0.25")}
_FILLER = (
    r"(?:(?P<kind>business|working)[\s-]+|(?:calendar|additional|consecutive|successive|further|full|contract)[\s-]+)*"
)
_NAMES = "|".join([*_UNITS, *_OTHER_NAMES, *_MULTIPLES])
_UNIT = rf"{_FILLER}(?P<unit>{_NAMES})"
_END = r"s?(?!\p{L})(?:\s+and\s+(?:a\s+)?(?P<part>half|quarter)\b)?(?P<open>\s+or\s+(?:two|so)\b(?![\s-]+\w+s\b))?"
_AFTER_A_COUNT = regex.compile(
    rf"(?i)(?:(?:-\s*|\s+(?=\w+\s*(?:[.,;)]|$)))(?P<unit>year|month|week|hour)ly\b|\)?(?:\s+(?:of\s+)?an?\s)?[\s-]*{_UNIT}){_END}"
)
_ANY_UNIT = regex.compile(rf"(?i)(?!(?<=\p{{L}})h(?!\p{{L}}))(?:{_NAMES})(?:s|ly)?(?!\p{{L}})")
"""Reading numbers is slow, and most texts hold no unit."""
_JUST_ONE = regex.compile(
    rf"(?i)\b(?P<often>(?:twice|thrice|times)\s+)?(?:an?|(?P<other>every\s+other))\s+(?!second\s+\w|h\b){_UNIT}{_END}"
)
_EVERY = {
    r"(?:semi|half)[\s-]*(?:annual(?:ly)?|yearly)|twice[\s-](?:yearly|annually)": "P6M",
    r"(?:bi|tri|semi|half|twice|thrice|times)[\s-]*(?:annual(?:ly)?|(?:year|month|week|dai|hour)ly)": None,
    r"quarterly|quarter[\s-]+(?:yearly|annual(?:ly)?)": "P3M",
    r"year[\s-]+to[\s-]+year|annual(?:ly)?|yearly": "P1Y",
    r"month[\s-]+to[\s-]+month|monthly": "P1M",
    r"week[\s-]+to[\s-]+week|weekly": "P1W",
    r"biennial(?:ly)?": "P2Y",
    r"fortnightly": "P2W",
    r"daily": "P1D",
}
_ANY_OF_THOSE = regex.compile(rf"(?i)(?<![\w-])(?:{'|'.join(f'({words})' for words in _EVERY)})\b")
_SAYS_HOW_OFTEN = "It says how often, and gives no one length of time."
_TERMS_OF_PAYMENT = regex.compile(r"(?i)\bnet (\d{1,3})\b(?![.,]\d|\s*\p{Sc}|[\s-]*days?)")


def durations_in(text: str, mark: DecimalMark | None = None) -> Iterator[Found]:
    """Parts that follow each other, as in "two years and six months", are one duration."""
    found: list[Found] = []
    for one in sorted(_all_lengths(text, mark), key=lambda one: (one.start, -one.end)):
        last = found[-1] if found else None
        if last and one.start < last.end:
            continue
        is_next_to_it = last and text[last.end : one.start] in (" and ", " ", "", ", ", ", and ")
        if last and is_next_to_it and last.value and one.value and _is_longer_unit(last.value, one.value):
            rest = one.value.removeprefix("PT" if "T" in last.value else "P")
            one = found.pop()._replace(end=one.end, value=last.value + rest)
        found.append(one)
    return iter(found)


def _all_lengths(text: str, mark: DecimalMark | None) -> Iterator[Found]:
    # A letter before a digit would make it a name's, but 1h30min is two lengths.
    spaced = regex.sub(r"(?<=\d)h(?=\d)", " ", text)
    for count in numbers_in(spaced, mark) if _ANY_UNIT.search(text) else ():
        is_a_rate = regex.search(r"\p{Sc}|\.\d\d$|[A-Z]{3}\b", text[count.start : count.end])  # "$30 monthly"
        if (unit := _AFTER_A_COUNT.match(text, count.end)) and not is_a_rate:
            in_brackets = unit[0].startswith(")") and text[count.start - 1 : count.start] == "("
            yield _length_of(count._replace(start=count.start - in_brackets), unit)
    for unit in _JUST_ONE.finditer(text):
        count = Found(unit.start(), unit.end(), "2" if unit["other"] else "1")
        yield count._replace(value=None, note=_SAYS_HOW_OFTEN) if unit["often"] else _length_of(count, unit)
    for match in _ANY_OF_THOSE.finditer(text):
        value = list(_EVERY.values())[match.lastindex - 1]
        yield Found(match.start(), match.end(), value, None if value else _SAYS_HOW_OFTEN)
    for match in _TERMS_OF_PAYMENT.finditer(text):
        yield Found(match.start(), match.end(), _UNITS["day"].format(match[1]))


def _length_of(count: Found, rest: regex.Match[str]) -> Found:
    found = count._replace(end=rest.end(), value=None)
    if not count.value or rest["open"]:
        return found._replace(note=count.note or IS_A_RANGE)
    if (name := rest["unit"].lower()) == "h" and regex.match(r"\d+(?!\d*\s?min)", rest.string, pos=rest.end()):
        return found._replace(note="It may be a time of day.")
    times, unit = _MULTIPLES.get(name, (1, _OTHER_NAMES.get(name, name)))
    amount = (Decimal(count.value).copy_abs() + _PARTS.get((rest["part"] or "").lower(), 0)) * times
    parts, smaller = _IN_SMALLER_UNITS.get(unit, (1, unit))
    if 0 < amount < 1 and amount * parts % 1 == 0 and not rest["kind"]:
        amount, unit = Decimal(int(amount * parts)), smaller
    note = rest["kind"] and f"It counts {rest['kind'].lower()} {unit}s only."
    return found._replace(value=_UNITS[unit].format(f"{amount:f}"), note=note)


def _is_longer_unit(first: str, second: str) -> bool:
    order = [form.replace("{}", "") for form in _UNITS.values()]
    ranks = [order.index(("PT" if "T" in value else "P") + value[-1]) for value in (first, second)]
    return ranks[0] < ranks[1]
