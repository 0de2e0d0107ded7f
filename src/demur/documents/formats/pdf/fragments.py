"""A fragment: words that stand together on one line. Pages of text and scans are both laid out from fragments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field


@dataclass(slots=True)
class Fragment:
    text: str
    left: float
    right: float
    baseline: float
    """From the top of the page."""
    size: float
    bold: bool = False
    monospaced: bool = False
    first_character: int = -1
    """Its index among those of the PDF's page."""
    parts: Sequence["Fragment"] = ()
    """What it was joined from."""


@dataclass(slots=True)
class Page:
    fragments: list[Fragment]
    width: float
    height: float
    turns: int = 0
    """The quarter turns, clockwise, from upright text to the page as it is shown."""
    asides: list[str] = field(default_factory=list)
    """Text that runs in another direction, such as a watermark."""
    scanned: bool = False
    """Whether it is a picture whose text has not been read."""
    is_hard_to_read: bool = False


Line = list[Fragment]
"""The fragments at one height, from left to right."""


def lines_of(fragments: Iterable[Fragment]) -> list[Line]:
    """From the top down."""
    lines: list[Line] = []
    for fragment in sorted(fragments, key=lambda one: one.baseline):
        if lines and fragment.baseline - lines[-1][0].baseline < 0.45 * max(fragment.size, lines[-1][0].size):
            lines[-1].append(fragment)
        else:
            lines.append([fragment])
    for line in lines:
        if len(line) > 1:
            line.sort(key=lambda one: one.left)
    return lines


def joined(line: Line) -> Fragment:
    """It takes the type of its longest part."""
    if len(line) == 1:
        return line[0]
    main = max(line, key=lambda one: len(one.text))
    text = " ".join(one.text for one in line)
    parts = [part for one in line for part in one.parts or [one]]
    right = max(one.right for one in line)
    return Fragment(text, line[0].left, right, main.baseline, main.size, main.bold, main.monospaced, -1, parts)
