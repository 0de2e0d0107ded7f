"""Telling several answers apart: one name comes in full, in short and as the role that a contract gives it."""

from collections.abc import Iterator

import regex

from demur.metrics import normalise

_BETWEEN = regex.compile(r"(?<=\S)(?:,?\s+(?:and|AND)\.?\s+(?=\p{Lu})|;\s+(?:and\s+)?)")
_IN_BRACKETS = regex.compile(r"\s*\([^()]*\)")
_QUOTED = regex.compile(r"[\"\u201c']([^\"\u201c\u201d]{1,60}?)[,.]?[\"\u201d']\s*(?:\)|or\b|and\b|,)")
_DESCRIPTION = regex.compile(r",?\s*\((?:[^()]*[\"\u201c])|,\s+(?:an?|with|having|whose)\s+\p{L}")
_LEGAL_FORMS = frozenset(
    "inc incorporated corp corporation co company ltd limited llc llp lp plc gmbh ag sa nv bv".split()
)
_WITHIN_NAMES = frozenset("of the and for de van von".split())


def listed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The items of an answer that is a list. "Hall and Sons" is one name, as each half is one word."""
    cuts = [found.span() for found in _BETWEEN.finditer(text, start, end)]
    edges = [start, *(edge for cut in cuts for edge in cut), end]
    spans = list(zip(edges[::2], edges[1::2], strict=True))
    for low, high in spans if all(len(text[low:high].split()) > 1 for low, high in spans) else [(start, end)]:
        described = _DESCRIPTION.search(text, low + 1, high)
        yield low, described.start() if described else high


def is_defined_term(answer: str, text: str) -> bool:
    """Whether the text introduces it in quotes, as in `Tern Ltd (the "Seller")`, to stand for a longer name.

    "Seller and Buyer" is such a term too, if both are.
    """
    terms = set(map(normalise, _QUOTED.findall(text)))
    return normalise(answer) in terms or terms.issuperset(map(normalise, _BETWEEN.split(answer)))


def is_name(answer: str) -> bool:
    """Most of its words have a capital. "a Delaware corporation" describes a name, and is none."""
    words = [word for word in answer.split() if word[0].isalpha()]
    lower_case = sum(word.islower() and word not in _WITHIN_NAMES for word in words)
    return bool(words) and (words[0] == "the" or not words[0].islower()) and 3 * lower_case <= len(words)


def is_same(one: str, other: str) -> bool:
    """The same words, the first few of them, or their initials."""
    short, long = sorted((_core(one), _core(other)), key=len)
    if not any(map(str.isalpha, one + other)):
        return short == long
    initials = "".join(word[:1] for word in long)
    return long[: len(short)] == short or long[-len(short) :] == short or short in ([initials], ["".join(long)])


def _core(name: str) -> list[str]:
    words = normalise(_IN_BRACKETS.sub("", name).replace("-", " ")).split()
    return [word for word in words if word not in _LEGAL_FORMS] or words or [name]
