"""Which writing systems a text is in."""

import unicodedata
from collections import Counter
from functools import cache

_SAMPLE = 2000


@cache
def _script(character: str) -> str | None:
    """Unicode's name for a letter begins with its script."""
    return unicodedata.name(character, "unknown").split()[0].title() if character.isalpha() else None


def count_scripts(text: str) -> Counter[str]:
    """Letters by script, in an even sample of the text."""
    return Counter(filter(None, map(_script, text[:: len(text) // _SAMPLE + 1])))


def unknown_script(text: str, known: list[str]) -> str | None:
    """The text's main script outside `known`, if most of its letters are outside."""
    if text.isascii() and "Latin" in known:
        return None
    counts = count_scripts(text)
    others = Counter({script: count for script, count in counts.items() if script not in known})
    return others.most_common(1)[0][0] if 2 * others.total() > counts.total() else None
