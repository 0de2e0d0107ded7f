"""The model-labelled questions in this folder, each put to its passage."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from demur.augment.layouts import gold_in
from demur.documents.blocks import ParsedDocument
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.errors import warn
from demur.labels.example import Example, Gold
from demur.retrieval.cutting import LONGEST, passages_of, title_of, whole_passage
from demur.retrieval.index import index_of
from demur.retrieval.passage import Passage
from recipes.mixture.debian import Manuals, article_of

HERE = Path(__file__).parent
NO_ANSWER = "-"


def rows_of(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def occurrences(quote: str, text: str) -> list[Gold]:
    """`quote` has its white space folded. `[[ ]]` marks the answer among neighbouring words."""
    before, answer, after = re.split(r"\[\[|\]\](?!\])", quote, maxsplit=2) if "[[" in quote else ("", quote, "")
    pattern = "{}({}){}".format(*(re.escape(part).replace(r"\ ", r"\s+") for part in (before, answer, after)))
    return [Gold(found[1], found.start(1)) for found in re.finditer(pattern, text)]


def place_of(passage: Passage) -> int:
    """Where its own text ends in the document."""
    last = passage.pieces[-1]
    return passage.excerpts[last.excerpt].offset + last.offset + last.end - last.start


def on_manuals(manuals: Manuals) -> Iterator[Example]:
    """Offsets only say where to look, so that a package's next version still fits."""
    cut = cache(lambda source: passages_of(manuals.document(source), source))
    for number, (source, place, start, answer, question) in enumerate(rows_of(HERE / "questions" / "manuals.tsv")):
        found = occurrences(answer, manuals.document(source).pages[0]) if start else []
        gold = min(found, key=lambda one: abs(one.start - int(start)), default=None)
        if start and not gold:
            warn(f"{source} no longer says {answer!r}.")
            continue
        nearest = sorted(cut(source), key=lambda passage: abs(place_of(passage) - int(place)))
        yield from _put(f"m{number}", question, gold, nearest[:3], article_of(source))


def on_contracts(cuad: Sequence[Example]) -> Iterator[Example]:
    texts = {example.article: example.context for example in cuad}
    cut = cache(lambda title: passages_of(document_of(texts[title])))
    for number, (title, place, start, end, question) in enumerate(rows_of(HERE / "questions" / "contracts.tsv")):
        gold = Gold(texts[title][int(start) : int(end)], int(start)) if start else None
        nearest = sorted(cut(title), key=lambda passage: abs(place_of(passage) - int(place)))
        yield from _put(f"c{number}", question, gold, nearest[:3], title.lower())


def on_invented_documents() -> Iterator[Example]:
    for labels in sorted((HERE / "documents").glob("*.tsv")):
        path = next(other for other in labels.parent.glob(f"{labels.stem}.*") if other != labels)
        document = extract(path.read_bytes(), path.name)
        text, index, article = document.pages[0], index_of([document]), title_of_invented(document, path)
        for number, (question, answer) in enumerate(rows_of(labels)):
            gold = None if answer == NO_ANSWER else occurrences(answer, text)[0]
            name = f"{labels.stem}-{number}"
            if len(text) > LONGEST:
                ranked = index.ranked(question, None)
                yield from _put(name, question, gold, ranked, article)
            elif number % 2:  # A short text is also passed as a str, which is read as it is.
                yield Example(
                    id=name, question=question, context=text, answers=(gold,) if gold else (), article=article
                )
            else:
                yield from _put(name, question, gold, [whole_passage(document)], article)


def title_of_invented(document: ParsedDocument, path: Path) -> str:
    return title_of(document, path.name) or document.text_of(document.blocks[0])


def _put(name: str, question: str, gold: Gold | None, passages: Sequence[Passage], article: str) -> Iterator[Example]:
    """To the first passage that holds the answer. Nothing if none does, as when it runs across a table's cells."""
    for passage in passages:
        if (placed := gold and gold_in(passage, gold)) or not gold:
            answers = (placed,) if placed else ()
            yield Example(id=name, question=question, context=passage.text, answers=answers, article=article)
            return
