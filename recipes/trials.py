"""The held-out questions that the shipped readers are calibrated on, by the set that they come from."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import msgspec

from demur.augment.chances import Chances
from demur.augment.everyday import EverydayEditor
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.labels.example import Example, split_by_paragraph
from demur.retrieval.index import index_of, query_on_text
from demur.tasks.calibrate import Trial, article_trials
from demur.training.mixture import read_mixture
from demur.training.recipes import RECIPES
from recipes.mixture.debian import PRODUCTS, Manuals
from recipes.mixture.labelled import HERE, rows_of

SQUAD = "squad"

_AS_PEOPLE_ASK = Chances(retype=0.2, distract=0.2)
_MOST_OF_A_SET = {"queries": 500, "stories": 100, "chats": 0, "generated": 0, "clauses": 100}
_ASKED_ELSEWHERE_ONE_IN = 4


def held_out_of(mixture: Path) -> dict[str, list[Example]]:
    sets: dict[str, list[Example]] = {}
    for example in read_mixture(mixture, RECIPES["base"].held_out).dev:
        sets.setdefault(example.id.partition("/")[0], []).append(example)
    sizes = {name: _MOST_OF_A_SET.get(name, len(own)) for name, own in sets.items()}
    return {name: sample_of(own, sizes[name]) for name, own in sets.items() if sizes[name]}


def sample_of(examples: list[Example], count: int) -> list[Example]:
    return examples if count >= len(examples) else split_by_paragraph(examples, count, 0)[0]


def on_paragraphs(sets: dict[str, list[Example]]) -> dict[str, list[Trial]]:
    """SQuAD stays as it is. In the other sets some questions are retyped, and some put to the wrong passage."""
    trials = {}
    for name, examples in sets.items():
        editor, random = EverydayEditor(examples), Random(0)
        asked = examples if name == SQUAD else [editor.edited(one, _AS_PEOPLE_ASK, random) for one in examples]
        pairs = ((one, query_on_text(one.question, one.context)) for one in asked)
        trials[name] = [(one, query) for one, query in pairs if not query.retrieved]
    return trials


def on_documents(sets: dict[str, list[Example]], mixture: Path, of_squad: int) -> dict[str, list[Trial]]:
    return {
        SQUAD: list(article_trials(sets[SQUAD], of_squad)),
        "queries": list(_in_an_encyclopedia(sets["queries"])),
        "manuals": list(_in_whole_manuals(sets["manuals"], Manuals(mixture.parent / "packages"))),
        "documents": list(_in_invented_documents(sets["documents"])),
    }


def _in_an_encyclopedia(examples: Sequence[Example]) -> Iterator[Trial]:
    """Each paragraph is a document. Some articles are left out, which leaves their questions without an answer."""
    missing = {one.article for one in examples[::_ASKED_ELSEWHERE_ONE_IN]}
    kept = {one.context: one.article for one in examples if one.article not in missing}
    index = index_of([msgspec.structs.replace(document_of(text), title=title) for text, title in kept.items()])
    for one in examples:
        yield replace(one, answers=(), unplaced=()) if one.article in missing else one, index.query(one.question)


def _in_whole_manuals(examples: Sequence[Example], manuals: Manuals) -> Iterator[Trial]:
    """Of all of its product's pages, and some of another product's. One that its passage does not answer is left
    out, as another passage might."""
    sources = sorted({row[0] for row in rows_of(HERE / "questions" / "manuals.tsv")})
    indexes = {}
    for package, product in PRODUCTS.items():
        own = [source for source in sources if source.startswith(f"{package}/")]
        indexes[product] = index_of(list(map(manuals.document, own)), own)
    random = Random(0)
    for number, one in enumerate(example for example in examples if example.answerable):
        product = one.article.split()[0]
        yield one, indexes[product].query(one.question)
        if number % _ASKED_ELSEWHERE_ONE_IN == 0:
            other = random.choice([name for name in indexes if name != product])
            yield replace(one, answers=()), indexes[other].query(one.question)


def _in_invented_documents(examples: Sequence[Example]) -> Iterator[Trial]:
    """Their unanswerable questions are answered nowhere in the document."""
    for one in examples:
        if (path := HERE / "documents" / f"{one.id.partition('/')[2].rpartition('-')[0]}.md").exists():
            yield one, index_of([extract(path.read_bytes(), path.name)], [path.name]).query(one.question)
