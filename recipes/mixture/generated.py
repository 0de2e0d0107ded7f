"""Questions made by rule from a manual's structure: a term has a meaning, and a table's cell a row and a column."""

import re
from collections.abc import Iterator
from random import Random

from demur.augment.layouts import gold_in
from demur.documents.blocks import Block, ParsedDocument
from demur.labels.example import Example, Gold
from demur.retrieval.cutting import passages_of
from demur.text.sentences import sentence_spans
from recipes.mixture.debian import PRODUCTS, Manuals, article_of
from recipes.mixture.labelled import HERE, rows_of

_MOST_FROM_A_FILE = 25
_FOR_THE_MEANING = (
    "What does {term} do?",
    "What is {term} for in {product}?",
    "{product} {term}",
    "what does {term} mean",
)
_FOR_THE_TERM = ("Which {kind} {does}?", "What {product} {kind} {does}?", "is there a {kind} that {does}")
_FOR_A_CELL = ("What is the {column} of {row}?", "{row} {column}", "Which {column} does {row} have in {product}?")
_NAME = re.compile(r"-{0,2}[A-Za-z][\w.-]*")
_DOES = re.compile(
    r"(?:Sets|Specifies|Controls|Enables|Disables|Determines|Defines|Returns|Shows|Prints|Causes) .{15,110}\."
)


def from_structure(manuals: Manuals) -> Iterator[Example]:
    random = Random(0)
    for source in sorted({row[0] for row in rows_of(HERE / "questions" / "manuals.tsv")}):
        document, product = manuals.document(source), PRODUCTS[source.partition("/")[0]]
        passages = passages_of(document, source)
        found = [*_on_terms(document, product, random), *_on_cells(document, product, random)]
        for number, (question, gold, needed) in enumerate(random.sample(found, min(len(found), _MOST_FROM_A_FILE))):
            for passage in passages:
                if (placed := gold_in(passage, gold)) and gold_in(passage, needed):
                    name, article = f"{source}-{number}", article_of(source)
                    yield Example(id=name, question=question, context=passage.text, answers=(placed,), article=article)
                    break


def _on_terms(document: ParsedDocument, product: str, random: Random) -> Iterator[tuple[str, Gold, Gold]]:
    """Each question, its answer, and the text that must stand beside the answer."""
    for index, (term, meaning) in enumerate(zip(document.blocks, document.blocks[1:], strict=False)):
        if term.kind != "term" or index not in meaning.leads or meaning.kind != "paragraph":
            continue
        name, text = _NAME.match(document.text_of(term)), document.text_of(meaning)
        sentence = text[: sentence_spans(text)[0][1]]
        if not name or name[0].isalpha() or not 4 <= len(sentence.split()) <= 25:
            continue
        named, said = Gold(name[0], term.start), Gold(sentence.rstrip("."), meaning.start)
        if _DOES.fullmatch(sentence):
            kind, does = "option" if name[0][0] == "-" else "setting", said.text[0].lower() + said.text[1:]
            yield random.choice(_FOR_THE_TERM).format(kind=kind, does=does, product=product), named, said
        else:
            yield random.choice(_FOR_THE_MEANING).format(term=name[0], product=product), said, named


def _on_cells(document: ParsedDocument, product: str, random: Random) -> Iterator[tuple[str, Gold, Gold]]:
    for row in (block for block in document.blocks if len(block.cells) > 2 and block.cells[0].columns):
        key, cell = _quote(document, row, 0), random.randrange(1, len(row.cells))
        value, columns = _quote(document, row, cell), row.cells[cell].columns
        if columns and len(key.text.split()) <= 4 and len(value.text.split()) <= 12:
            column = document.pages[0][columns[-1][1] : columns[-1][2]].lower()
            yield random.choice(_FOR_A_CELL).format(column=column, row=key.text, product=product), value, key


def _quote(document: ParsedDocument, row: Block, cell: int) -> Gold:
    return Gold(document.pages[0][row.cells[cell].start : row.cells[cell].end], row.cells[cell].start)
