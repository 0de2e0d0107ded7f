"""What a question's own words tell: the sort of answer that it asks for, and how much of it a text holds."""

import re
from functools import lru_cache

from demur.retrieval.query import Query
from demur.retrieval.terms import Term, terms_of, words_of
from demur.text.words import QUESTION_WORDS

_OPENING = r"(?:^|[.?!,;:]\s*)"
_AUXILIARIES = "can|could|may|must|should|will|would|do|does|did|is|are|am|was|were|has|have"
_HOW_MUCH = r"\bhow (?:many|much|long|often|old|big|large|far|high|soon|fast)\b"
_ASKS = {
    "how": r"\bhow (?:do|does|can|could|should|would|to|is|are|did)\b|\b(?:steps?|procedure|way to|ways to)\b"
    r"|\bwhat (?:do|should|can|must) (?:i|we) do\b|\bwhere (?:do|can) i\b|\b(?:want|need|like|trying) to\b",
    "whether": rf"{_OPENING}(?:{_AUXILIARIES})(?:n'?t)?\b",
    "a list": r"\b(?:list|kinds?|types?|sorts?) of\b|\b(?:what|which) (?:\w+ ){0,3}are\b|^list\b|\bwhat .*\bneed\b",
    "why": r"\b(?:why|explain|describe|purpose|use of|uses of|function of|mean|means|meant|happens?|difference)\b"
    r"|\bwhat(?: is|'?s| does| are) .*\b(?:for|do)\W*$|\btell me about\b",
    "a remedy": r"\b(?:can'?t|cannot|won'?t|doesn'?t|isn'?t|not working|fails?|fix|problem|keeps|error)\b",
    "an amount": _HOW_MUCH,
    "a value": rf"{_HOW_MUCH}|\b(?:who|whom|whose|when|which)\b"
    r"|\b(?:default|maximum|minimum|max|min|name|number|date|version|port|price|size|total|address|called|year)\b",
}
_PATTERNS = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _ASKS.items()}
ASKS = (*_ASKS, "keywords", "more than a value")


@lru_cache(maxsize=2048)
def terms_in(text: str) -> frozenset[Term]:
    return frozenset(terms_of(text))


class Wording:
    def __init__(self, query: Query) -> None:
        question = query.question.replace("\u2019", "'")
        self.words = set(words_of(question.lower()))
        self.asks = {name for name, pattern in _PATTERNS.items() if pattern.search(question)}
        if self.asks <= {"a value"} and QUESTION_WORDS.isdisjoint(self.words):
            self.asks.add("keywords")
        if self.asks & {"how", "whether", "why", "a remedy"}:
            self.asks.add("more than a value")
        rarities = query.rarities or dict.fromkeys(terms_of(question), 1.0)
        self.shares = {term: rarity / sum(rarities.values()) for term, rarity in rarities.items()}
        """Each term's share of the question. A rare one has more."""

    def held_by(self, text: str) -> frozenset[Term]:
        return terms_in(text).intersection(self.shares)

    def share(self, terms: frozenset[Term]) -> float:
        return sum(self.shares[term] for term in terms)

    def share_in(self, text: str) -> float:
        """How much of the question the text holds."""
        return self.share(self.held_by(text))

    def share_of(self, text: str) -> float:
        """How much of the text the question holds."""
        terms = terms_in(text)
        return len(terms.intersection(self.shares)) / (len(terms) or 1)
