"""The text that a spreadsheet shows for a number or a date under a format such as `#,##0.00` or `dd.mm.yyyy`.

The rules are those of ECMA-376, part 1, 18.8.31. Names of months and days are English, whatever the format's locale.
"""

import operator
import re
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

Moment = date | time | timedelta

_TOKEN = re.compile(
    r"""(?isx) "(?P<text>[^"]*)"? | \\(?P<escaped>.) | \[\$(?P<currency>[^-\]]*)[^\]]*\] | (?P<padding>[_*].)
    | \[(?P<test>[<>=]{1,2})(?P<bound>-?\d+\.?\d*)\]
    | (?P<code> general | am/pm | a/p | e[-+] | \[(?:h+|m+|s+)\] | y+|m+|d+|h+|s+ | (?<=s)\.0+ | [0#?.,%/;@] )
    | \[[^\]]*\] | (?P<other>.)"""
)
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_MONTHS = "January February March April May June July August September October November December".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()
_DAY_ZERO = datetime(1899, 12, 30)
_WIDE = Context(prec=700, rounding=ROUND_HALF_UP)


class _Token(NamedTuple):
    code: str
    """In lower case. Empty for text that stands as it is."""
    text: str


class _Section(NamedTuple):
    tokens: list[_Token]
    tests: list[tuple[str, float]]


def shown(value: float | Moment, number_format: str) -> str:
    sections = _sections(number_format)
    if isinstance(value, date | time | timedelta):
        return " ".join(_moment(value, sections[0].tokens).split())
    section, needs_sign = _section_for(value, sections)
    text = " ".join(_number(Decimal(f"{abs(value):.15g}"), section.tokens).split())
    return f"-{text}" if needs_sign and re.search("[1-9]", text) else text


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[_Section]:
    sections = [_Section([], [])]
    for found in _TOKEN.finditer(number_format):
        if found["code"] == ";":
            sections.append(_Section([], []))
        elif found["test"] in _TESTS:
            sections[-1].tests.append((found["test"], float(found["bound"])))
        elif found["code"]:
            sections[-1].tokens.append(_Token(found["code"].lower(), found["code"]))
        elif text := "".join(filter(None, found.group("text", "escaped", "currency", "other"))):
            sections[-1].tokens.append(_Token("", text))
    is_for_text = sections[1:] and any(token.code == "@" for token in sections[-1].tokens)
    return sections[: -1 if is_for_text else 3]


def _section_for(value: float, sections: list[_Section]) -> tuple[_Section, bool]:
    """And whether a minus sign must be added, which a section for negative numbers shows in its own way."""
    if any(section.tests for section in sections):
        passed = (one for one in sections if all(_TESTS[test](value, bound) for test, bound in one.tests))
        section = next(passed, sections[-1])
        return section, value < 0 and not any(token.text in "-(" for token in section.tokens[:1])
    index = 1 if value < 0 else 2 if value == 0 else 0
    return (sections[index], False) if index < len(sections) else (sections[0], value < 0)


