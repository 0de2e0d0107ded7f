"""Finding a labelled answer's true place in its context."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

from demur.labels.example import Gold

_A_FEW = 10

_OTHER_COUNTS: dict[str, Callable[[str], int]] = {
    "offset counted in bytes": lambda before: len(before.encode(errors="replace")),
    "offset counted in UTF-16 units": lambda before: len(before.encode("utf-16-le", "replace")) // 2,
    "offset counted with LF line ends": lambda before: len(before) - before.count("\r\n"),
    "offset counted with CRLF line ends": lambda before: len(before) + before.count("\n") - before.count("\r\n"),
}

NOT_IN_CONTEXT = "answer is not in the context"
SEVERAL_PLACES = "answer occurs more than once, and no offset tells which"
MISSED = "offset misses its text"
RESPELT = "answer differs from the context in spacing or case"


@dataclass(frozen=True, slots=True)
class Placement:
    gold: Gold | None
    finding: str | None = None

    @property
    def certain(self) -> bool:
        return self.finding not in (NOT_IN_CONTEXT, SEVERAL_PLACES)


def place_answer(context: str, text: str, start: int | None) -> Placement:
    if start is not None:
        start += len(text) - len(text.lstrip())
    text = text.strip()
    if start is not None and context.startswith(text, start):
        return Placement(Gold(text, start))
    exact = _occurrences(re.escape(text), context)
    loose = [
        gold
        for gold in _occurrences(_loosely(text), context, re.IGNORECASE)
        if gold.start == start or not (_cuts_a_word(context, gold.start) or _cuts_a_word(context, gold.end))
    ]
    # What stands at the given offset outweighs an exact match far from it.
    near_offset = start is not None and not _near(exact, start) and _near(loose, start)
    found = loose if near_offset or not exact else exact
    if not found:
        return Placement(None, NOT_IN_CONTEXT)
    placement = _without_offset(found, context) if start is None else _by_offset(found, context, start)
    return Placement(placement.gold, RESPELT) if found is loose and placement.certain else placement


def _occurrences(pattern: str, context: str, flags: int = 0) -> list[Gold]:
    return [Gold(match[1], match.start()) for match in re.finditer(f"(?=({pattern}))", context, flags)]


def _loosely(text: str) -> str:
    """Matches the text with any spacing, and with its accents composed or not."""
    forms = dict.fromkeys([text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)])
    return "|".join(r"\s*+".join(map(re.escape, "".join(form.split()))) for form in forms)


def _cuts_a_word(context: str, place: int) -> bool:
    """Only in scripts with letter case: the others may have no spaces between words."""
    sides = context[max(0, place - 1) : place + 1]
    return len(sides) == 2 and all(side.lower() != side.upper() for side in sides)


def _near(found: list[Gold], start: int) -> list[Gold]:
    return [gold for gold in found if abs(gold.start - start) <= _A_FEW]


def _whole_words(found: list[Gold], context: str) -> list[Gold]:
    return [
        gold
        for gold in found
        if not any(map(str.isalnum, context[gold.start - 1 : gold.start] + context[gold.end : gold.end + 1]))
    ] or found


def _without_offset(found: list[Gold], context: str) -> Placement:
    first, *others = _whole_words(found, context)
    return Placement(first, SEVERAL_PLACES if others else None)


def _by_offset(found: list[Gold], context: str, start: int) -> Placement:
    readings: dict[Gold, str] = {}
    for finding, count in _OTHER_COUNTS.items():
        index = bisect_left(found, start, key=lambda gold: count(context[: gold.start]))
        if index < len(found) and count(context[: found[index].start]) == start:
            readings.setdefault(found[index], finding)
    if len(readings) == 1:
        return Placement(*readings.popitem())
    close = list(readings) or _near(found, start)
    nearest, *others = sorted(_whole_words(close or found, context), key=lambda gold: abs(gold.start - start))
    clear = not others or (close and not readings and abs(others[0].start - start) > 2 * abs(nearest.start - start))
    return Placement(nearest, MISSED if clear else SEVERAL_PLACES)
