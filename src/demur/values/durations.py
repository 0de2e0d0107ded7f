"""Lengths of time in a text, in ISO 8601."""

from collections.abc import Iterator
from decimal import Decimal

import regex

from demur.values.amounts import DIGITS, SPELT, amount_of, as_found
from demur.values.found import Found

_UNITS = {
    "year": "P{}Y",
    "month": "P{}M",
    "week": "P{}W",
    "day": "P{}D",
    "hour": "PT{}H",
    "minute": "PT{}M",
    "second": "PT{}S",
}
_OTHER_NAMES = {"yr": "year", "mo": "month", "wk": "week", "hr": "hour", "min": "minute", "fortnight": "week"}
_HALF = r"(?:\s+and\s+(?:a|one)[\s-]half|\s?\u00bd|[\s-]1/2)"
_COUNT = (
    rf"(?:(?P<words>{SPELT})(?:\s*[(\[](?P<digits>\d+)[)\]])?"
    rf"|\(?(?<!/)(?P<digits>{DIGITS})\)?(?:\s*\((?P<words>{SPELT})\))?"
    r"|(?P<only_half>\b(?:a\s+|one[\s-])?half(?:\s+an?)?|\u00bd|\b1/2)|\ban?(?=\s))"
)
_FILLER = (
    r"(?:(?P<kind>business|working)[\s-]+|(?:calendar|additional|consecutive|successive|further|full|contract)[\s-]+)*"
)
_LENGTH = regex.compile(
    rf"(?i){_COUNT}(?P<half>{_HALF})?[\s-]*{_FILLER}(?P<unit>{'|'.join([*_UNITS, *_OTHER_NAMES])})s?\b"
    r"(?P<half>\s+and\s+a\s+half\b)?"
)
_EVERY = regex.compile(
    r"(?i)\b(?:(?P<unit>year|month|week)[\s-]+to[\s-]+(?P=unit)|(?<![\w-])(?P<unit>annual|year|month)ly\b"
    r"|(?<![\w-])(?P<unit>annual)\b)"
)
_TERMS_OF_PAYMENT = regex.compile(r"(?i)\bnet (\d{1,3})\b(?![.,]\d|\s*\p{Sc}|[\s-]*days?)")


def durations_in(text: str) -> Iterator[Found]:
    """Parts that follow each other, as in "two years and six months", are one duration."""
    found: list[Found] = []
    for one in (_length_of(text, match) for match in _LENGTH.finditer(text)):
        last = found[-1] if found else None
        is_next_to_it = last and text[last.end : one.start] in (" and ", " ", ", ", ", and ")
        if last and is_next_to_it and last.value and one.value and _is_longer_unit(last.value, one.value):
            rest = one.value.removeprefix("PT" if "T" in last.value else "P")
            one = found.pop()._replace(end=one.end, value=last.value + rest)
        found.append(one)
    yield from found
    for match in _EVERY.finditer(text):
        yield Found(match.start(), match.end(), _UNITS[match["unit"].lower().replace("annual", "year")].format(1))
    for match in _TERMS_OF_PAYMENT.finditer(text):
        yield Found(match.start(), match.end(), _UNITS["day"].format(match[1]))


def _length_of(text: str, match: regex.Match[str]) -> Found:
    count = amount_of(match) if match["words"] or match["digits"] else Decimal(0 if match["only_half"] else 1)
    if count is not None:
        count += Decimal("0.5") if match["half"] or match["only_half"] else 0
        count *= 2 if match["unit"].lower() == "fortnight" else 1
    unit = _OTHER_NAMES.get(match["unit"].lower(), match["unit"].lower())
    found = as_found(text, match, count, _UNITS[unit])
    if match["kind"] and found.value:
        return found._replace(note=f"It counts {match['kind'].lower()} {unit}s only.")
    return found


def _is_longer_unit(first: str, second: str) -> bool:
    order = [form.replace("{}", "") for form in _UNITS.values()]
    ranks = [order.index(("PT" if "T" in value else "P") + value[-1]) for value in (first, second)]
    return ranks[0] < ranks[1]
