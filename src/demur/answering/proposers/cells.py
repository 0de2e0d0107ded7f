"""A table's cells, each known by its row and its column."""

from collections.abc import Iterator
from itertools import groupby

from demur.answering.candidate import Candidate, candidate_in
from demur.answering.wording import Wording
from demur.retrieval.passage import Passage, Piece
from demur.retrieval.terms import words_of

_MOST_ROWS = 3


def cells(passage: Passage, wording: Wording) -> Iterator[Candidate]:
    """Those of the few rows that the question names best."""
    rows = []
    for row in _rows(passage):
        texts = [passage.text[piece.start : piece.end] for piece, _ in row]
        rows.append((wording.share_in(" ".join(texts)), row, texts))
    rows.sort(key=lambda entry: -entry[0])
    for named, row, texts in (entry for entry in rows[:_MOST_ROWS] if entry[0]):
        # Small words count too, where they alone tell two columns apart: "before tax" and "after tax".
        columns = [(wording.share_in(name), len(wording.words.intersection(words_of(name.lower())))) for _, name in row]
        for at, (piece, name) in enumerate(row):
            others = texts[:at] + texts[at + 1 :]
            traits = {
                "cell": 1.0,
                "row named": wording.share_in(" ".join(others)),
                "row named whole": max(map(wording.share_of, others), default=0) == 1,
                "row named best": named == rows[0][0] and (len(rows) == 1 or named > rows[1][0]),
                "column named": wording.share_of(name),
                "column named best": columns[at] > max([(0.0, 0), *columns[:at], *columns[at + 1 :]]),
                "row and column hold the question": wording.share_in(" ".join([*others, name])),
            }
            traits["row and column named"] = traits["row named whole"] and traits["column named best"]
            yield candidate_in(passage, piece.start, piece.end, {key: float(one) for key, one in traits.items()})


def _rows(passage: Passage) -> Iterator[list[tuple[Piece, str]]]:
    """Each row's cells with the names of their columns, which the passage form writes before them."""
    cells_at = {
        (vicinity.excerpt.page, cell.start): (index, len(cell.columns))
        for vicinity in passage.vicinities
        for index, block in vicinity.blocks.items()
        if not block.names_columns
        for cell in block.cells
    }
    found = []
    for number, piece in enumerate(passage.pieces if cells_at else ()):
        excerpt = passage.excerpts[piece.excerpt]
        if piece.start >= passage.body and (cell := cells_at.get((excerpt.page, excerpt.offset + piece.offset))):
            names = (passage.text[one.start : one.end] for one in passage.pieces[number - cell[1] : number])
            found.append((cell[0], piece, " ".join(names)))
    for _, row in groupby(found, key=lambda entry: entry[0]):
        yield [(piece, name) for _, piece, name in row]
