"""Groups of options with boxes, and which of them are ticked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from demur.answering.layout.lines import Line, Part, parts_of

SEVERAL_TICKED = "Several options are ticked. To get them all, add many = true."

_MARK = re.compile(
    r"(?P<ticked>[\u2611\u2612\u2705\u2713\u2714\u25cf\u25c9\u25a0]\ufe0f?"
    r"|(?<!\w)(?:\[ ?[xX*\u2713\u2714] ?\]|\([xX*\u2022]\)))"
    r"|[\u2610\u25a1\u25cb\u25ef\u2751]|(?<!\w)(?:\[[ _]{1,3}\]|\( {1,3}\))"
)
_NO_BULLET = re.compile(r"[\u2610-\u2612]|\[")
_BEFORE_AN_OPTION = re.compile(r".*[:?]|.*(?:\s\s|\|)(?=\s*[^\s|])")


class Option(NamedTuple):
    words: Part
    is_ticked: bool
    start: int
    """With its box, as is `end`."""
    end: int


@dataclass
class Group:
    label: str
    options: list[Option]
    has_boxes: bool
    """Otherwise its marks may be bullets, or the "(x)" of a numbered clause."""

    @property
    def ticked(self) -> list[Option]:
        return [one for one in self.options if one.is_ticked]


def groups_in(lines: Sequence[Line]) -> list[Group]:
    groups, above, names, goes_on = list[Group](), "", list[Part](), False
    for line, parts, *_ in lines:
        if not (marks := list(_MARK.finditer(line.text))):
            above, names, goes_on = line.text, parts, False
            continue
        label, options = _options(line, marks)
        if 1 < len(marks) <= len(names) and [one.text for one in parts[-len(marks) :]] == [one[0] for one in marks]:
            label, named = line.text[: marks[0].start()].strip(" |"), zip(names[-len(marks) :], marks, strict=True)
            options = [Option(name, bool(mark["ticked"]), name.start, name.end) for name, mark in named]
        if label or not goes_on:
            groups.append(Group(label or (above if above.endswith((":", "?")) or len(marks) > 1 else ""), [], False))
        groups[-1].options += [one for one in options if one.words.text]
        groups[-1].has_boxes |= any(_NO_BULLET.match(mark[0]) for mark in marks)
        goes_on = True
    return [one for one in groups if one.options and (one.has_boxes or 0 < len(one.ticked) < len(one.options))]


def _options(line: Part, marks: Sequence[re.Match[str]]) -> tuple[str, list[Option]]:
    """Boxes stand before their options, unless the line ends in one."""
    lead, options = line.text[: marks[0].start()], []
    if line.text[marks[-1].end() :].strip(" |"):
        for mark, end in zip(marks, [*(one.start() for one in marks[1:]), None], strict=True):
            words = _first(line.cut(mark.end(), end))
            options.append(Option(words, bool(mark["ticked"]), line.start + mark.start(), words.end))
    else:
        lead = found[0] if (found := _BEFORE_AN_OPTION.match(lead)) else ""
        for mark, start in zip(marks, [len(lead), *(one.end() for one in marks[:-1])], strict=True):
            words = _first(line.cut(start, mark.start()))
            options.append(Option(words, bool(mark["ticked"]), words.start, line.start + mark.end()))
    return lead.strip(" |-*\u2022"), options


def _first(text: Part) -> Part:
    part = next(iter(parts_of(text)), text.cut(0, 0))
    return part.cut(0, len(part.text.rstrip(",;/ ")))
