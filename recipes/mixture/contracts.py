"""CUAD's clause questions, in everyday words and each on its passage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from random import Random

import regex

from demur.augment.layouts import gold_in
from demur.documents.formats.plain import document_of
from demur.labels.example import Example, Gold
from demur.retrieval.cutting import passages_of
from demur.retrieval.index import index_of
from demur.retrieval.opening import openings_of
from demur.retrieval.passage import Passage
from demur.values.finding import values_in

WORDINGS = {
    "Document Name": ("What is the title of the contract?", "What kind of agreement is this?", "name of the document"),
    "Parties": ("Who are the parties?", "Who is this agreement between?", "Which companies signed it?", "party names"),
    "Agreement Date": ("What is the date of the agreement?", "When was it signed?", "When was this contract made?"),
    "Effective Date": ("When does the agreement take effect?", "When does it start?", "What is the effective date?"),
    "Non-Compete": ("Are we allowed to compete with them?", "Is there a non-compete?"),
    "Exclusivity": ("Is the deal exclusive?", "Can we also work with others?"),
    "No-Solicit Of Employees": ("Can we hire their staff?", "Is poaching employees forbidden?"),
    "Termination For Convenience": ("Can we cancel without a reason?", "Can the contract be ended early at will?"),
    "Change Of Control": ("What happens if one side is bought?", "Does a merger affect the contract?"),
    "Anti-Assignment": ("Can the contract be transferred to someone else?", "Do we need consent to assign it?"),
    "Ip Ownership Assignment": ("Who owns the work that is created?", "Do we keep the rights to what we make?"),
    "Audit Rights": ("Can they inspect our books?", "Is there a right to audit?"),
    "Cap On Liability": ("Is liability limited?", "Is there a cap on damages?"),
    "Insurance": ("Do we have to carry insurance?", "What insurance is required?"),
    "Governing Law": ("What is the governing law?", "Whose law applies?", "Under which laws is it construed?"),
    "Expiration Date": ("How long does the agreement last?", "What is the initial term?", "length of the contract"),
    "Renewal Term": ("For how long does it renew?", "What is the renewal period?", "How long is an extension?"),
    "Notice Period To Terminate Renewal": (
        "How early must we say that we do not want to renew?",
        "What notice prevents an automatic renewal?",
        "notice period for non-renewal",
    ),
}
_SHORT = ("Document Name", "Parties", "Agreement Date", "Effective Date")
_LONGEST_VALUE, _LONGEST_CLAUSE = 10, 35
"""In words."""
_ASKED_IN_VAIN = 0.15
_PLACE = regex.compile(
    r"(?i:laws?\s+of\s+(?:the\s+)?)\K(?:(?i:state|commonwealth|province)\s+of\s+)?\p{Lu}\p{Ll}+(?:\s+\p{Lu}\p{Ll}+)?"
    r"(?=\s*[,.;(]|\s+(?:without|applicable|excluding|regardless|as|and\s+(?:the|shall)))"
)
_OF_NOTICE = regex.compile(r"(?i)\W{0,3}(?:prior|before|in\s+advance|advance|(?:written\s+)?notice)")
_OF_RENEWAL = regex.compile(r"(?i)renew|exten[ds]|additional|successive|further")


def values_of(category: str, clause: Gold) -> list[Gold]:
    """CUAD marks a whole clause where a user asks for one value in it. A clause with two candidates is left out."""
    text = clause.text
    if category == "Governing Law":
        spans = [found.span() for found in _PLACE.finditer(text)][:1]
    elif category in ("Expiration Date", "Renewal Term", "Notice Period To Terminate Renewal"):
        spans = [
            (one.start, one.end)
            for one in values_in(text, "duration")
            if regex.search(r"(?i)day|month|year", text[one.start : one.end])
            and _kind_of_period(text[: one.start], text[one.end :]) == category
        ]
    else:
        return [clause]
    return [Gold(text[start:end], clause.start + start) for start, end in spans if len(spans) == 1]


def _kind_of_period(before: str, after: str) -> str:
    if _OF_NOTICE.match(after):
        return "Notice Period To Terminate Renewal"
    return "Renewal Term" if _OF_RENEWAL.search(before) else "Expiration Date"


def in_everyday_words(cuad: Sequence[Example]) -> Iterator[Example]:
    random, opened = Random(0), lru_cache(maxsize=1)(_Contract)
    for example in sorted(cuad, key=lambda one: one.article):
        if (category := example.question.split('"')[1]) not in WORDINGS:
            continue
        contract = opened(example.context)
        asked = replace(example, question=random.choice(WORDINGS[category]), article=example.article.lower())
        if answered := _on_its_passage(asked, category, contract, random):
            yield answered
        if random.random() < _ASKED_IN_VAIN and (unanswered := _on_another_passage(asked, contract, random)):
            yield unanswered


class _Contract:
    def __init__(self, text: str) -> None:
        document = document_of(text)
        self.passages, self.openings, self.index = passages_of(document), openings_of(document), index_of([document])


def _on_its_passage(example: Example, category: str, contract: _Contract, random: Random) -> Example | None:
    longest = _LONGEST_VALUE if category in _SHORT else _LONGEST_CLAUSE
    # A party's one-word answers are the roles by which the contract calls it.
    values = (value for clause in example.answers for value in values_of(category, clause))
    if not (golds := [gold for gold in values if 1 + (category == "Parties") <= len(gold.text.split()) <= longest]):
        return None
    gold = random.choice(golds)
    for passage in contract.passages:
        if placed := gold_in(passage, gold):
            others = [found for other in golds if other != gold and (found := gold_in(passage, other))]
            return Example(
                id=example.id,
                question=example.question,
                context=passage.text,
                answers=(placed, *others),
                article=example.article,
            )
    return None


def _on_another_passage(example: Example, contract: _Contract, random: Random) -> Example | None:
    """One that `extract` would read in vain. CUAD marks every clause of a kind, so an unmarked passage has none."""

    def is_marked(passage: Passage) -> bool:
        places = [(one.offset, one.offset + len(one.text)) for one in passage.excerpts]
        return any(
            gold.text.lower() in passage.text.lower()
            or any(low < gold.end and gold.start < high for low, high in places)
            for gold in example.answers
        )

    read = [*contract.openings, *contract.index.ranked(example.question)[:2]]
    if not (unmarked := [passage for passage in read if not is_marked(passage)]):
        return None
    context = random.choice(unmarked).text
    return Example(id=f"{example.id}-in-vain", question=example.question, context=context, article=example.article)
