"""Widening an answer to the whole value that it is part of. "18 °C" is wrong where the text says "-18 °C"."""

import regex

_REACH = 40
_UNITS = (
    r"%|percent|per cent|\u00b0 ?[CF]?|[kMGT]i?[Bb]|bytes?|[kcm]?m|[km]?g|m?[lL]|[kM]?W|V|mA|[kMG]?Hz|ms|bar|psi|Nm|rpm"
    r"|lbs?|(?:(?:business|working|calendar) )?days?|(?:second|minute|hour|week|month|year)s?"
    r"|million|billion|euros?|dollars?|pounds?|EUR|USD|GBP"
)
_SIGN = r"(?<![\w)\]%.,-])[-+\u2212\u00b1<>\u2264\u2265~]"
"""Not the hyphen of "KX-18"."""
_RANGE_START = r"(?<![\w.,-])\d{1,3}[-\u2013]"
"""Years are left out, since a question may ask for one end of their range."""
# Each of these three is matched backwards, from where the answer starts.
_BEFORE_A_NUMBER = regex.compile(rf"(?r)(?:{_SIGN})?(?:(?:\b[A-Z]{{1,2}})?\p{{Sc}}-?)?(?:{_RANGE_START})?(?:\d+[.,])*")
_BEFORE_AN_AMOUNT = regex.compile(rf"(?r)(?:{_SIGN}|\b[A-Z]{{1,2}})?")
_BEFORE_A_NAME = regex.compile(r"(?r)(?:(?<![^\s(\"'`])(?:--?|\.{0,2}/|~/|[.$]))?")
_REST_OF_A_NUMBER = regex.compile(r"(?:[.,]\d+)*(?:(?<![\d-]\d{3})[-\u2013]\d{1,3}(?:\.\d+)?(?![\d-]))?")
_UNIT = regex.compile(rf" ?(?:{_UNITS})(?![\w/])")
_NUMBER_WORD = regex.compile(
    r"(?i)one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|\w+(teen|ty)\b"
)
_IN_BRACKETS = regex.compile(r" \(\d+%?\)")
_BRACKETS = {"(": ")", "[": "]", "\u201c": "\u201d"}
_UNBREAKABLE = regex.compile(
    r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?:[a-z][a-z+]{1,9}://|www\.)[^\s<>\"\u201d]*[\w/]"
    r"|(?<![\w.])v?\d+(?:\.\d+){2,}(?:-?(?:a|b|rc|alpha|beta|dev)\.?\d*\b)?|(?<![\w.])v\d+\.\d+"
)
"""An e-mail address, a URL or a version."""
_LONGEST_UNBREAKABLE = 300
_STRAY_END = regex.compile(r"(?r)(?<=[\w.)])[,;:]|(?<=[a-z]{4}|\d|\))\.|")


def whole_value(text: str, start: int, end: int, question: str) -> tuple[int, int]:
    """A unit that the question names itself is left out: "How many days?" is answered by "30"."""
    start, end = _with_brackets(text, *_unbroken(text, start, end))
    before, first = text[max(0, start - _REACH) : start], text[start]
    if first == "(" and (word := regex.search(r"([\w-]+) $", before)) and _IN_BRACKETS.match(text, start - 1):
        start -= len(word[0]) if _NUMBER_WORD.match(word[1]) else 0
    elif first.isalnum() or regex.match(r"\p{Sc}", first):
        pattern = _BEFORE_A_NUMBER if first.isdigit() else _BEFORE_A_NAME if first.isalpha() else _BEFORE_AN_AMOUNT
        start -= len(pattern.match(before)[0])
    if _NUMBER_WORD.fullmatch(text[start:end].split()[-1]) and (digits := _IN_BRACKETS.match(text, end)):
        end = digits.end()
    elif text[end - 1].isdigit():
        end = _REST_OF_A_NUMBER.match(text, end).end()
    if text[start:end].rstrip(")")[-1:].isdigit() and (unit := _UNIT.match(text, end)):
        named = unit[0].split()[-1].lower().rstrip("s") in regex.findall(r"\w+?(?=s?\b)", question.lower())
        end = end if named and unit[0][-1].isalpha() else unit.end()
    return start, _STRAY_END.match(text, start, end).start() if end - start > 2 else end


def _unbroken(text: str, start: int, end: int) -> tuple[int, int]:
    low, high = max(0, start - _LONGEST_UNBREAKABLE), end + _LONGEST_UNBREAKABLE
    for found in _UNBREAKABLE.finditer(text, low, high) if "." in text[low:high] else ():
        if found.start() < end and start < found.end():
            start, end = min(start, found.start()), max(end, found.end())
    return start, end


def _with_brackets(text: str, start: int, end: int) -> tuple[int, int]:
    for opening, closing in _BRACKETS.items():
        surplus = text.count(opening, start, end) - text.count(closing, start, end)
        if surplus > 0 and (found := text.find(closing, end, end + _REACH)) >= 0:
            end = found + 1
        elif surplus < 0 and (found := text.rfind(opening, max(0, start - _REACH), start)) >= 0:
            start = found
    return start, end
