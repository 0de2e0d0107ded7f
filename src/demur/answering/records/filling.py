"""Which series fits a field's columns, and what each entry holds for each column.

The reader is asked each column's question on a few rows, and the table's column that it answers from is that one's.
An entry without cells is asked on its own.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from demur.answering.answer import Answer
from demur.answering.deciding import Decision
from demur.answering.field_values import values_for
from demur.answering.fields import Field
from demur.answering.layout.lines import Part
from demur.answering.records.entries import Entry, Series
from demur.answering.records.series import series_in
from demur.answering.request import Request
from demur.answering.wording import terms_in
from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.plain import document_of
from demur.documents.headers import Table
from demur.retrieval.cutting import whole_passage
from demur.retrieval.form import section_of
from demur.retrieval.query import Query
from demur.retrieval.vicinity import in_its_place
from demur.values.found import Found

Decide = Callable[[Iterable[Request]], Iterable[Decision]]
Filled = tuple[Answer, Found | None]

CHOICES_FOR_A_COLUMN = 3
_SAMPLES, _LONGEST_CELL, _LONGEST_ENTRY = 3, 200, 1000
_LIKE_THE_BEST = 0.8
_LEAST_FIT = 0.2
_COUNTER = re.compile(r"(?i)(?:#|n[or\u00ba\u00b0]|pos(?:ition)?|line|row|item|s[rl]?\W{0,2}no?)\W*(?:no\W*)?")
_ASKS_FOR_A_COUNTER = re.compile(r"(?i)\b(?:position|pos|(?:line|row|item|serial) (?:number|no)|which (?:line|row))\b")


@dataclass(frozen=True, slots=True)
class _Vote:
    confidence: float
    field: int
    column: int | None
    """Of a table. In an entry without cells, `quote` is the answer itself."""
    quote: Part
    found: Found | None


def request_on_row(field: Field, header: Sequence[str], cells: Sequence[str]) -> tuple[Request, ParsedDocument]:
    """The row is read as a document of its own, which is given too."""
    builder = Builder()
    builder.table(Table([list(header), [cell[:_LONGEST_CELL] for cell in cells]], header_rows=1))
    name = field.name.rpartition(".")[2].replace("_", " ")
    # People name a column after the header that they have seen.
    named = [one for one in header if terms_in(one) and terms_in(one) == terms_in(name)]
    return _request(field, [*field.wordings, *named[:1]], document := builder.document()), document


def request_on_line(field: Field, text: str) -> Request:
    return _request(field, field.wordings, document_of(text[:_LONGEST_ENTRY]))


def _request(field: Field, wordings: Sequence[str], document: ParsedDocument) -> Request:
    passage = in_its_place(whole_passage(document), document)
    return Request(field, [Query(wording, [passage]) for wording in wordings])


def records_in(document: ParsedDocument, columns: Sequence[Field], decide: Decide) -> Iterator[list[Filled]]:
    """In the document's order, each with an answer for each column. Nothing is held back for its confidence yet."""
    tried = [_Fit(document, one, columns, decide) for one in series_in(document)]
    fitting = [one for one in tried if one.may_fit() and len(one.confidences) >= one.needed]
    fitting = [one for one in fitting if not one.series.is_summary] or fitting
    best = max((sum(one.confidences.values()) for one in fitting), default=0)
    chosen = [one for one in fitting if sum(one.confidences.values()) >= _LIKE_THE_BEST * best]
    if any(one.series.header for one in chosen):  # Beside a table, a list is its terms or its sums.
        chosen = [one for one in chosen if one.series.header]
    records = [(entry.block.page, entry.start, record) for one in chosen for entry, record in one.records()]
    return (record for *_, record in sorted(records, key=lambda one: one[:2]))


