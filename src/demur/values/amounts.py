"""Numbers and sums of money in a text, and their normal forms."""

from collections.abc import Iterator
from decimal import Decimal

import regex
from number_parser import parse_number
from price_parser import Price

from demur.values.found import Found

_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|billion)\b"
)
SPELT = rf"\b{_WORD}(?:(?:\s*-\s*|\s+|(?<=hundred|thousand)\s+and\s+){_WORD})*"
DIGITS = r"(?<![\d.,])(?:\d{1,3}(?:[\u00a0\u202f' ]\d{3})+(?![\d,.]\d{3})(?:[.,]\d+)?|\d+(?:[.,]\d+)*)"
_SIGN = r"(?P<sign>(?<![\w)-])[-\u2212])?"
_SCALE = r"(?:\s*(?P<scale>thousand|million|billion|(?<=\d)(?:k|m|bn))\b)?"
_SYMBOL = r"(?:\b(?:US|A|C|CA|AU|NZ|HK|S|R))?\p{Sc}"
_IN_THOUSANDTHS = "BHD JOD KWD OMR TND".split()
_CODES = """AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN
NOK NZD PHP PKR PLN QAR RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR""".split()
_CODE = rf"\b(?-i:{'|'.join(_CODES + _IN_THOUSANDTHS)}|Rs\.?|kr\.?)"
_HUNDREDTHS = r"(?:cents?|pence|\u00a2)"
_NAME = (
    r"(?:(?:US|U\.S\.|United\s+States)\s+)?"
    r"(?:dollars?|euros?|pounds?(?:\s+sterling)?|francs?|yen|yuan|rupees?|cents?|pence)\b"
)
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "bn": 10**9, "billion": 10**9}

_NUMBER = regex.compile(
    rf"(?i)(?P<words>{SPELT})(?:\s*\((?P<digits>{DIGITS})%?\))?|{_SIGN}(?<!\p{{L}})(?P<digits>{DIGITS}){_SCALE}(?:\s?%)?"
)
_MONEY = regex.compile(
    rf"""(?ix)
    (?:(?P<words>{SPELT})\s+{_NAME}\s*)? (?P<open>\()?
    (?: {_SIGN} (?P<currency>(?:{_CODE}\s?)?{_SYMBOL}|{_CODE}) \s* (?P<sign>[-\u2212])? (?P<digits>{DIGITS}) {_SCALE}
      | {_SIGN} (?P<digits>{DIGITS}) {_SCALE} \s? (?P<currency>\p{{Sc}}|{_CODE}(?!\w)|{_NAME}) )
    (?(open)\))
    | (?P<words>{SPELT}) \s+ (?P<currency>{_NAME})"""
)
_RANGE_BEFORE = regex.compile(r"(?r)(?<![\d-])\d{1,3}(?:[-\u2013]| to )")
_RANGE_AFTER_A_SUM = regex.compile(rf"(?:[-\u2013]\p{{Sc}}?|(?: [-\u2013] | to )\p{{Sc}}){DIGITS}")
_CREDIT_MARK = regex.compile(r" ?CR\b|-(?!\S)")
_IS_A_RANGE = "It is a range, and so has no one value."
_MAY_BE_NEGATIVE = "It may be a negative sum, written as in accounts."


def numbers_in(text: str) -> Iterator[Found]:
    return (as_found(text, match, amount_of(match)) for match in _NUMBER.finditer(text))


def money_in(text: str) -> Iterator[Found]:
    """A bare number counts too, as in a table whose header names the currency."""
    sums: list[Found] = []
    for match in _MONEY.finditer(text):
        if not sums or match.start() >= sums[-1].end:
            sums.append(_sum_of(text, match))
    bare = (one for one in numbers_in(text) if not any(one.start < s.end and s.start < one.end for s in sums))
    for found in (*sums, *(one for one in bare if text[one.end - 1].isdigit())):
        yield _as_in_accounts(text, found)


def _sum_of(text: str, match: regex.Match[str]) -> Found:
    amount, currency = amount_of(match), " ".join(match["currency"].split())
    if amount and regex.fullmatch(_HUNDREDTHS, currency, regex.IGNORECASE):
        amount, currency = amount / 100, ""
    found = as_found(text, match, amount)._replace(currency=currency or None)
    if upper := _RANGE_AFTER_A_SUM.match(text, found.end):
        return found._replace(end=upper.end(), value=None, note=_IS_A_RANGE)
    return found._replace(start=found.start + 1, end=found.end - 1) if text[found.start] == "(" else found


def _as_in_accounts(text: str, found: Found) -> Found:
    """A sum in brackets stays positive, with a note: contracts bracket their figures more often than accounts do."""
    if not found.value:
        return found
    whole, _, cents = found.value.partition(".")
    in_brackets = text[found.start - 1 : found.start] + text[found.end : found.end + 1] == "()"
    note = _MAY_BE_NEGATIVE if in_brackets or _CREDIT_MARK.match(text, found.end) else found.note
    return found._replace(value=f"{whole}.{cents:0<2}", note=note)


def amount_of(match: regex.Match[str]) -> Decimal | None:
    """Its `digits` if it has any, or else its `words`."""
    parts = match.groupdict()
    if digits := parts["digits"]:
        # Three decimals would be taken for a thousand, which "0.125" cannot be.
        amount = Price.fromstring(digits, decimal_separator=digits[1] if regex.match(r"0[.,]", digits) else None).amount
        if parts.get("currency") in (None, *_IN_THOUSANDTHS) and regex.fullmatch(r"\d+\.\d{3}", digits):
            amount = Decimal(digits)
    else:
        amount = _spelt(parts["words"])
    if amount is not None and (scale := parts.get("scale")):
        amount = (amount * _SCALES[scale.lower()]).quantize(Decimal(1))
    return -amount if amount and parts.get("sign") else amount


def _spelt(words: str) -> Decimal | None:
    number = parse_number(" ".join(words.replace("-", " ").split()), language="en")
    return None if number is None else Decimal(number)


def as_found(text: str, match: regex.Match[str], amount: Decimal | None, form: str = "{}") -> Found:
    """It has no value if it ends a range, or if its words and its digits disagree."""
    start, end = match.span()
    if lower := _RANGE_BEFORE.match(text[max(0, start - 8) : start]):
        return Found(start - len(lower[0]), end, None, _IS_A_RANGE)
    if match["words"] and match["digits"] and _spelt(match["words"]) not in (None, amount_of(match)):
        return Found(start, end, None, "Its words and its digits disagree.")
    return Found(start, end, None if amount is None else form.format(f"{amount:f}"))