def _number(amount: Decimal, tokens: Sequence[_Token]) -> str:
    codes = [token.code for token in tokens]
    if not (places := [at for at, code in enumerate(codes) if code in _DIGITS]):
        return "".join(f"{amount:f}" if token.code in ("general", "@") else token.text for token in tokens)
    amount *= 100 ** codes.count("%")
    if "/" in codes[places[0] :]:
        return _as_fraction(amount, tokens, codes.index("/", places[0]))
    end = next((at for at, code in enumerate(codes) if code in ("e+", "e-")), len(codes))
    point = codes.index(".") if "." in codes[:end] else end
    last = max((at for at in places if at < end), default=0)
    amount /= 1000 ** (codes[last:end].count(",") + len(re.findall(r",(?=,*\.)", "".join(codes[: point + 1]))))
    decimals, power = [code for code in codes[point:end] if code in _DIGITS], ""
    if end < len(codes):
        step = max(1, sum(code in _DIGITS for code in codes[:point]))
        exponent = _rounded(amount.scaleb(-amount.adjusted()), len(decimals)).adjusted() + amount.adjusted()
        amount = amount.scaleb(-(exponent := exponent // step * step if amount else 0))
        sign = "-" if exponent < 0 else "+" * (codes[end] == "e+")
        power = tokens[end].text[0] + sign + _filled(str(abs(exponent)), tokens[end + 1 :])
    whole, _, rest = f"{_rounded(amount, len(decimals)):f}".partition(".")
    needed = max((at + 1 for at, code in enumerate(decimals) if code == "0"), default=0)
    digits = iter(rest.rstrip("0").ljust(needed, "0"))
    after = (next(digits, "") if one.code in _DIGITS else one.text for one in tokens[point:end] if one.code != ",")
    return _filled(whole.lstrip("0"), tokens[:point]) + "".join(after) + power


def _rounded(amount: Decimal, decimals: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-decimals), context=_WIDE)


def _filled(digits: str, tokens: Sequence[_Token]) -> str:
    """A whole number's digits take the places from the right. The first place takes all that are left."""
    codes = [token.code for token in tokens if token.code in (*_DIGITS, ",")]
    places = [code for code in codes if code != ","]
    digits = digits.rjust(len("".join(places).lstrip("#?")), "0")
    is_grouped = "," in "".join(codes).strip(",")
    waiting = [digit + "," * (is_grouped and at > 0 and at % 3 == 0) for at, digit in enumerate(reversed(digits))]
    parts, left = list[str](), len(places)
    for token in reversed(tokens):
        if token.code in _DIGITS:
            taken = 1 if (left := left - 1) else len(waiting)
            parts, waiting = parts + waiting[:taken], waiting[taken:]
        elif token.code != ",":
            parts.append(token.text)
    return "".join(reversed(parts)) + "".join(reversed(waiting))


def _as_fraction(amount: Decimal, tokens: Sequence[_Token], bar: int) -> str:
    before, after = ("".join(token.text for token in part) for part in (tokens[:bar], tokens[bar + 1 :]))
    fixed, places = re.match(r"[1-9]\d*|", after), re.match(r"[\d#?]*", after)
    assert fixed and places
    exact, below = Fraction(amount), int(fixed[0] or 0)
    if not below:
        below = exact.limit_denominator(10 ** max(1, len(places[0])) - 1).denominator
    above = int(_rounded(amount * below, 0))
    whole, above = divmod(above, below) if re.search(r"[0#?] +[0#?]+$", before) else (0, above)
    figures = f"{whole or ''} {above}/{below}" if above else str(whole)
    return re.sub(r"[0#?][0#?, ]*$", "", before) + figures.strip() + after[places.end() :]


def _moment(value: Moment, tokens: Sequence[_Token]) -> str:
    codes = [token.code for token in tokens if re.match(r"[\[a-z]|\.0", token.code)]
    decimals = max((len(code) - 1 for code in codes if code[0] == "."), default=0)
    if isinstance(value, timedelta):
        elapsed = abs(value)
    else:
        day = value if isinstance(value, date) else _DAY_ZERO
        clock = value.time() if isinstance(value, datetime) else value if isinstance(value, time) else time()
        elapsed = datetime.combine(day, clock) - _DAY_ZERO
    seconds = round(elapsed.total_seconds(), decimals)
    at, has_noon = _DAY_ZERO + timedelta(seconds=seconds), any("/" in code for code in codes)
    parts, number = ["-" * (isinstance(value, timedelta) and value.days < 0)], 0
    for token in tokens:
        if number == len(codes) or token.code != codes[number]:
            parts.append(token.text)
            continue
        code, earlier, later = token.code, "".join(codes[:number])[-2:], "".join(codes[number + 1 :])[:2]
        number += 1
        # An m is a minute only after hours or before seconds.
        is_minute = code in ("m", "mm") and (earlier.rstrip("]").endswith("h") or later.lstrip("[").startswith("s"))
        if code[0] == "[":
            parts.append(f"{int(seconds) // {'h': 3600, 'm': 60, 's': 1}[code[1]]:0{len(code) - 2}}")
        elif code[0] == "a":
            parts.append(token.text.upper().split("/")[at.hour >= 12])
        elif code[0] == ".":
            parts.append(f".{at.microsecond:06}"[: len(code)])
        else:
            parts.append(f"{at.minute:0{len(code)}}" if is_minute else _part_of(at, code, has_noon))
    return "".join(parts)


def _part_of(at: datetime, code: str, has_noon: bool) -> str:
    if code[0] == "y":
        return str(at.year)[-2 if len(code) < 3 else 0 :]
    if code[0] in "md" and len(code) > 2:
        name = _MONTHS[at.month - 1] if code[0] == "m" else _DAYS[at.weekday()]
        return name[: {"mmm": 3, "ddd": 3, "mmmmm": 1}.get(code)]
    numbers = {"m": at.month, "d": at.day, "h": (at.hour % 12 or 12) if has_noon else at.hour, "s": at.second}
    return f"{numbers[code[0]]:0{min(2, len(code))}}" if code[0] in numbers else str(at.date())
