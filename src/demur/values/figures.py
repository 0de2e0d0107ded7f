"""A number in digits, in any country's way of grouping them."""

from collections.abc import Iterable
from decimal import Decimal

import regex

from demur.values.found import DecimalMark, Unclear

_GAPS = "[\u00a0\u202f\u2009'\u2019 ]"
FIGURES = (
    rf"(?<![0-9][.,]?)(?:[1-9][0-9]{{0,2}}(?:{_GAPS}[0-9]{{3}})+(?![0-9/]|[.,][0-9]{{3}}[.,][0-9])(?:[.,][0-9]+)?"
    r"|[0-9]+(?:[.,][0-9]+)*|(?<![\w.])\.[0-9]+)"
)
_GROUPED = r"[1-9]\d{{0,2}}(?:{0}\d{{3}})+|[1-9]\d?(?:{0}\d\d)+{0}\d{{3}}"
"""By thousands, or in India's way."""
_WITH_MARK: dict[DecimalMark, regex.Pattern[str]] = {
    ".": regex.compile(rf"(?:\d*|{_GROUPED.format(',')})(?:\.\d+)?"),
    ",": regex.compile(rf"(?:\d+|{_GROUPED.format('[.]')})(?:,\d+)?"),
}
_TELLING = regex.compile(
    r"(?<![\w.,])(?:(?<=\p{Sc} ?)\d[\d.,]*\d|\d[\d.,]*\d(?= ?[%\p{Sc}])"
    r"|(?<=\S[^\S\n]+)\d+[.,]\d\d|0[.,]\d+|\d{1,3}(?:[.,]\d{3}){1,2}(?:[.,]\d+)?)(?![.,]?\d)"
)
"""Not the number of a section, a version, a date or a list such as 1,2,3."""


def _readings(figures: str) -> dict[DecimalMark, Decimal]:
    """By the decimal mark that each assumes."""
    return {
        mark: Decimal(figures.replace("," if mark == "." else ".", "").replace(",", "."))
        for mark, pattern in _WITH_MARK.items()
        if pattern.fullmatch(figures)
    }


def amount_of_figures(figures: str, mark: DecimalMark | None) -> Decimal:
    """`mark` settles 1.125. Without it, 1,125 is read as in English, and 1.125 not at all."""
    if (bare := regex.sub(_GAPS, "", figures)) != figures:
        return Decimal(bare.replace(",", "."))
    if not (readings := _readings(figures)):
        raise Unclear("Its digits are not grouped as those of one number.")
    if len(set(readings.values())) == 1:
        return readings.popitem()[1]
    if mark or "," in figures:
        return readings[mark or "."]
    either = " or ".join(f"{amount:f}" for amount in readings.values())
    raise Unclear(f"The number is ambiguous: {either}. No other number in the document shows the decimal mark.")


def mark_shown_by(texts: Iterable[str]) -> DecimalMark | None:
    """A number such as 12.50 shows it, unless another says the opposite. Failing those, 1,000 speaks for a point."""
    marks, has_thousands = set[DecimalMark](), False
    for match in (match for text in texts for match in _TELLING.finditer(text)):
        if len(readings := _readings(match[0])) == 1:
            marks.update(readings)
        has_thousands |= len(readings) == 2 and "," in match[0]
    return marks.pop() if len(marks) == 1 else "." if has_thousands and not marks else None
