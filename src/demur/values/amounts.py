"""Numbers and sums of money in a text. A value accounts for all of its number, or there is none and a note says why."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

import regex

from demur.values.found import IS_A_RANGE, DecimalMark, Found, Unclear
from demur.values.numerals import CLOSE, NUMERAL, amount_of, exactly

_IN_THOUSANDTHS = "BHD JOD KWD OMR TND".split()
_CODES = """AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES KRW MXN MYR NGN
NOK NZD PHP PKR PLN QAR RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR""".split()
_CODE = rf"(?<!\p{{L}})(?-i:{'|'.join(_CODES + _IN_THOUSANDTHS)}|R[sp]\.?|RM|kr\.?|z\u0142|K\u010d)(?!\p{{L}})"
_SYMBOL = r"(?:\b(?:US|A|C|CA|AU|NZ|HK|S|R))?\p{Sc}"
_HUNDREDTHS = r"(?:cents?|pence|paise|\u00a2|(?<=\d)p)"
_NAME = (
    r"(?:(?:US|U\.S\.|United\s+States)\s+)?"
    rf"(?:dollars?|euros?|pounds?(?:\s+sterling)?|francs?|yen|yuan|rupees?|{_HUNDREDTHS})\b"
)
_SIGN = r"(?P<sign>(?<![\w)%\u2013-])[-\u2212\u2013]|\b(?:minus|negative)\s+)"
_REACH = 24
_BEFORE = regex.compile(
    rf"(?ir){_SIGN}?(?:(?P<currency>(?:{_CODE}\s?)?{_SYMBOL}|{_CODE})\s{{0,9}}(?P<sign>[-\u2212\u2013])?)?"
)
_AFTER = regex.compile(
    rf"(?i)(?P<short>(?:k|mm?|b|t|cr|l)(?!\w)|{CLOSE}(?:k|mm?|b|t|cr)(?![\w&]|[-.]\w))?"
    rf"(?:\s?(?P<percent>%)|\s?(?P<currency>\p{{Sc}}(?!\d)|{_CODE}(?!\s?\d))|\s*(?P<currency>{_NAME}))?"
)
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "l": 10**5, "cr": 10**7, "b": 10**9, "t": 10**12}
_SCALED_CODE = regex.compile(rf"(?r)\b[TMkK](?:{'|'.join(_CODES)}|\p{{Sc}}) ?")
_UNKNOWN_SCALE = regex.compile(
    rf"(?i)\+?{CLOSE}(?:\p{{L}}*illi(?:on|ard|one)(?:s|en)?|thousands?|mrd|mill|bil|billn|tsd|(?<=\p{{L}}\s)\p{{L}}+[^n]ths"
    r"|(?<=\p{L}\s)\p{L}*teenths?|(?<=\p{L}-)(?:first|third|\p{L}+(?<!mon)th))\b"
)
_EXPONENT = regex.compile(r"\^-?\d+|[\u2070\u00b9\u00b2\u00b3\u2074-\u207b]+")
_RESTATING = regex.compile(r"(?i)\s*(?:(?:per\s?cent|only)\s*)?[(\[]\s*")
_BETWEEN_ENDS = regex.compile(r"(?i)\s?[-\u2013\u2014]\s?|-?\s+(?:to|or|through)\s+|-to-")
_BETWEEN = regex.compile(r"(?ir)\bbetween\s+")
_CREDIT_MARK = regex.compile(r" ?CR\b|-(?!\S)")
_CELL_START, _CELL_END = regex.compile(r"(?r)(?:^|[:|\t]) *"), regex.compile(r" *(?:$|[|\t\n])")
_NEGATIVE = "It is read as a negative sum, written as in accounts."
_MAY_BE_NEGATIVE = "It may be a negative sum, written as in accounts."
_UNKNOWN = "Its scale is not known."
_SEVERAL = "It is several numbers."
_DISAGREE = "Its words and its digits disagree."


def numbers_in(text: str, mark: DecimalMark | None = None) -> Iterator[Found]:
    """A run of digits keeps its leading zeros, as an account's number needs."""
    for found in _amounts_in(text, mark):
        is_digits = found.value and (written := text[found.start : found.end]).isdecimal()
        yield found._replace(value=written if is_digits else found.value, currency=None)


