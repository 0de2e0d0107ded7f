"""From a reading to its candidates."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from demur.answering.candidate import Candidate, Kind, Page
from demur.answering.fields import Field
from demur.answering.layout.form import Form, forms_of, is_unticked
from demur.answering.proposers.cells import cells
from demur.answering.proposers.layout import laid_out, with_every_tick
from demur.answering.proposers.phrases import phrases
from demur.answering.proposers.structure import structural
from demur.answering.proposers.typed import typed_values
from demur.answering.wording import Wording
from demur.documents.formats.plain import document_of
from demur.inference.decoding import LONGEST_QUOTE
from demur.inference.reading import Reading
from demur.retrieval.passage import Passage
from demur.retrieval.vicinity import vicinities

Forms = Mapping[int, list[Form]]
"""Those of each passage, by its `id`."""


def forms_in(reading: Reading) -> Forms:
    return {id(one): forms_of(one) for one in reading.query.passages[: reading.passages]}


def candidates_of(
    reading: Reading, forms: Forms, field: Field, wording: Wording, max_words: int | None
) -> list[Candidate]:
    """Each place once. What several propose keeps the traits that each knows of."""
    by_place: dict[tuple[Page, int, int], Candidate] = {}
    for proposed in _proposed(reading, forms, field, wording):
        one = with_every_tick(proposed, forms[id(proposed.passage)], field)
        if one.start < one.end and len(one.text.split()) <= (max_words or LONGEST_QUOTE):
            known = by_place.setdefault((one.page, one.start, one.end), one)
            known.traits, known.kind = {**one.traits, **known.traits}, _kind_of_both(known, one)
    return list(by_place.values())


def _kind_of_both(earlier: Candidate, later: Candidate) -> Kind:
    """The larger one. But a cell is no sentence, and neither are a form's lines."""
    is_value = "cell" in earlier.traits or ("laid out" in earlier.traits and later.kind not in ("list", "code"))
    return later.kind if earlier.kind == "phrase" and not is_value else earlier.kind


def _proposed(reading: Reading, forms: Forms, field: Field, wording: Wording) -> Iterator[Candidate]:
    passages = reading.query.passages[: reading.passages]
    if not field.takes_any_text:
        values = (one for passage in passages for one in typed_values(passage, field))
        # Beside an empty box, a choice is only offered. It is none of the document's values.
        yield from (one for one in values if not (field.choices and is_unticked(one, forms[id(one.passage)])))
        return
    yield from (spans := list(phrases(reading, as_items=field.many)))
    for passage in passages:
        yield from cells(passage, wording)
        for form in forms[id(passage)]:
            own = [] if field.many else [one for one in spans if one.passage is passage]
            yield from laid_out(passage, form, own, wording)
        for vicinity in () if field.many else _with_vicinities(passage).vicinities:
            yield from structural(passage, vicinity)


def _with_vicinities(passage: Passage) -> Passage:
    """A text that is read as it is has not been taken apart yet."""
    if passage.pieces:
        return passage
    return replace(passage, vicinities=tuple(vicinities(document_of(passage.text), 0, 0, len(passage.text))))
