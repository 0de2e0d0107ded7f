"""A text's lines, and the parts of each that stand apart."""

import re
from typing import NamedTuple

from demur.documents.wording import ITEM_MARK

_LINE = re.compile(r"\S(?:[^\r\n\f]*\S)?")
_GAP = re.compile(r"\s*(?:[|\t\u00b7]|\s\s|(?: ?\.){3,}|_{3,})[\s|]*")
_RULE = re.compile(r"[-=+|:_*~ ]+")
_LONGEST_BARE, _MOST_SMALL_WORDS = 90, 2


class Part(NamedTuple):
    start: int
    end: int
    text: str

    def cut(self, start: int, end: int | None = None) -> "Part":
        """By places in its own text, and without the space around it."""
        text = self.text[start:end]
        start += self.start + len(text) - len(text.lstrip())
        return Part(start, start + len(text := text.strip()), text)

    @property
    def without_full_stop(self) -> "Part":
        """After a digit, it ends the sentence. After a letter, it may be an abbreviation's own."""
        return self.cut(0, -1) if self.text.endswith(".") and self.text[-2:-1].isdigit() else self


class Line(NamedTuple):
    whole: Part
    parts: list[Part]
    indent: int
    after_gap: bool
    """Whether an empty line, a rule or nothing stands above it."""

    @property
    def is_bare(self) -> bool:
        """Whether it is like a line of a form, and unlike one of prose."""
        text = self.whole.text
        is_short = len(text) <= _LONGEST_BARE and not ITEM_MARK.match(text)
        return is_short and sum(word.islower() for word in text.split()) <= _MOST_SMALL_WORDS


def lines_of(text: str, offset: int = 0) -> list[Line]:
    """`offset`: where the text starts in its page."""
    lines, last = list[Line](), None
    for found in _LINE.finditer(text):
        if not _RULE.fullmatch(found[0]):
            whole, between = Part(offset + found.start(), offset + found.end(), found[0]), text[last : found.start()]
            indent = len(between) - len(between.rstrip(" \t"))
            lines.append(Line(whole, parts_of(whole), indent, last is None or between.count("\n") > 1))
            last = found.end()
    return lines


def parts_of(line: Part) -> list[Part]:
    edges = [0, *(edge for gap in _GAP.finditer(line.text) for edge in gap.span()), len(line.text)]
    return [line.cut(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