def money_in(text: str, mark: DecimalMark | None = None) -> Iterator[Found]:
    """A bare number counts too, as in a table whose header names the currency."""
    for found in _amounts_in(text, mark):
        written = text[found.start : found.end]
        if (
            found.currency
            or found.note == _UNKNOWN
            or (regex.fullmatch(r"\W?[\d.,'\u2019\s]+\p{L}*", written) and found.note != _SEVERAL)
        ):
            yield _as_in_accounts(text, _in_whole_units(found))


def _amounts_in(text: str, mark: DecimalMark | None) -> list[Found]:
    found: list[Found] = []
    for numeral in NUMERAL.finditer(text):
        taken = found[-1].end if found else 0
        if numeral.start() >= taken and (one := _amount_at(text, numeral, taken, mark)):
            found.append(one)
            while len(found) > 1 and (both := _as_one(text, *found[-2:])):
                found[-2:] = [both]
    return found


def _amount_at(text: str, numeral: regex.Match[str], taken: int, mark: DecimalMark | None) -> Found | None:
    """With its sign, its currency and a scale such as the m of $5m. None for the digits of a name, such as A4."""
    low = max(0, numeral.start() - _REACH)
    before, after = _BEFORE.match(text[low : numeral.start()]), _AFTER.match(text, numeral.end())
    start, end = max(taken, numeral.start() - len(before[0])), after.end()
    currency = " ".join((before["currency"] or after["currency"] or "").split()) or None
    if not before["currency"] and start == numeral.start() and text[start - 1 : start].isalpha():
        return None
    try:
        if (scale := _short_scale(after["short"] or "", numeral[0], currency)) == 1 and after["short"]:
            end = numeral.end()
        if rest := _UNKNOWN_SCALE.match(text, numeral.end()) or (not currency and _EXPONENT.match(text, numeral.end())):
            end = rest.end()
            raise Unclear(_UNKNOWN)
        if code := _SCALED_CODE.match(text[low : numeral.start()]):
            start = max(taken, numeral.start() - len(code[0]))
            raise Unclear(_UNKNOWN)
        if not before["currency"] and regex.fullmatch(r"\d+ \d{3}\.\d\d", numeral[0]):
            raise Unclear("It may be a count and a price, or one number.")
        is_scaled_in_english = (scale > 1 or numeral["scale"]) and currency in ("$", "\u00a3", "US$", "USD", "GBP")
        own_mark = "." if currency in _IN_THOUSANDTHS or (is_scaled_in_english and not mark) else mark
        amount = amount_of(numeral, own_mark, scale)
    except Unclear as doubt:
        return Found(start, end, None, str(doubt), currency)
    is_negative = amount and before["sign"] and start == numeral.start() - len(before[0])
    return Found(start, end, f"{amount.copy_negate() if is_negative else amount:f}", None, currency)


def _short_scale(written: str, numeral: str, currency: str | None) -> int:
    """What a letter or two after a number multiply it by. A unit, such as the m of "5 m", leaves it as it is."""
    short, has_cents = written.lower().lstrip("-").strip(), regex.search(r"[.,]\d\d$", numeral)
    if short in ("l", "cr"):  # Lakhs and crores, or litres and a credit.
        if currency not in ("\u20b9", "Rs", "Rs.", "INR") or "CR" in written:
            return 1
    elif not (currency or written in ("k", "K", "m", "M", "MM", "b", "B", "T")):
        return 1
    if short and (("\n" in written or (short in ("cr", "t") and has_cents)) if currency else short != "k"):
        raise Unclear(f"Its {written.strip()} may be a scale, or something else.")
    return _SHORT_SCALES.get(short, 1)


