"""Which writing systems a text is in, and whether it is English."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache

from demur.text.words import STOP_WORDS

_SAMPLE = 2000
_ENGLISH_WORDS = frozenset("the of and to is that it for with as are be this by not or from at which you".split())
_FOREIGN_WORDS = frozenset(
    """der die das und ist nicht ein eine mit von dem den zu auf wird wurde im sich le la les des du est une un et
    dans pour sur par au aux \u00e9t\u00e9 el los las del y en que por con una es se fue de il di che della per non
    \u00e8 da um uma n\u00e3o os foi em het een van niet op voor och att \u00e4r som p\u00e5 og er til af nie
    si\u0119 jest na w z ja ei oli ve bir bu yang dan""".split()
)
_FOREIGN_QUESTION_WORDS = frozenset(
    """wie wer wo wann warum welche welcher welches ich kann muss hat sind gibt diese diesen dieser dieses mein meine
    einen quel quelle quels combien quand pourquoi o\u00f9 je ce cette qu\u00e9 cu\u00e1l c\u00f3mo cu\u00e1nto
    cu\u00e1ndo d\u00f3nde qui\u00e9n puedo quale quanto quando perch\u00e9 posso qual como onde hoe wat waar
    wanneer welke ik hur vad hvordan hvad hva jak czy""".split()
)
_ALSO_FOREIGN = frozenset("was is in an am so do me on as or no we of to will also".split())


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


def is_other_language(text: str) -> bool:
    """Whether other languages' commonest words outnumber those of English. It knows the larger Latin-script ones."""
    words = text[:_SAMPLE].lower().split()
    foreign = sum(word in _FOREIGN_WORDS for word in words)
    return foreign >= max(2, len(words) / 12) and foreign > 2 * sum(word in _ENGLISH_WORDS for word in words)


def is_english_question(question: str, sample: Callable[[], str]) -> bool:
    """A few keywords do not show their language. It is then taken for that of `sample`, a text that they are put to."""
    words = re.findall(r"[^\W\d_]{2,}", question.lower())
    foreign = sum(word in _FOREIGN_WORDS or word in _FOREIGN_QUESTION_WORDS for word in words)
    english = sum(word in STOP_WORDS and word not in _ALSO_FOREIGN for word in words)
    return english > foreign if english or foreign else not is_other_language(sample())
