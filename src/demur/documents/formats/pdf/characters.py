"""From PDFium's characters to fragments."""

import ctypes
import math
import re
from typing import Any

import pypdfium2.raw as pdfium

from demur.documents.formats.pdf.annotations import Rectangle, marks_on
from demur.documents.formats.pdf.fragments import Fragment, Page
from demur.documents.formats.pdf.overlays import Area, is_through, striking, typed_lines
from demur.documents.wording import raised

# PDFium puts a mark in place of a hyphen at a line's end, and leaves the line break out.
_LINE = re.compile(r"[^\s\ufffe\x02](?:[^\r\n\ufffe\x02]*[^\s\ufffe\x02])?( ?[\ufffe\x02])?")
_WORD = re.compile(r"\S+")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|medi\b|bx\d")
_MONOSPACED = re.compile(rb"(?i)mono|courier|consol|monl|tt\d|typewriter")
LIGATURES = str.maketrans({"\ufb00": "ff", "\ufb01": "fi", "\ufb02": "fl", "\ufb03": "ffi", "\ufb04": "ffl"})
_BLANK = re.compile(r"_{3,}|\.{5,}")
_MAYBE_RAISED = re.compile(r"[0-9]+")
_RAISED = raised("0123456789")
_UPRIGHT = 0.95
_GAP = 0.95
"""In type sizes. Words further apart than this may be in different cells or columns."""
_WIDEST_CHARACTERS = 0.52
"""In type sizes, on average. A line that is looser than this is searched for gaps."""


def read_page(page: Any) -> Page:
    """`page`: pypdfium2's. Measuring every word would be the slowest step, so only suspect lines get it."""
    text_page = page.get_textpage()
    characters = _Characters(text_page.raw, page.get_bbox())
    if page.get_bbox() != page.get_mediabox() and page.get_cropbox(fallback_ok=False):
        characters.blank_what_is_cropped()
    if (marks := marks_on(page)).texts:
        characters.cut_at_filled_blanks([characters.upright(area) for area, _ in marks.texts])
    fragments = characters.all_fragments()
    if struck := striking(list(map(characters.upright, marks.strokes)), fragments):
        characters.blank_under(struck)
        fragments = characters.all_fragments()
    typed = [one for area, text in marks.texts for one in typed_lines(characters.upright(area), text, fragments)]
    typed = [
        one for one in typed if one.right > 0 and one.left < characters.width and 0 < one.baseline < characters.height
    ]
    text_page.close()
    turns = page.get_rotation() // 90 - characters.turns
    return Page(fragments + typed, characters.width, characters.height, turns, characters.asides)