def _as_one(text: str, first: Found, second: Found) -> Found | None:
    """Two neighbours, if neither means anything without the other."""
    if len(gap := text[first.end : second.start].lower()) > _REACH:
        return None
    both = Found(first.start, second.end, None, first.note or second.note, first.currency or second.currency)
    is_spelt, other_is_spelt = (not any(map(str.isdigit, text[one.start : one.end])) for one in (first, second))
    amount, other = (Decimal(one.value or "NaN") for one in (first, second))
    if _RESTATING.fullmatch(gap) and text[second.end : second.end + 1] in (")", "]") and is_spelt != other_is_spelt:
        in_digits = second if is_spelt else first
        agree = _in_whole_units(first).value and len({_fraction_of(first), _fraction_of(second)}) == 1
        both = both._replace(end=second.end + 1, currency=in_digits.currency or both.currency)
        return both._replace(value=in_digits.value) if agree else both._replace(note=both.note or _DISAGREE)
    is_cents = _is_hundredths(second) or text[second.start : second.end].endswith("/100")
    if first.currency and is_cents and not _is_hundredths(first) and gap.split() in ([], ["and"], [","], ["&"]):
        if not (first.value and second.value):
            return both
        total = abs(_fraction_of(first)) + _fraction_of(second)
        return both._replace(value=f"{exactly(total).copy_sign(amount):f}")
    if first.note != _SEVERAL and _is_range(text, first, second, amount.is_nan() or other.is_nan() or amount < other):
        return both._replace(note=IS_A_RANGE)
    is_glued = gap in ("-", "\u2013", "/", ":") and not (first.currency or second.currency or is_spelt)
    goes_on = gap == " " and regex.search(r"(?i)(?:illion|thousand|crore|lakh)$", text[first.start : first.end])
    is_spoken_sum = gap == " " and first.currency and is_spelt and other_is_spelt and not second.currency
    return both._replace(note=_SEVERAL) if is_glued or goes_on or is_spoken_sum else None


def _is_range(text: str, first: Found, second: Found, rises: bool) -> bool:
    gap, (lower, upper) = text[first.end : second.start], (text[one.start : one.end] for one in (first, second))
    is_between = gap.lower().split() == ["and"] and _BETWEEN.match(text[max(0, first.start - _REACH) : first.start])
    if not (rises and (is_between or _BETWEEN_ENDS.fullmatch(gap))):
        return False
    # "Item 3 - $45" and "Item 3 - 45.00" are a label and its price.
    is_a_price = (second.currency and not upper[0].isalnum()) or ("." in upper and "." not in lower and " " in gap)
    return bool(first.currency) or not (is_a_price and not any(map(str.isalpha, gap)))


def _is_hundredths(found: Found) -> bool:
    return bool(regex.fullmatch(rf"(?i)p|{_HUNDREDTHS}", found.currency or ""))


def _fraction_of(found: Found) -> Fraction:
    return Fraction(_in_whole_units(found).value or -1)


def _in_whole_units(found: Found) -> Found:
    if not _is_hundredths(found):
        return found
    return found._replace(value=found.value and f"{exactly(Fraction(found.value) / 100):f}", currency=None)


def _as_in_accounts(text: str, found: Found) -> Found:
    """Brackets or a closing minus negate a sum that has its cell or its label to itself.

    In a sentence it stays positive, with a note: contracts bracket their figures more often than accounts do.
    """
    if not found.value:
        return found
    whole, _, cents = found.value.partition(".")
    value = f"{whole}.{cents:0<2}"
    opened = text.endswith("(", 0, found.start) and text.startswith(")", found.end)
    is_a_sum = Fraction(value) > 0 and (found.currency or len(cents) == 2)
    fills_a_cell = _CELL_START.match(text, 0, found.start - opened) and _CELL_END.match(text, found.end + 1)
    if is_a_sum and fills_a_cell and (opened or (cents and text.startswith("-", found.end))):
        return found._replace(value=f"-{value}", note=_NEGATIVE)
    may_be_negative = opened or _CREDIT_MARK.match(text, found.end)
    return found._replace(value=value, note=_MAY_BE_NEGATIVE if may_be_negative else found.note)
