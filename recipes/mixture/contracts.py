"""CUAD's clause questions, in everyday words and each on its passage."""

from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

from demur.augment.layouts import gold_in
from demur.data.example import Example
from demur.documents.formats.plain import document_of
from demur.retrieval.cutting import passages_of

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
}
_SHORT = ("Document Name", "Parties", "Agreement Date", "Effective Date")
_LONGEST_VALUE, _LONGEST_CLAUSE = 10, 35
"""In words."""


def in_everyday_words(cuad: Sequence[Example]) -> Iterator[Example]:
    random, cut = Random(0), cache(lambda text: passages_of(document_of(text)))
    for example in cuad:
        if (category := example.question.split('"')[1]) not in WORDINGS:
            continue
        longest = _LONGEST_VALUE if category in _SHORT else _LONGEST_CLAUSE
        # A party's one-word answers are the roles by which the contract calls it.
        golds = [gold for gold in example.answers if 1 + (category == "Parties") <= len(gold.text.split()) <= longest]
        gold = random.choice(golds) if golds else None
        for passage in cut(example.context) if gold else ():
            if gold and (placed := gold_in(passage, gold)):
                question, article = random.choice(WORDINGS[category]), example.article.lower()
                others = [found for other in golds if other != gold and (found := gold_in(passage, other))]
                yield Example(
                    id=example.id, question=question, context=passage.text, answers=(placed, *others), article=article
                )
                break
