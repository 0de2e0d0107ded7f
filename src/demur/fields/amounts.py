"""Numbers, money and durations in a text, and their normal forms."""

from collections.abc import Iterator
from decimal import Decimal

import regex
from number_parser import parse_number
from price_parser import Price

from demur.fields.found import Found

_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion)\b"
)
_SPELT = rf"\b{_WORD}(?:(?:\s*-\s*|\s+|(?<=hundred|thousand)\s+and\s+){_WORD})*"
_DIGITS = r"(?<![\d.,])(?:\d{1,3}(?:[\u00a0\u202f' ]\d{3})+(?![\d,.]\d{3})(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
_SIGN = r"(?P<sign>(?<![\w)-])[-\u2212])?"
_SCALE = r"(?:\s*(?P<scale>thousand|million|billion|(?<=\d)(?:k|m|bn))\b)?"
_SYMBOL = r"(?:\b(?:US|A|C|CA|AU|NZ|HK|S|R))?\p{Sc}"
_CODE = r"\b(?-i:USD|EUR|GBP|CHF|JPY|CNY|RMB|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|INR|BRL|MXN|ZAR|SGD|HKD|Rs\.?|kr\.?)"
_NAME = r"(?:(?:US|U\.S\.|United\s+States)\s+)?(?:dollars?|euros?|pounds?(?:\s+sterling)?|francs?|yen|yuan|rupees?)\b"
_UNITS = {
    "year": "P{}Y",
    "month": "P{}M",
    "week": "P{}W",
    "day": "P{}D",
    "hour": "PT{}H",
    "minute": "PT{}M",
    "second": "PT{}S",
}
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}

_NUMBER = regex.compile(
    rf"(?i)(?P<words>{_SPELT})(?:\s*\((?P<digits>{_DIGITS})%?\))?|{_SIGN}(?<!\p{{L}})(?P<digits>{_DIGITS}){_SCALE}(?:\s?%)?"
)
_MONEY = regex.compile(
    rf"""(?ix)
    (?:{_SPELT}\s+{_NAME}\s*)? (?P<open>\()?
    (?: {_SIGN} (?P<currency>(?:{_CODE}\s?)?{_SYMBOL}|{_CODE}) \s* (?P<sign>[-\u2212])? (?P<digits>{_DIGITS}) {_SCALE}
      | {_SIGN} (?P<digits>{_DIGITS}) {_SCALE} \s? (?P<currency>\p{{Sc}}|{_CODE}(?!\w)|{_NAME}) )
    (?(open)\))
    | (?P<words>{_SPELT}) \s+ (?P<currency>{_NAME})"""
)
_COUNT = (
    rf"(?:(?P<words>{_SPELT})(?:\s*[(\[](?P<digits>\d+)[)\]])?"
    rf"|\(?(?P<digits>{_DIGITS})\)?(?:\s*\({_SPELT}\))?|\ban?(?=\s))"
)
_FILLER = (
    r"(?:(?P<kind>business|working)[\s-]+|(?:calendar|additional|consecutive|successive|further|full|contract)[\s-]+)*"
)
_LENGTH = regex.compile(rf"(?i){_COUNT}[\s-]*{_FILLER}(?P<unit>{'|'.join(_UNITS)})s?\b")
_EVERY = regex.compile(
    r"(?i)\b(?:(?P<unit>year|month|week)[\s-]+to[\s-]+(?P=unit)|(?P<unit>annual|year|month)(?:ly)\b|(?P<unit>annual)\b)"
)
_RANGE_BEFORE = regex.compile(r"(?r)(?<![\d-])\d{1,3}(?:[-\u2013]| to )")


def numbers_in(text: str) -> Iterator[Found]:
    return (_unless_a_range(text, match, _amount(match)) for match in _NUMBER.finditer(text))


def money_in(text: str) -> Iterator[Found]:
    """A sum in brackets is taken as positive: contracts bracket their figures far more often than accounts do."""
    for match in _MONEY.finditer(text):
        start, end = match.span()
        if match["open"] and text[start] == "(":
            start, end = start + 1, end - 1
        amount = _amount(match)
        value = None if amount is None else f"{amount:.{max(2, -int(amount.as_tuple().exponent))}f}"
        yield Found(start, end, value, currency=" ".join(match["currency"].split()))


def durations_in(text: str) -> Iterator[Found]:
    """In ISO 8601. "Two years and six months" is one duration."""
    found: list[Found] = []
    for match in _LENGTH.finditer(text):
        count = _amount(match) if match["words"] or match["digits"] else Decimal(1)
        one = _unless_a_range(text, match, count, _UNITS[match["unit"].lower()])
        if match["kind"] and one.value:
            one = one._replace(note=f"These are {match['kind'].lower()} days or hours.")
        last = found[-1] if found else None
        if (
            last
            and last.value
            and one.value
            and text[last.end : one.start] in (" and ", " ")
            and _follows(last.value, one.value)
        ):
            one = found.pop()._replace(
                end=one.end, value=last.value + one.value.removeprefix("PT" if "T" in last.value else "P")
            )
        found.append(one)
    yield from found
    for match in _EVERY.finditer(text):
        yield Found(match.start(), match.end(), _UNITS[match["unit"].lower().replace("annual", "year")].format(1))


def _follows(first: str, second: str) -> bool:
    order = [form.replace("{}", "") for form in _UNITS.values()]
    ranks = [order.index(("PT" if "T" in value else "P") + value[-1]) for value in (first, second)]
    return ranks[0] < ranks[1]


def _amount(match: regex.Match[str]) -> Decimal | None:
    parts = match.groupdict()
    if digits := parts["digits"]:
        # Three decimals would be taken for a thousand, which "0.125" cannot be.
        amount = Price.fromstring(digits, decimal_separator=digits[1] if regex.match(r"0[.,]", digits) else None).amount
        if not parts.get("currency") and regex.fullmatch(r"\d+\.\d{3}", digits):
            amount = Decimal(digits)
    else:
        spelt = parse_number(" ".join(parts["words"].replace("-", " ").split()), language="en")
        amount = None if spelt is None else Decimal(spelt)
    if amount is not None and (scale := parts.get("scale")):
        amount = (amount * _SCALES[scale.lower()]).quantize(Decimal(1))
    return -amount if amount and parts.get("sign") else amount


def _unless_a_range(text: str, match: regex.Match[str], amount: Decimal | None, form: str = "{}") -> Found:
    start, end = match.span()
    if lower := _RANGE_BEFORE.match(text[max(0, start - 8) : start]):
        return Found(start - len(lower[0]), end, None, "It is a range, and so has no one value.")
    return Found(start, end, None if amount is None else form.format(f"{amount:f}"))
