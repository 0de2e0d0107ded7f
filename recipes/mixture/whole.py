"""Model-labelled questions whose answer is whole: all the steps, a list, or the sentences that settle it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from demur.documents.blocks import ParsedDocument
from demur.documents.extraction import extract
from demur.errors import warn
from demur.labels.example import Example, Gold
from demur.retrieval.cutting import LONGEST, passages_of
from demur.retrieval.passage import Passage
from recipes.mixture.debian import Manuals, article_of
from recipes.mixture.labelled import HERE, NO_ANSWER, occurrences, rows_of, title_of_invented

LEFT_OUT = " [...] "
_LEAST_SHARE = 0.4
"""Of an answer that reaches over several passages, each that holds this much is an example."""


def whole_answers(manuals: Manuals) -> Iterator[Example]:
    """A row has a source, an offset that says where to look, the answer's first and last words, and the question."""

    @cache
    def opened(source: str) -> tuple[ParsedDocument, list[Passage], str]:
        if "/" in source:
            return (document := manuals.document(source)), passages_of(document, source), article_of(source)
        document = extract((path := HERE / "documents" / source).read_bytes(), source)
        return document, passages_of(document), title_of_invented(document, path)

    for labels in sorted((HERE / "questions").glob("whole-*.tsv")):
        for number, (source, place, quote, question) in enumerate(rows_of(labels)):
            document, passages, article = opened(source)
            span = (int(place), int(place) + 1) if quote == NO_ANSWER else _span(document.pages[0], quote, int(place))
            if not span:
                warn(f"{source} no longer says {quote!r}.")
                continue
            for part, (passage, gold) in enumerate(_parts(passages, *span)):
                answers = () if quote == NO_ANSWER else (gold,)
                name = f"{labels.stem}-{number}-{part}"
                yield Example(id=name, question=question, context=passage.text, answers=answers, article=article)


def _span(text: str, quote: str, near: int) -> tuple[int, int] | None:
    opening, _, closing = quote.partition(LEFT_OUT)
    if not (first := min(occurrences(opening, text), key=lambda one: abs(one.start - near), default=None)):
        return None
    last = next((one for one in occurrences(closing, text) if one.start >= first.end), None) if closing else first
    return last and (first.start, last.end)


def _parts(passages: Sequence[Passage], start: int, end: int) -> Iterator[tuple[Passage, Gold]]:
    for passage in passages:
        for _, run in groupby((one for one in passage.pieces if one.start >= passage.body), lambda one: one.run):
            edges = []
            for piece in run:
                shift = piece.start - passage.excerpts[piece.excerpt].offset - piece.offset
                low, high = max(piece.start, start + shift), min(piece.end, end + shift)
                edges += [low, high] * (low < high)
            if edges and edges[-1] - edges[0] >= _LEAST_SHARE * (end - start) and _fits_a_window(edges[0], edges[-1]):
                yield passage, Gold(passage.text[edges[0] : edges[-1]], edges[0])


def _fits_a_window(start: int, end: int) -> bool:
    """An answer that no window holds would teach the reader to decline."""
    return end <= 1.1 * LONGEST or end - start <= LONGEST / 3
