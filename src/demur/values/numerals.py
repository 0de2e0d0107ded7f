"""One number as it is written: in digits or words, with its fraction, its power and its scale."""

import unicodedata
from decimal import Context, Decimal, Inexact
from fractions import Fraction

import regex

from demur.values.figures import FIGURES, amount_of_figures
from demur.values.found import DecimalMark, Unclear

_UNDER_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_SMALL = dict(zip((*_UNDER_TWENTY, *_TENS), (*range(20), *range(20, 100, 10)), strict=True))
_SCALES = {
    name: size
    for size, names in {
        12: "dozen",
        100: "hundred",
        10**3: "thousand thou grand",
        10**5: "lakh lac",
        10**6: "million mn mln mio mil",
        10**7: "crore",
        10**9: "billion bn bln mld",
        10**12: "trillion tn trn",
        10**15: "quadrillion",
    }.items()
    for name in names.split()
}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_RAISED = str.maketrans("\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207b\u2212", "0123456789--")
_LONGEST = 200

_WORD = rf"(?:{'|'.join(_SMALL)})\b"
_DIGIT_WORD = rf"(?:{'|'.join(_UNDER_TWENTY[:10])}|oh)\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})s?\b(?<!grands?(?=\s+total))"
_ROUND = r"(?:dozen|hundred|thousand|lakh|million|crore|billion|trillion)\b"
CLOSE = r"-?[^\S\n]*+\n?[^\S\n]*+"
"""What may part a number from its scale: spaces and a line's end, but no empty line."""
_GAP = r"(?:\s*-\s*|\s+)"
_SPELT = (
    rf"\b(?:{_WORD}|(?:a\s+)?{_ROUND})(?:{_GAP}(?:{_WORD}|{_ROUND})|(?<={_ROUND})(?:,|,?\s+and)\s+{_WORD})*"
    rf"(?:\s+point(?:\s+{_DIGIT_WORD})+)?"
)
_SIGN_OF_A_PART = "[\u00bc-\u00be\u2150-\u215e]"
_FRACTION = rf"(?:{_SIGN_OF_A_PART}|(?<![\d/.,])(?:[0-9]{{1,2}}|no|xx)[/\u2044][0-9]{{1,3}}(?![/\d]|[.,]\d)(?:ths?\b)?)"
_PART = (
    rf"\b(?:(?!two\s+quarters|a\s+(?!half|quarter|\w+\s+of))(?:a|{_DIGIT_WORD})[\s-]+(?:{'|'.join(_PARTS)})s?|half"
    rf"|quarter(?=\s+of\s+an?\s|[\s-]+{_ROUND}))\b"
    r"(?![\s-]+part(?:y|ies))"
)
_EXPONENT = r"\^[-\u2212]?[0-9]{1,2}\b|\u207b?[\u2070\u00b9\u00b2\u00b3\u2074-\u2079]{1,2}"
_POWER = rf"(?:e[-+\u2212]?[0-9]{{1,2}}\b|(?:\s?[x\u00d7*\u00b7]\s?10|(?<=(?<![\d.,])10))(?:{_EXPONENT}))"
NUMERAL = regex.compile(
    rf"""(?ix)
      (?P<part>{_FRACTION}|{_PART}) (?:(?:\s+(?:of\s+)?a)?[\s-]*(?P<scale>{_SCALE}))?
    | (?:(?P<figures>{FIGURES})(?P<power>{_POWER})? | (?P<words>{_SPELT}))
      (?:(?:[ \u00a0-]?|\s+(?:and|&)\s+)(?P<part>{_FRACTION}) | [\s-]+and[\s-]+(?P<part>{_PART}))?
      (?:{CLOSE}(?P<scale>{_SCALE}))* (?P<more>(?<=illion|dozen)\s+and\s+a\s+half\b)?"""
)


def amount_of(numeral: regex.Match[str], mark: DecimalMark | None, scale: int = 1) -> Decimal:
    """Of a match of `NUMERAL`, times `scale`. Every character of it counts, or it raises `Unclear`."""
    if len(numeral[0]) > _LONGEST:
        raise Unclear("It is too long for a number.")
    figures, words, part, power = numeral.group("figures", "words", "part", "power")
    plain = amount_of_figures(figures, mark) if figures else Decimal(0)
    if numeral[0] == figures and scale == 1:
        return plain
    amount, last_scale = _spelt(words.lower()) if words else (Fraction(plain), 1)
    if power:
        exponent = int(regex.search(r"-?\d+$", regex.sub(r"^\s?\W?x?\s?10", " ", power).translate(_RAISED))[0])
        amount = (amount if regex.match(r"(?i)e|\s?[x\u00d7*\u00b7]", power) else 1) * Fraction(10) ** exponent
    if part:
        is_of_the_scale = last_scale in (12, 10**6, 10**9) and "/" not in part
        amount += _fraction(part.lower()) * (last_scale if is_of_the_scale else 1)
    amount += Fraction(1, 2) * bool(numeral["more"] and numeral["scale"])
    for name in numeral.captures("scale"):
        amount *= _SCALES[name.lower().removesuffix("s")]
    return exactly(amount * scale)


def exactly(amount: Fraction) -> Decimal:
    try:
        return Context(prec=2 * _LONGEST, traps=[Inexact]).divide(Decimal(amount.numerator), amount.denominator)
    except Inexact:
        raise Unclear("No decimal number says it exactly.") from None


def _fraction(part: str) -> Fraction:
    if len(part) == 1:
        return Fraction(unicodedata.numeric(part)).limit_denominator(10)
    if in_digits := regex.match(r"(\w+)[/\u2044](\d+)", part):
        above, below = int(in_digits[1]) if in_digits[1].isdigit() else 0, int(in_digits[2])
    else:
        *count, name = regex.split(r"[\s-]+", part)
        above, below = _SMALL.get("".join(count), 1), _PARTS[name.removesuffix("s")]
    if above >= below:
        raise Unclear("It is several numbers, and no fraction.")
    return Fraction(above, below)


def _spelt(words: str) -> tuple[Fraction, int]:
    """The amount, and the scale that it ends in."""
    whole, _, decimals = regex.sub(r"\b(?:a|and)\b|[-,]", " ", words).partition("point")
    if words.split()[0] in _SCALES:
        raise Unclear("It does not say how many.")
    done, current, scales, scale = 0, 0, list[int](), 1
    for word in whole.split():
        scale = _SCALES.get(word, 1)
        if scale == 1:
            fits = current % 100 == 0 or (current % 10 == 0 and current % 100 >= 20 and _SMALL[word] < 10)
            current += _SMALL[word]
        elif scale < 1000:
            fits, current = current < 100, (current or 1) * scale
        else:
            fits = scale not in scales
            done = ((done + current) or 1) * scale if scale > max(scales, default=0) else done + current * scale
            current, scales = 0, [*scales, scale]
        if not fits:
            raise Unclear("Its words make several numbers.")
    digits = "".join(str(_SMALL.get(word, 0)) for word in decimals.split())
    return done + current + Fraction(int(digits or 0), 10 ** len(digits)), scale
