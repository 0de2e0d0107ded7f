"""The values that a text holds for a field with a type, choices or a pattern."""

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

import regex

from demur.answering.fields import Field
from demur.errors import first_line
from demur.values.found import Found

TOO_SLOW = "Its pattern takes too long on this document. Avoid a repeat inside a repeat, such as (a+)+."

_SECONDS, _SECONDS_PER_CHARACTER = 0.25, 2e-6
_LONGEST_PATTERN, _MOST_REPEATS = 2000, 100_000
_EDGE = r"(?!(?<=\p{L})\p{L})(?!(?<=\d)\d)"
"""A match does not cut a word or a number."""


def values_for(field: Field, text: str) -> list[Found]:
    """In the text's order."""
    if field.choices:
        ordered, pattern = _of_choices(field.choices)
        return [
            Found(found.start(), found.end(), ordered[(found.lastindex or 1) - 1]) for found in pattern.finditer(text)
        ]
    if field.pattern:
        with suppress(TimeoutError):
            return _matches(field.pattern, text)
        return []
    from demur.values.finding import values_in  # Its patterns take 50 ms to compile.

    return values_in(text, field.type, field.date_order, field.decimal_mark)


def stalls_on(field: Field, pages: Iterable[str]) -> bool:
    """Whether its pattern, if it has one, would run on and on."""
    try:
        if field.pattern:
            _matches(field.pattern, "\n".join(pages))
    except TimeoutError:
        return True
    return False


def fault_of_pattern(pattern: object) -> str | None:
    if not isinstance(pattern, str) or not pattern.strip():
        return r"The pattern is empty, or is no text. Give a regular expression, such as '\d{5}'."
    # Compiling writes out each counted repeat, and those of groups within groups multiply.
    of_groups, of_any = (
        list(map(int, regex.findall(rf"{mark}\{{(\d+)", pattern[:_LONGEST_PATTERN]))) for mark in (r"\)", r"(?<!\))")
    )
    if len(pattern) > _LONGEST_PATTERN or math.prod(filter(None, of_groups)) * max([1, *of_any]) > _MOST_REPEATS:
        return "The pattern is too large. Shorten it, or lower its counts."
    try:
        regex.compile(pattern)
        _whole(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        return f"The pattern is no regular expression ({first_line(error)}). Correct it."
    return None


def _matches(pattern: str, text: str) -> list[Found]:
    found = _whole(pattern).finditer(text, timeout=_SECONDS + _SECONDS_PER_CHARACTER * len(text))
    return [Found(one.start(), one.end(), " ".join(one[0].split())) for one in found if one[0].strip()]


@lru_cache(maxsize=64)
def _whole(pattern: str) -> regex.Pattern[str]:
    """People write ^ and $ to mean the whole value, which is how every pattern is meant."""
    bare = regex.sub(r"(?<=^(?:\(\?[a-z]+\))?)\^|(?<!\\)\$$", "", pattern)
    return regex.compile(f"{_EDGE}(?:{bare}){_EDGE}")


@lru_cache(maxsize=64)
def _of_choices(choices: tuple[str, ...]) -> tuple[list[str], regex.Pattern[str]]:
    """The longest is tried first, so that "Gift card" is not taken for "Card"."""
    ordered = sorted(choices, key=len, reverse=True)
    return ordered, regex.compile(rf"(?<!\w)(?:{'|'.join(f'({_spellings(one)})' for one in ordered)})(?!\w)")


def _spellings(choice: str) -> str:
    if len(choice) < 3 and choice.isupper():  # "A" and "US" are no words.
        return str(regex.escape(choice))
    words = r"[\s-]*".join(map(regex.escape, regex.split(r"(?<=\w)[\s-]+(?=\w)", choice)))
    return f"(?i:{words}{'s?' * (len(choice) > 3 and choice[-1].isalpha())})"
