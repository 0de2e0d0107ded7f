"""A document's opening, where its title, its date and its parties stand, whatever words are used to ask for them."""

from msgspec.structs import replace

from demur.documents.blocks import ParsedDocument
from demur.retrieval.cutting import LONGEST
from demur.retrieval.form import Stretch, write_passage
from demur.retrieval.passage import Passage
from demur.text.sentences import sentence_spans

_FURTHEST = 15_000
"""In characters. A cover and a table of contents may stand before the first real paragraph."""
_FEWEST_WORDS = 18
_LONGEST_LAID_OUT = 4 * LONGEST


def openings_of(document: ParsedDocument, source: str | None = None) -> list[Passage]:
    """The very beginning. If that holds no whole sentence, also the place where the running text begins."""
    first = _from(document, 0)
    prose = next((index for index in range(len(document.blocks)) if _is_prose(document, index)), 0)
    before = sum(len(" ".join(document.text_of(block).split())) for block in document.blocks[:prose])
    is_covered = before < LONGEST / 2 or before > _FURTHEST
    return [
        replace(write_passage(document, part, "", source), is_opening=True, relevance=0, coverage=0)
        for part in ([first] if is_covered else [first, _from(document, prose)])
    ]


def _is_prose(document: ParsedDocument, index: int) -> bool:
    words = document.text_of(document.blocks[index])[:_LONGEST_LAID_OUT].split()
    return len(words) >= _FEWEST_WORDS and 3 * sum(word.islower() for word in words) > len(words)


def _from(document: ParsedDocument, first: int) -> list[Stretch]:
    stretches, room = list[Stretch](), LONGEST
    for index, block in enumerate(document.blocks[first : first + LONGEST], first):
        text = document.text_of(block)[:_LONGEST_LAID_OUT]
        if len(" ".join(text.split())) > room:
            ends = [end for _, end in sentence_spans(text) if len(" ".join(text[:end].split())) <= room + LONGEST // 4]
            if ends or not stretches:
                stretches.append(
                    (index, block.start, block.start + (ends[-1] if ends else len(text[:LONGEST].rstrip())))
                )
            break
        if not block.names_columns:
            stretches.append((index, block.start, block.start + len(text.rstrip())))
        room -= len(" ".join(text.split())) + 2
    return stretches
