"""Which words are English, and which word a typing error was meant to be."""

from collections.abc import Callable, Collection
from functools import cache
from typing import Any

_SHORTEST_WORD, _SHORTEST_WITHOUT_A_MODEL, _SHORTEST_NAME = 4, 6, 7
_SHORTEST_WITH_TWO_ERRORS = 8


@cache
def _english() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(distance=1)


def is_english(word: str) -> bool:
    return word in _english()


def meant(word: str, known: Callable[[], Collection[str]], is_name: bool = False) -> str | None:
    """The known word that `word` is a slip for, or else the English one. None if it seems to be no slip.

    A name is corrected only if it is long and one letter off, since it may be that of something else.
    """
    from rapidfuzz.distance import OSA
    from rapidfuzz.process import extract

    if len(word) < (_SHORTEST_NAME if is_name else _SHORTEST_WORD) or is_english(word):
        return None
    errors = 2 if len(word) >= _SHORTEST_WITH_TWO_ERRORS and not is_name else 1
    found = extract(word, known(), scorer=OSA.distance, score_cutoff=errors, limit=None)
    near = [(distance, other) for other, distance, _ in found]
    if not near and not is_name and len(word) >= _SHORTEST_WITHOUT_A_MODEL:
        near = [(1, other) for other in _english().candidates(word) or ()]
    # The first letter is seldom the wrong one, and "unvested" is no slip for "invested".
    ranked = sorted((distance, -_english()[other], other) for distance, other in near if other[0] == word[0])
    return str(ranked[0][2]) if ranked else None
