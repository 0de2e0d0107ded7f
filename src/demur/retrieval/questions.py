"""A question as people type it: what is only politeness, what is a slip, and what is a name."""

from collections.abc import Callable, Collection

import regex

from demur.retrieval.terms import words_of
from demur.text.spelling import meant
from demur.text.words import STOP_WORDS, match_case

_OPENING = regex.compile(
    r"""(?:(?:
        (?:hi|hello|hey|hiya|good\ (?:morning|afternoon|evening))(?:\ (?:there|all|everyone|team|folks|guys))?
        | (?-i:[Oo]k(?:ay)?|OK(?=,)) | so | um+ | please | pls | sorry(?:\ to\ bother\ you)? | excuse\ me
        | (?:just\ )?(?:a\ |one\ )?(?:quick|silly|dumb|stupid)\ (?:question|one|q)
        | (?:can|could|would|will)\ (?:you|u|someone|anyone|somebody)\ (?:please\ |pls\ |kindly\ )?
          (?:tell\ me|let\ me\ know|remind\ me|explain|help\ me(?:\ find(?:\ out)?)?)
        | (?:do\ you|does\ anyone|anyone)\ (?:happen\ to\ )?know | (?:tell|remind)\ me
        | i(?:\ was|\ am|['\u2019]?m)\ (?:just\ )?(?:wondering|curious)
        | i(?:\ would\ like|['\u2019]?d\ like|\ want|\ need)\ to\ know
    )(?:[,:;!.?]+\s*|\s+(?:[-\u2013]\s+)?))+""",
    regex.IGNORECASE | regex.VERBOSE,
)
_CLOSING = regex.compile(
    r"(?r)(?:(?:[,.!?-]\s*|(?<!\b(?:of|the|an?|to|gives?|says?|as\ (?:you|they|we|i)))\s+(?-i:(?=[a-z])))"
    r"(?:please|pls|thanks?(?:\ you)?(?:\ in\ advance|\ a\ lot|\ so\ much)?|thx|cheers))+[\s.!?]*$",
    regex.IGNORECASE,
)
_PLAIN_WORD = regex.compile(r"(?<![\p{L}\d'\u2019./-])[A-Za-z][a-z]+(?![\p{L}\d'\u2019/(-]|\.\w)")
_SENTENCE_START = regex.compile(r"(?:^|[.!?:]\s)\W*(\w+)")
CHAT_WORDS = frozenset("ok im ive dont doesnt cant wont isnt whats wheres hows whos whens gonna wanna gotta".split())


def without_greetings(question: str) -> str:
    opening = _OPENING.match(question := question.strip())
    bare = question[opening.end() if opening else 0 :]
    bare = _CLOSING.sub(lambda closing: "?" if "?" in closing[0] else "", bare, count=1)
    return bare if any(word.lower() not in STOP_WORDS for word in words_of(bare)) else question


def corrected(question: str, is_known: Callable[[str], bool], vocabulary: Callable[[], Collection[str]]) -> str:
    def correct(found: regex.Match[str]) -> str:
        word: str = found[0]
        if word.lower() in STOP_WORDS | CHAT_WORDS or is_known(word):
            return word
        return match_case(meant(word.lower(), vocabulary, is_name=word[0].isupper()) or word, word)

    return str(_PLAIN_WORD.sub(correct, question))


def names_in(question: str) -> list[str]:
    """Words whose capitals or digits mark them. In a question that is all in capitals, capitals mark nothing."""
    words = [word for word in words_of(question) if (word.isalnum() and word.isascii()) or word[0].isupper()]
    opening = set(_SENTENCE_START.findall(question))
    capitals_mark = any(word.islower() for word in words)
    return [
        word
        for word in dict.fromkeys(words)
        if len(word) > 1
        and word.lower() not in STOP_WORDS | CHAT_WORDS
        and word[0].isalpha()
        and (not word.isalpha() or (capitals_mark and not word.islower() and not (word in opening and word.istitle())))
    ]
