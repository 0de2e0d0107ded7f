"""Which words of a form are labels, and which value each one names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from demur.answering.layout.lines import Line, Part

Way = Literal["by a colon", "beside it", "before a figure", "above it", "above its block"]

SURE_WAYS: tuple[Way, ...] = ("by a colon", "beside it")

_COLON = re.compile(r"(?<!\d):(?!//)|:(?![\d/])(?! \d\d\b)")
_BEFORE_A_FIGURE = re.compile(r"((?:[^\s\d]+ ){1,5}?)(?=(?:(?:[A-Z]{2,3}|\W) )?\S*\d)")
_LAST_WORDS = re.compile(r"(?<=\d )(?:[^\s\d]+ ){0,2}[^\s\d]+$|(?<= )[^\s\d]+(?: (?i:no\.?|number|date|id|#))?$")
_SHORT_FOR_NUMBER = re.compile(r"(?i)(?<=[a-z.])(?: (?:no|nr|num)\.?| ?#)$")
"""A question spells the word out."""
_MOST_WORDS, _DEEPEST_BLOCK = 7, 6


class Labelled(NamedTuple):
    label: str
    value: Part
    way: Way
    label_start: int


class _Piece(NamedTuple):
    part: Part
    is_marked: bool
    """Whether a colon follows it."""


def labelled_in(lines: Sequence[Line], heading: str = "") -> list[Labelled]:
    """A value may have a label beside it and another above it. `heading` stands above the first line."""
    found: list[Labelled] = []
    above = [_Piece(Part(-1, -1, heading.rstrip(": ")), heading.endswith(":"))] if heading else []
    block, depth = None, 0
    is_set_close = not all(line.after_gap for line in lines[:_DEEPEST_BLOCK])
    for line in lines:
        pieces = _with_their_colons(piece for part in line.parts for piece in _pieces(part))
        own = list(_beside(pieces, line.whole))
        if not pieces or any(one.is_marked for one in pieces):
            block = None
        elif len(above) == len(pieces) > 1 and all(_may_label(one.part.text) for one in above):
            own += [_labelled(label.part, value.part, "above it") for label, value in zip(above, pieces, strict=True)]
        elif above and _may_label(above[-1].part.text) and (above[-1].is_marked or (len(above) == 1 and not block)):
            own.append(_labelled(above[-1].part, pieces[0].part, "above it"))
            block, depth = (above[-1].part if above[-1].is_marked or above[-1].part.start < 0 else None), 0
        elif (
            block
            and (depth := depth + 1) < _DEEPEST_BLOCK
            and len(pieces) == 1
            and not (line.after_gap and is_set_close)
        ):
            own.append(_labelled(block, line.whole, "above its block"))
        else:
            block = None
        if len(pieces) == 2 and pieces[0].is_marked and _may_label(pieces[1].part.text):
            block, depth = pieces[0].part, 1
        # In prose, only a colon or a gap makes a label.
        own = [one for one in own if line.is_bare or one.way in SURE_WAYS or (one.way == "above it" and block)]
        found += [one for whole in own for one in (whole, *_halves(whole))]
        above = pieces
    return found


def _labelled(label: Part, value: Part, way: Way) -> Labelled:
    return Labelled(_SHORT_FOR_NUMBER.sub(" number", label.text), value.without_full_stop, way, label.start)


def _may_label(text: str) -> bool:
    words = text.split()
    return len(words) <= _MOST_WORDS and 2 * sum(map(str.isalpha, text)) > len(text) - len(words)


def _pieces(part: Part) -> Iterator[_Piece]:
    """In "Tel: 555 0100 Fax: 555 0101", the words before the second colon begin anew."""
    start = 0
    for colon in _COLON.finditer(part.text):
        label = part.cut(start, colon.start())
        last = _LAST_WORDS.search(label.text[-80:]) if start or any(map(str.isdigit, label.text[:-8])) else None
        if last and _may_label(last[0]):
            yield _Piece(label.cut(0, len(label.text) - len(last[0])), False)
            label = label.cut(len(label.text) - len(last[0]))
        elif label.text and not _may_label(label.text):
            break
        yield _Piece(label, True)
        start = colon.end()
    if (rest := part.cut(start)).text:
        yield _Piece(rest, False)


def _with_their_colons(pieces: Iterable[_Piece]) -> list[_Piece]:
    """A colon may stand apart from its label."""
    joined: list[_Piece] = []
    for piece in pieces:
        if piece.part.text:
            joined.append(piece)
        elif joined:
            joined[-1] = _Piece(joined[-1].part, True)
    return joined


def _beside(pieces: Sequence[_Piece], line: Part) -> Iterator[Labelled]:
    for at, (part, is_marked) in enumerate(pieces):
        before = pieces[at - 1] if at else None
        if is_marked:
            if before and before.is_marked and line.text[before.part.end - line.start :].startswith(f": {part.text}"):
                yield _labelled(before.part, line.cut(part.start - line.start), "by a colon")
        elif before and before.is_marked:
            yield _labelled(before.part, part, "by a colon")
        elif before and _may_label(before.part.text):
            yield _labelled(before.part, part, "beside it")
        elif (words := _BEFORE_A_FIGURE.match(part.text)) and _may_label(words[1].strip()):
            yield _labelled(part.cut(0, words.end()), part.cut(words.end()), "before a figure")


def _halves(whole: Labelled) -> Iterator[Labelled]:
    """Of two values under one label, as in "No./Date: 417 / 3 May"."""
    names, text = whole.label.split("/"), whole.value.text
    slash = text.find(" / ") + 1 if " / " in text else text.find("/")
    if len(names) == 2 and min(map(len, names)) > 1 and 0 < slash < len(text) - 1:
        yield whole._replace(label=names[0], value=whole.value.cut(0, slash))
        yield whole._replace(label=names[1], value=whole.value.cut(slash + 1))
