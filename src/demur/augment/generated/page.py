"""A made-up page, on which values are tagged with what they are, and how it becomes an example.

Tags travel inside the text, so no layout or change of case can put an answer's offsets wrong.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from demur.augment.layouts import gold_in
from demur.digests import digest
from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.plain import document_of
from demur.documents.headers import Table
from demur.labels.example import Example, Gold
from demur.retrieval.cutting import whole_passage

_OPEN, _VALUE, _CLOSE = "\ue000", "\ue001", "\ue002"
_TAGGED = re.compile(f"{_OPEN}(.*?){_VALUE}(.*?){_CLOSE}", re.DOTALL)
_ANSWER = re.compile(f"{_OPEN}(.*?){_CLOSE}", re.DOTALL)
_PASSAGE_SHARE = 0.72


@dataclass(frozen=True, slots=True)
class Grid:
    rows: Sequence[Sequence[str]]
    has_header: bool = True


Part = str | Grid
"""A paragraph of one or more lines, or a table."""


def tag(keys: str, value: str) -> str:
    """`keys`: the fields, with spaces between them, whose questions `value` answers."""
    return f"{_OPEN}{keys}{_VALUE}{value}{_CLOSE}"


def keys_on(parts: Sequence[Part]) -> list[str]:
    return list(dict.fromkeys(key for keys, _ in _tags_on(parts) for key in keys.split()))


def _tags_on(parts: Sequence[Part]) -> list[tuple[str, str]]:
    texts = [part if isinstance(part, str) else "".join(map("".join, part.rows)) for part in parts]
    return _TAGGED.findall("".join(texts))


def example_of(
    parts: Sequence[Part],
    key: str,
    question: str,
    article: str,
    random: Random,
    restyle: Callable[[str], str] = str,
    always_built: bool = False,
) -> Example:
    """Its answers are the values tagged with `key`. It is unanswerable if there are none.

    `always_built`: it is in the passage form, and its tables are known to be tables.
    """

    def marked(text: str) -> str:
        return restyle(_TAGGED.sub(lambda at: f"{_OPEN}{at[2]}{_CLOSE}" if key in at[1].split() else at[2], text))

    parts = [_changed(part, marked) for part in parts if part]
    text = as_text(parts, random)
    context, answers = _plain(text), _golds(text)
    if always_built or random.random() < _PASSAGE_SHARE:
        if any(isinstance(part, Grid) for part in parts) and (always_built or random.random() < 0.55):
            document, built = _built([_changed(part, _plain) for part in parts]), _built(parts).pages[0]
            golds = _golds(built) if _plain(built) == document.pages[0] else ()
        else:
            document, golds = document_of(context), answers
        passage = whole_passage(document)
        placed = tuple(filter(None, (gold_in(passage, gold) for gold in golds)))
        if len(placed) == len(answers):
            context, answers = passage.text, placed
    name = f"generated-{digest(question, context).hex()[:20]}"
    return Example(id=name, question=question, context=context, answers=answers, article=article)


def as_text(parts: Sequence[Part], random: Random) -> str:
    gap = random.choice(("\n", "\n\n", "\n\n"))
    return gap.join(part if isinstance(part, str) else f"\n{_drawn(part, random)}\n" for part in parts).strip()


def untagged(parts: Sequence[Part], restyle: Callable[[str], str] = str) -> list[Part]:
    return [_changed(part, lambda text: restyle(_TAGGED.sub(r"\2", text))) for part in parts if part]


def _changed(part: Part, change: Callable[[str], str]) -> Part:
    if isinstance(part, str):
        return change(part)
    return replace(part, rows=[list(map(change, row)) for row in part.rows])


def tagged_with(key: str, parts: Sequence[Part]) -> list[str]:
    return [value for keys, value in _tags_on(parts) if key in keys.split()]


def _plain(text: str) -> str:
    return text.replace(_OPEN, "").replace(_CLOSE, "")


def _golds(text: str) -> tuple[Gold, ...]:
    return tuple(Gold(found[1], found.start() - 2 * before) for before, found in enumerate(_ANSWER.finditer(text)))


def _drawn(grid: Grid, random: Random) -> str:
    """In plain text: with bars, or lined up."""
    style = random.choice(("markdown", "bars", "lined up", "lined up"))
    if style == "bars":
        return "\n".join(" | ".join(row) for row in grid.rows)
    if style == "markdown" and grid.has_header:
        return "\n".join(
            f"| {' | '.join(row)} |" for row in (grid.rows[0], ["---"] * len(grid.rows[0]), *grid.rows[1:])
        )
    widths = [max(len(_plain(cell)) for cell in column) + 2 for column in zip(*grid.rows, strict=True)]
    return "\n".join(
        "".join(cell + " " * (width - len(_plain(cell))) for cell, width in zip(row, widths, strict=True)).rstrip()
        for row in grid.rows
    )


def _built(parts: Sequence[Part]) -> ParsedDocument:
    """As from a PDF, Word or HTML file."""
    builder = Builder()
    for part in parts:
        if isinstance(part, str):
            builder.block("paragraph", part)
        else:
            builder.table(Table(rows=[list(row) for row in part.rows], header_rows=int(part.has_header)))
    return builder.document()
