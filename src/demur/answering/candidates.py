"""From a reading to its candidates."""

from collections.abc import Iterator

from msgspec.structs import replace

from demur.answering.candidate import Candidate, Page
from demur.answering.fields import Field
from demur.answering.proposers.cells import cells
from demur.answering.proposers.phrases import phrases
from demur.answering.proposers.structure import structural
from demur.answering.proposers.typed import typed_values
from demur.answering.wording import Wording
from demur.documents.formats.plain import document_of
from demur.inference.decoding import LONGEST_QUOTE
from demur.inference.reading import Reading
from demur.retrieval.passage import Passage
from demur.retrieval.vicinity import vicinities


def candidates_of(reading: Reading, field: Field, wording: Wording, max_words: int | None) -> list[Candidate]:
    """Each place once. What several propose keeps the traits that each knows of, and the larger kind."""
    by_place: dict[tuple[Page, int, int], Candidate] = {}
    for one in _proposed(reading, field, wording):
        if one.start < one.end and len(one.text.split()) <= (max_words or LONGEST_QUOTE):
            known = by_place.setdefault((one.page, one.start, one.end), one)
            known.traits = {**one.traits, **known.traits}
            known.kind = one.kind if known.kind == "phrase" and "cell" not in known.traits else known.kind
    return list(by_place.values())


def _proposed(reading: Reading, field: Field, wording: Wording) -> Iterator[Candidate]:
    passages = reading.query.passages[: reading.passages]
    if field.type != "text":
        yield from (one for passage in passages for one in typed_values(passage, field))
        return
    yield from phrases(reading, as_items=field.many)
    for passage in passages:
        yield from cells(passage, wording)
        for vicinity in () if field.many else _with_vicinities(passage).vicinities:
            yield from structural(passage, vicinity)


def _with_vicinities(passage: Passage) -> Passage:
    """A text that is read as it is has not been taken apart yet."""
    if passage.pieces:
        return passage
    return replace(passage, vicinities=tuple(vicinities(document_of(passage.text), 0, 0, len(passage.text))))