class _Fit:
    def __init__(self, document: ParsedDocument, series: Series, fields: Sequence[Field], decide: Decide) -> None:
        self._document, self.series, self._fields, self._decide = document, series, fields, decide
        self.needed = min(len(fields) // 2 + 1, max(2, len(series.header) or len(fields)))
        """Over half of the fields, or else all of a narrow table's columns."""
        self._votes: dict[int, list[_Vote]] = {}
        entries = [one for one in series.entries if one.cells] or series.entries
        fullest = sorted(entries, key=lambda one: -len(one.cells))[: max(_SAMPLES, len(entries) // 2)]
        self._samples = fullest[:: -(-len(fullest) // _SAMPLES)]

    def may_fit(self) -> bool:
        """Cheap tests first, since a long document has many lists."""
        text = "\n".join(map(self._text, self._samples))
        if sum(one.takes_any_text or bool(values_for(one, text)) for one in self._fields) < self.needed:
            return False
        self._read(self._samples[:1])
        return len(_assigned(self._votes[id(self._samples[0])])) >= max(1, self.needed - 1)

    @cached_property
    def _columns(self) -> dict[int, _Vote]:
        """For each field that fits, its column and the mean confidence in that."""
        self._read(self._samples)
        sums: dict[tuple[int, int | None], float] = {}
        for votes in (self._votes[id(one)] for one in self._samples):
            for vote in votes if self._samples[0].cells else _assigned(votes).values():
                sums[vote.field, vote.column] = sums.get((vote.field, vote.column), 0) + vote.confidence
        nowhere = Part(0, 0, "")
        return _assigned(_Vote(total / len(self._samples), *key, nowhere, None) for key, total in sums.items())

    @property
    def confidences(self) -> dict[int, float]:
        return {number: vote.confidence for number, vote in self._columns.items()}

    def records(self) -> Iterator[tuple[Entry, list[Filled]]]:
        self._read([one for one in self.series.entries if not one.cells])
        for entry in self.series.entries:
            votes = self._columns if entry.cells else _assigned(self._votes[id(entry)])
            yield entry, [self._filled(entry, one, votes.get(number)) for number, one in enumerate(self._fields)]

    def _filled(self, entry: Entry, field: Field, vote: _Vote | None) -> Filled:
        if not vote or (vote.column is not None and vote.column not in entry.cells):
            return Answer(confidence=0.0), None
        quote, found = (vote.quote, vote.found) if vote.column is None else _value(entry.cells[vote.column], field)
        answer = Answer(
            text=quote.text,
            start=quote.start,
            end=quote.end,
            confidence=vote.confidence,
            kind="phrase",
            context=self._text(entry),
            context_start=entry.start,
            page=self._document.page_number(entry.block.page),
            section=section_of(self._document, entry.block),
        )
        return answer, found

    def _text(self, entry: Entry) -> str:
        return self._document.pages[entry.block.page][entry.start : entry.end]

    def _read(self, entries: Sequence[Entry]) -> None:
        new = [one for one in entries if id(one) not in self._votes]
        self._votes |= {id(one): [] for one in new}
        asked = [(entry, number) for entry in new for number in range(len(self._fields))]
        decisions = self._decide(self._request(entry, self._fields[number]) for entry, number in asked)
        for (entry, number), decision in zip(asked, decisions, strict=True):
            self._votes[id(entry)] += self._votes_in(decision, entry, number)

    def _request(self, entry: Entry, field: Field) -> Request:
        return self._row(entry, field)[0] if entry.cells else request_on_line(field, self._text(entry))

    @cached_property
    def _counts_rows(self) -> bool:
        """Whether the first column only numbers the rows, which one row cannot show."""
        numbers = [_joined(one.cells.get(0, ())).rstrip(".") for one in self.series.entries[:_SAMPLES]]
        is_named_so = self.series.header and _COUNTER.fullmatch(self.series.header[0])
        return bool(is_named_so) and all(one in (str(at), f"{at}0", f"0{at}") for at, one in enumerate(numbers, 1))

    def _shown(self, entry: Entry, field: Field) -> dict[int, list[Part]]:
        """The cells that may answer the field."""
        is_hidden = self._counts_rows and entry.cells.keys() - {0} and not _ASKS_FOR_A_COUNTER.search(field.wordings[0])
        return {column: cell for column, cell in entry.cells.items() if column or not is_hidden}

    def _row(self, entry: Entry, field: Field) -> tuple[Request, ParsedDocument]:
        cells = self._shown(entry, field)
        header = [self.series.header[column] if column >= 0 else "" for column in cells]
        return request_on_row(field, header, list(map(_joined, cells.values())))

    def _votes_in(self, decision: Decision, entry: Entry, number: int) -> Iterator[_Vote]:
        cells = self._row(entry, self._fields[number])[1].blocks[-1].cells if entry.cells else ()
        seen = set[int]()
        for choice, confidence in zip(decision.choices, decision.confidences, strict=True):
            one = choice.candidate
            quote = Part(entry.start + one.start, entry.start + one.end, one.text)
            if not entry.cells:
                yield _Vote(confidence, number, None, quote, one.found)
            for column, cell in zip(self._shown(entry, self._fields[number]), cells, strict=False):
                if cell.start <= one.start and one.end <= cell.end and column not in seen:
                    seen.add(column)
                    yield _Vote(confidence, number, column, quote, None)


def _assigned(votes: Iterable[_Vote]) -> dict[int, _Vote]:
    """By field, the surest first. No two fields share a column, or words of a line."""
    taken: dict[int, _Vote] = {}
    for vote in sorted(votes, key=lambda one: -one.confidence):
        if (
            vote.confidence >= _LEAST_FIT
            and vote.field not in taken
            and not any(_clash(vote, one) for one in taken.values())
        ):
            taken[vote.field] = vote
    return taken


def _clash(one: _Vote, other: _Vote) -> bool:
    if one.column is not None:
        return one.column == other.column
    return one.quote.start < other.quote.end and other.quote.start < one.quote.end


def _joined(cell: Sequence[Part]) -> str:
    return " ".join(word for part in cell for word in part.text.split())


def _value(cell: Sequence[Part], field: Field) -> tuple[Part, Found]:
    """A cell that wraps is quoted by its first line, as other cells stand between its lines. Its value is whole."""
    if field.takes_any_text:
        return cell[0], Found(0, 0, _joined(cell))
    values = [(part.cut(one.start, one.end), one) for part in cell for one in values_for(field, part.text)]
    if len({one.value for _, one in values}) == 1:
        return values[0]
    return cell[0], Found(0, 0, None, f"It holds {'several values' if values else 'no value'} of this kind.")
