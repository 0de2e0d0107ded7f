"""Where the words of a PDF or a scan stand on their page."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, msgpack


class Box(Struct, frozen=True, array_like=True, gc=False):
    """Of words that stand together on one line. Lengths are in tenths of a point, with the text upright."""

    start: int
    end: int
    """In the page's text."""
    left: int
    right: int
    baseline: int
    """From the top."""
    size: int
    """Of the type."""
    first_character: int
    """Its index among those of the PDF's page, which have boxes of their own. -1 for a scan or a form's field."""


class Sheet(Struct, frozen=True, array_like=True):
    """A page, with the text upright."""

    width: int
    height: int
    turns: int
    """The quarter turns, clockwise, by which a viewer shows it."""
    packed_boxes: bytes

    def boxes_between(self, start: int, end: int) -> Iterator[Box]:
        return (box for box in _BOXES.decode(self.packed_boxes) if box.start < end and start < box.end)


_BOXES = msgpack.Decoder(list[Box])


def sheet_of(width: float, height: float, turns: int, boxes: Sequence[Box]) -> Sheet:
    return Sheet(max(1, round(10 * width)), max(1, round(10 * height)), turns % 4, msgpack.encode(boxes))
