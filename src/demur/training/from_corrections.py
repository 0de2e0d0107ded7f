"""Adapting a reader to a corrected table. The run sizes itself, and holds some documents out to measure its gain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath

from msgspec.structs import replace

from demur.answering.fields import Field
from demur.answering.request import requests_on_document
from demur.augment.chances import Chances
from demur.augment.layouts import gold_in
from demur.digests import digest
from demur.errors import DemurError, count_of
from demur.labels.example import Example, Gold
from demur.labels.judged.judgements import Judgement
from demur.readers.parts import Parts
from demur.retrieval.cutting import passages_of
from demur.retrieval.passage import Passage
from demur.retrieval.scope import Scope
from demur.tasks.corrections import Corrected, Quote, corrected_in, score_of
from demur.training.job import Job, require_a_start
from demur.training.mixture import Share, sample_of
from demur.training.recipes import BUDGETS, RECIPES, Recipe

FEWEST_TO_MEASURE = 10
"""Documents. With fewer, all are needed for learning, and a score would be mostly chance."""

_HELD_OUT_ONE_IN = 5
_PASSES, _FEWEST_PASSES, _USUAL_LABELS = 6, 2, 400
"""How often each example is seen. The passes fall as the labels grow, until they add up to so many."""
_REPLAYED = {"forms": 0.12, "relations": 0.15, "rows": 0.05, "tables": 0.05}
"""Generated sets, as shares of the run. Many of their questions have no answer, so the reader still declines."""
_SETTINGS = {"batch": 4, "warmup_steps": 8, "validation_questions": 8}
_EDITS = Chances(retype=0.15)
_PASSAGES_WITHOUT = 2


@dataclass(frozen=True)
class Adapting:
    job: Job
    learned: list[Corrected]
    held_out: list[Corrected]

    def gain(self, before: Parts, after: Parts) -> str:
        if not self.held_out:
            return (
                f"It learned from {count_of(len(self.learned), 'document')}, which are too few to measure what it "
                f"gained. Correct at least {FEWEST_TO_MEASURE}."
            )
        old, new = (score_of(parts, self.held_out) for parts in (before, after))
        verdict = "" if new.right - new.wrong > old.right - old.wrong else f" That is no gain over {before.name}."
        return (
            f"It learned from {len(self.learned)} documents. On {len(self.held_out)} others, it has {new.right} of "
            f"{new.fields} fields right and {new.wrong} wrong. {before.name} has {old.right} right and {old.wrong} "
            f"wrong.{verdict}"
        )


def plan_adapting(recipe: Recipe, out: Path, table: Path, rows: Sequence[Judgement], scope: Scope) -> Adapting:
    require_a_start("adapt", recipe, out)
    documents = sorted(corrected_in(table, rows, scope), key=lambda one: digest("held out", PurePath(one.source).name))
    cut = len(documents) // _HELD_OUT_ONE_IN if len(documents) >= FEWEST_TO_MEASURE else 0
    own = [example for one in documents[cut:] for example in examples_of(one)]
    if not own:
        raise DemurError(f"The corrections in {table} reach over headings or cells. Select words that stand together.")
    share, samples = 1 - sum(_REPLAYED.values()), {name: sample_of(name, 50) for name in _REPLAYED}
    shares = [Share(name="corrections", size=len(own), weight=share, teach="none", edits=_EDITS)]
    shares += [
        Share(name=name, size=50, weight=weight, teach="none", edits=_EDITS, generate=name)
        for name, weight in _REPLAYED.items()
    ]
    job = Job(
        name="adapt",
        recipe=_sized(recipe, len(own), share),
        train=[*own, *(example for sample in samples.values() for example in sample)],
        dev=[example for one in documents[:cut] for example in examples_of(one)] or own,
        train_name=table.name,
        held_out=False,
        out=out,
        shares=shares,
        keeps_scorer=True,
    )
    return Adapting(job, documents[cut:], documents[:cut])


def _sized(recipe: Recipe, labels: int, share: float) -> Recipe:
    """What its user has set stays."""
    usual, passes = RECIPES["adapt"], max(_FEWEST_PASSES, min(_PASSES, _USUAL_LABELS / labels))
    changes = {name: value for name, value in _SETTINGS.items() if getattr(recipe, name) == getattr(usual, name)}
    if all(getattr(recipe, name) == getattr(usual, name) for name in BUDGETS):
        changes["examples"] = round(passes * labels / share)
    return replace(recipe, **changes)


def examples_of(corrected: Corrected) -> Iterator[Example]:
    """On the very passages that `extract` would read."""
    requests = requests_on_document(list(corrected.labels), corrected.document, corrected.source)
    for request, (field, quotes) in zip(requests, corrected.labels.items(), strict=True):
        read = request.queries[0].passages
        for quote in quotes:
            placed = ((one, _gold(one, quote)) for one in _read_first(read, corrected))
            if found := next((pair for pair in placed if pair[1]), None):
                yield _example(corrected, field, *found)
        words = [_folded(quote.text) for quote in quotes]
        without = [
            one
            for one in read
            if not any(
                own in _folded(one.text) or _touches(one, quote) for own, quote in zip(words, quotes, strict=True)
            )
        ]
        yield from (_example(corrected, field, one, None) for one in without[: _PASSAGES_WITHOUT - bool(quotes)])


def _read_first(read: Sequence[Passage], corrected: Corrected) -> Iterator[Passage]:
    yield from read
    yield from passages_of(corrected.document, corrected.source)


def _gold(passage: Passage, quote: Quote) -> Gold | None:
    return gold_in(passage, Gold(quote.text, quote.start), quote.page)


def _touches(passage: Passage, quote: Quote) -> bool:
    own = (one for one in passage.excerpts if (one.page or 1) - 1 == quote.page)
    return any(one.offset < quote.start + len(quote.text) and quote.start < one.offset + len(one.text) for one in own)


def _folded(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _example(corrected: Corrected, field: Field, passage: Passage, gold: Gold | None) -> Example:
    name = digest(corrected.source, field.name, passage.text, repr(gold)).hex()[:16]
    answers = (gold,) if gold else ()
    return Example(id=name, question=field.wordings[0], context=passage.text, answers=answers, article=corrected.source)