class _Characters:
    def __init__(self, handle: Any, box: tuple[float, float, float, float]) -> None:
        self._handle, self._box = handle, box
        self._rect, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._x, self._y, self._font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(128)
        self._faces: dict[bytes, tuple[bool, bool]] = {}
        self.asides: list[str] = []
        self.text = self._read_text()
        self.turns = self._quarter_turns()
        self.height = box[2] - box[0] if self.turns % 2 else box[3] - box[1]
        self.width = box[3] - box[1] if self.turns % 2 else box[2] - box[0]

    def _read_text(self) -> str:
        """One character for each of PDFium's, so that their indices agree."""
        count = max(0, pdfium.FPDFText_CountChars(self._handle))
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        written = pdfium.FPDFText_GetText(self._handle, 0, count, buffer) - 1
        text = bytes(buffer)[: 2 * max(0, written)].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text
        return "".join(chr(min(pdfium.FPDFText_GetUnicode(self._handle, at), 0x10FFFF) or 32) for at in range(count))

    def _quarter_turns(self) -> int:
        """Of most of the text. A page that is shown sideways may have its text drawn sideways."""
        turns = []
        for word in filter(None, (_WORD.search(self.text, len(self.text) * part // 3) for part in range(3))):
            pdfium.FPDFText_GetMatrix(self._handle, word.start(), self._matrix)
            turns.append(round(math.atan2(self._matrix.b, self._matrix.a) / (math.pi / 2)) % 4)
        return max(turns, key=turns.count, default=0)

    def all_fragments(self) -> list[Fragment]:
        self.asides = []
        return [part for line in _LINE.finditer(self.text) for part in self.fragments(*line.span())]

    def upright(self, rectangle: Rectangle) -> Area:
        across, down = zip(self._point(*rectangle[:2]), self._point(*rectangle[2:]), strict=True)
        return min(across), min(down), max(across), max(down)

    def _point(self, x: float, y: float) -> tuple[float, float]:
        left, bottom, right, top = self._box
        return ((x - left, top - y), (y - bottom, x - left), (right - x, y - bottom), (top - y, right - x))[self.turns]

    def blank_under(self, lines: list[Area]) -> None:
        def is_struck(index: int) -> bool:
            (left, right), baseline = self._extent(index), self._baseline(index)
            near = [line for line in lines if line[0] < (left + right) / 2 < line[2]]
            return any(is_through(line, baseline, self._size(index)) for line in near)

        self.text = "".join(one if one.isspace() or not is_struck(at) else " " for at, one in enumerate(self.text))

    def cut_at_filled_blanks(self, fields: list[Area]) -> None:
        """A line ends at such a blank, so that the value comes between the words around it."""

        def cut(blank: re.Match[str]) -> str:
            start, end = self._extent(blank.start())[0], self._extent(blank.end() - 1)[1]
            baseline, slack = self._baseline(blank.start()), self._size(blank.start()) / 2
            level = ((left, right) for left, top, right, bottom in fields if top < baseline < bottom + slack)
            return "\n" * len(blank[0]) if any(left < end and start < right for left, right in level) else blank[0]

        self.text = _BLANK.sub(cut, self.text)

    def _size(self, index: int) -> float:
        """It leaves the character's matrix in `_matrix`."""
        pdfium.FPDFText_GetMatrix(self._handle, index, matrix := self._matrix)
        return float(abs(pdfium.FPDFText_GetFontSize(self._handle, index)) * math.hypot(matrix.c, matrix.d))

    def fragments(self, start: int, end: int) -> list[Fragment]:
        line = self._fragment(start, end)
        if not (line.left >= 0 and line.right <= self.width and 0 <= line.baseline <= self.height):
            if not (shown := [at for at in range(start, end) if not self.text[at].isspace() and self._is_shown(at)]):
                return []
            line = self._fragment(start := shown[0], end := shown[-1] + 1)
        angle = math.atan2(self._matrix.b, self._matrix.a) - self.turns * math.pi / 2
        if math.cos(angle) < _UPRIGHT:
            self.asides.append(line.text)
            return []
        loose = line.right - line.left > _WIDEST_CHARACTERS * line.size * (end - start)
        if not loose and pdfium.FPDFText_CountRects(self._handle, start, end - start) == 1:
            return [line]
        if self._raise_digits(start, end, line.size):
            line = self._fragment(start, end)
        cuts, gap = [], _GAP * line.size * (2 if line.monospaced else 1)
        for space in re.finditer(" +", self.text[start:end]):
            before, after = start + space.start(), start + space.end()
            if self._extent(after)[0] - self._extent(before - 1)[1] > gap:
                cuts += [before, after]
        edges = [start, *cuts, end]
        return [self._fragment(*span) for span in zip(edges[::2], edges[1::2], strict=True)] if cuts else [line]

    def blank_what_is_cropped(self) -> None:
        self.text = "".join(one if one.isspace() or self._is_shown(at) else " " for at, one in enumerate(self.text))

    def _is_shown(self, index: int) -> bool:
        """Whether it reaches into the part of the page that a viewer shows, which is the crop box."""
        rect, (left, bottom, right, top) = self._rect, self._box
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, rect)
        return bool(left <= (rect.left + rect.right) / 2 <= right and rect.top > bottom and rect.bottom < top)

    def _fragment(self, start: int, end: int) -> Fragment:
        text = self.text[start:end]
        middle = start + len(text) // 2
        while middle > start and (self.text[middle].isspace() or self.text[middle] in _RAISED):
            middle -= 1
        size, baseline = self._size(middle), self._baseline(middle)
        edges = (*self._extent(start), *self._extent(end - 1))
        bold, monospaced = self._face(middle)
        if bold or monospaced:
            first, last = self._face(start), self._face(end - 1)
            bold, monospaced = bold and first[0] and last[0], monospaced and first[1] and last[1]
        if not text.isascii():
            text = text.translate(LIGATURES).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text[-1] in "\ufffe\x02":
            text = text[:-1] + "-"
        return Fragment(text, min(edges), max(edges), baseline, round(size, 1) or 1.0, bold, monospaced, start)

    def _raise_digits(self, start: int, end: int, size: float) -> bool:
        """A power or a footnote's mark must not become part of the number before it."""
        found = False
        for digits in _MAYBE_RAISED.finditer(self.text, start + 1, end):
            before = digits.start() - 1 - (self.text[digits.start() - 1] == " ")
            floor = self._baseline(before) - 0.2 * size
            if (
                self._baseline(digits.end() - 1) < floor
                and self._extent(digits.start())[0] - self._extent(before)[1] < size / 2
            ):
                first = next(at for at in range(*digits.span()) if self._baseline(at) < floor)
                self.text = self.text[:first] + raised(self.text[first : digits.end()]) + self.text[digits.end() :]
                found = True
        return found

    def _baseline(self, index: int) -> float:
        pdfium.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        x, y, (left, bottom, right, top) = self._x.value, self._y.value, self._box
        return (top - y, x - left, y - bottom, right - x)[self.turns]

    def _extent(self, index: int) -> tuple[float, float]:
        """Along the line."""
        rect = self._rect
        pdfium.FPDFText_GetLooseCharBox(self._handle, index, rect)
        low, high = (rect.bottom, rect.top) if self.turns % 2 else (rect.left, rect.right)
        first, last = (self._box[1], self._box[3]) if self.turns % 2 else (self._box[0], self._box[2])
        return (low - first, high - first) if self.turns < 2 else (last - high, last - low)

    def _face(self, index: int) -> tuple[bool, bool]:
        """Whether it is bold, and whether it is monospaced."""
        self._font.value = b""
        pdfium.FPDFText_GetFontInfo(self._handle, index, self._font, len(self._font), None)
        if (name := self._font.value) not in self._faces:
            family = name.rpartition(b"+")[2]
            self._faces[name] = bool(_BOLD.search(family)), bool(_MONOSPACED.search(family))
        return self._faces[name]
