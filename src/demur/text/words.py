"""Words and punctuation marks, with their offsets."""

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(
    rf"""
    \d{{1,32}}(?:[.,]\d{{1,32}}){{1,8}}                # 1,000.5
    | (?<=\w)['\u2019]s\b                              # 's
    | [[\p{{L}}\p{{N}}]--[{_UNSPACED}]][[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]{{0,63}}
    | (?![\s\x1c-\x1f\ufeff])\X                        # any other character, with its marks
    """,
    regex.VERBOSE | regex.VERSION1,
)
_SHOUTED = regex.compile(r"(?<!\S)(?=[^\sa-z]*[A-Z])(?:[^\sa-z]++ ){3,}[^\sa-z]++(?!\S)")
_SENTENCE_START = regex.compile(r"(?<=^\W{0,3}|[.!?] )[a-z]")
_LOWER_CASE = {code: code + 32 for code in (*range(ord("A"), ord("Z") + 1), *range(0xC0, 0xD7), *range(0xD8, 0xDF))}

QUESTION_WORDS = frozenset("what who whom whose where when which why how".split())
NEGATIONS = frozenset("not no never none nor neither cannot without nothing nobody t".split())
STOP_WORDS = (
    QUESTION_WORDS
    | NEGATIONS
    | frozenset(
        """a about above across after again against all along also although am among an and another any are aren
        around as at be because been before being below between both but by can could couldn d did didn do does
        doesn doing don done down during each either else ever every few for from further had hadn has hasn have
        haven having he her here hers herself him himself his however i if in into is isn it its itself just least
        less ll m many may me might more most much must my myself now of off on once only onto or other others our
        ours out over own per re s same shall she should shouldn since so some such than that the their theirs them
        themselves then there these they this those though through thus to too toward towards under until up upon
        us ve very via was wasn we were weren whether while will with within would wouldn yet you your yours""".split()
    )
)


def word_spans(text: str) -> list[tuple[int, int]]:
    return [match.span() for match in _WORD.finditer(text)]


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def without_shouting(text: str) -> str:
    """Sentences in capitals become ordinary ones, of the same length. Encoders see a word in capitals as fragments."""

    def calm(found: regex.Match[str]) -> str:
        words = found[0].split()
        if sum(word.lower() in STOP_WORDS for word in words) < max(1, len(words) // 10):
            return str(found[0])  # A list of acronyms or of constants.
        return str(_SENTENCE_START.sub(lambda start: start[0].upper(), found[0].translate(_LOWER_CASE)))

    return str(_SHOUTED.sub(calm, text))


def match_case(word: str, model: str) -> str:
    """`word` in the letter case of `model`."""
    if len(model) > 1 and model.isupper():
        return word.upper()
    return word.capitalize() if model[:1].isupper() else word
