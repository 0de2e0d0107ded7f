"""Word (.docx), as it reads with every tracked change accepted."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import docx

from demur.documents.archives import transitional, xml_of
from demur.documents.blocks import SUPPOSED_TITLE, Kind, ParsedDocument
from demur.documents.builder import Builder, folded
from demur.documents.extraction import extract
from demur.documents.formats.charts import add_chart
from demur.documents.formats.word_fields import show_results
from demur.documents.formats.word_styles import Element, Numbering, Styles, W, is_on, value_of
from demur.documents.headers import Table
from demur.documents.wording import TICKED, UNTICKED, looks_like_heading, raised
from demur.errors import DemurError
from demur.files import opening_office_file
from demur.spreadsheets.sheets import require_few_cells

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_SYMBOLS = dict(
    zip(
        "2D 44 57 61 62 6D 70 A3 AE B0 B1 B3 B4 B8 B9 BB".split(),
        "-\u0394\u03a9\u03b1\u03b2\u00b5\u03c0\u2264\u2192\u00b0\u00b1\u2265\u00d7\u00f7\u2260\u2248",
        strict=True,
    )
)
"""Of the Symbol font, by their codes there."""
_FONTS = {
    "Symbol": _SYMBOLS,
    "Wingdings": dict.fromkeys(("FE", "FD", "78", "FC"), TICKED) | dict.fromkeys(("A8", "6F", "71"), UNTICKED),
    "Wingdings 2": dict.fromkeys(("52", "54", "53"), TICKED) | {"A3": UNTICKED},
}
_LINK = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart"
_EMBEDDED_KINDS = {"html": ".html", "rfc822": ".eml", "multipart": ".eml", "rtf": ".rtf", "plain": ".txt"}
_GONE = (f"{W}del", f"{W}moveFrom", f"{W}rt", _FALLBACK)
_CHARACTERS = {f"{W}noBreakHyphen": "-", f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n"}
_SHAPE_MARKS = ("{*}docPr", "{*}cNvPr")
_NOTE_KINDS = ("footnote", "endnote")
_BOLD_HEADING_LEVEL = 10
_LONGEST_CELL = 2000


def read(content: bytes, name: str) -> ParsedDocument:
    with opening_office_file(name, ".docx"):
        document = docx.Document(io.BytesIO(transitional(content, name)))
        parts: dict[str, list[Element]] = {}
        for link in document.part.rels.values():
            kind = link.reltype.rpartition("/")[2]
            if kind in ("styles", "numbering", "header", "footer", "footnotes", "endnotes") and not link.is_external:
                parts.setdefault(kind, []).append(xml_of(link.target_part.blob))
        for root in (document.element.body, *(root for roots in parts.values() for root in roots)):
            _drop_hidden_shapes(root)
            show_results(root)
        return _Reading(parts, name, document.part.related_parts).document(document.element.body)


def _drop_hidden_shapes(root: Element) -> None:
    for box in list(root.iter(f"{W}txbxContent")):
        holders = [*box.iterancestors()]
        marks = (
            mark for holder in holders if not holder.tag.startswith(W) for mark in holder.iterchildren(*_SHAPE_MARKS)
        )
        if any(mark.get("hidden") in ("1", "true") for mark in marks) or any(
            re.search(r"visibility\s*:\s*hidden", holder.get("style", "")) for holder in holders
        ):
            box.clear()


def _outermost(parent: Element, *tags: str) -> Iterator[Element]:
    """Looks through content controls and other wrappers, but not into what is deleted."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _GONE:
            yield from _outermost(child, *tags)


def _formula(element: Element) -> str:
    """An equation on one line."""
    name = element.tag.removeprefix(_MATH)
    text = (
        element.text or "" if name == "t" else "".join(_formula(child) for child in element if child.tag not in _GONE)
    )
    if name in ("num", "den") and not text.isalnum():
        text = f"({text})"
    return {"den": f"/{text}", "sup": raised(text), "d": f"({text})", "rad": f"\u221a({text})"}.get(name, text)


class _Reading:
    def __init__(self, parts: dict[str, list[Any]], name: str, embedded: Mapping[str, Any]) -> None:
        self._builder, self._parts, self._name = Builder(), parts, name
        self._embedded, self._notices = embedded, list[str]()
        self._styles = Styles(parts.get("styles", []))
        self._numbering = Numbering(parts.get("numbering", []))
        self._notes = {
            (f"{W}{kind}Reference", note.get(f"{W}id")): note
            for kind in _NOTE_KINDS
            for root in parts.get(f"{kind}s", [])
            for note in root
        }
        self._cited: list[Element] = []
        self._unfinished = ""
        self._notes_written = self._cells = 0

    def document(self, body: Element) -> ParsedDocument:
        self._add_blocks(body)
        self._builder.outline.close_sections()
        margins = [
            folded(self._text(paragraph))
            for root in (*self._parts.get("header", []), *self._parts.get("footer", []))
            for paragraph in root.iter(f"{W}p")
        ]
        for text in dict.fromkeys(margins):
            if not re.fullmatch(r"(?i)(page|of|[\W\d])*", text):
                self._builder.block("note", text)
        return self._builder.document(notices=self._notices)

    def _add_blocks(self, parent: Element) -> None:
        for element in _outermost(parent, f"{W}p", f"{W}tbl", f"{W}altChunk"):
            if element.tag == f"{W}tbl":
                self._add_table(element)
            elif element.tag == f"{W}altChunk":
                self._add_embedded(self._embedded[element.get(f"{_LINK}id")])
            else:
                self._add_paragraph(element)
                for chart in _outermost(element, _CHART):
                    add_chart(self._builder, xml_of(self._embedded[chart.get(f"{_LINK}id")].blob))
                for box in _outermost(element, f"{W}txbxContent"):
                    self._add_blocks(box)
            while self._cited:
                self._notes_written += 1
                self._builder.block("note", f"[{self._notes_written}] {folded(self._all_text(self._cited[0]))}")
                self._cited.pop(0)

    def _add_embedded(self, part: Any) -> None:
        """Another program's text, which Word converts when it opens the file."""
        kinds = (suffix for word, suffix in _EMBEDDED_KINDS.items() if word in part.content_type.lower())
        try:
            if not (suffix := next(kinds, None)):
                raise DemurError("Open the file in Word, and save it again.")
            self._builder.extend(extract(part.blob, f"Its part{suffix}"))
        except DemurError as error:
            self._notices.append(f"{self._name} has an embedded part that is not read. {error}")

    def _add_paragraph(self, paragraph: Element) -> None:
        properties = self._styles.of_paragraph(paragraph)
        text, self._unfinished = self._unfinished + self._text(paragraph), ""
        if (
            paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
            and paragraph.getnext() is not None
            and paragraph.getnext().tag == paragraph.tag
        ):
            text, self._unfinished = "", text  # Its end is deleted, so it runs into the next.
        if not text.strip():
            return
        style, (mark, depth) = self._styles.name_of(paragraph), self._numbering.next_mark(properties)
        outline = int(value_of(properties, "outlineLvl") or 9)
        if heading := re.fullmatch(r"heading (\d)|title", style):
            outline = int(heading[1] or 0) - 1
        if style.startswith("toc "):
            self._builder.unread(text)
        elif outline < 9 and looks_like_heading(text, marked=True):
            self._builder.heading(mark + text, outline + 1)
        elif (mark or not depth) and looks_like_heading(text.strip()) and self._is_bold(paragraph):
            self._builder.heading(
                mark + text, _BOLD_HEADING_LEVEL + depth if self._builder.outline.blocks else SUPPOSED_TITLE
            )
        elif "code" in style or "preformatted" in style:
            self._builder.block("code", text, 1)
        else:
            kind: Kind = "item" if depth or style.startswith("list") else "paragraph"
            self._builder.block(kind, mark + text, depth or int(kind == "item"))

    def _add_table(self, element: Element) -> None:
        rows = [row for row in _outermost(element, f"{W}tr") if row.find(f"{W}trPr/{W}del") is None]
        cells = [list(_outermost(row, f"{W}tc")) for row in rows]
        require_few_cells(self._cells + sum(map(len, cells)), self._name)
        every = [cell for row in cells for cell in row]
        if all(len(row) < 2 for row in cells) or any(
            cell.find(f"{W}tbl") is not None or sum(len(run.text or "") for run in cell.iter(f"{W}t")) > _LONGEST_CELL
            for cell in every
        ):
            for cell in every:  # It lays out the page, and holds no data.
                self._add_blocks(cell)
            return
        table = Table()
        for row, own in zip(rows, cells, strict=True):
            texts = [""] * min(50, int(value_of(row.findall(f"{W}trPr"), "gridBefore") or 0))
            for cell in own:
                properties, above = cell.findall(f"{W}tcPr"), table.rows[-1][len(texts) :] if table.rows else []
                merged_down = above and value_of(properties, "vMerge") in ("", "continue")
                text = above[0] if merged_down else self._all_text(cell)
                texts += [text] * (across := min(50, int(value_of(properties, "gridSpan") or 1)))
                table.merged.update([text] * (across > 1))
            table.rows.append(texts)
            self._cells += len(texts)
        marked = [is_on(row.findall(f"{W}trPr"), "tblHeader") for row in rows]
        table.header_rows = [*marked, False].index(False) or None
        table.stressed = [[all(map(self._is_bold, cell.iter(f"{W}p"))) for cell in row] for row in cells[:2]]
        self._builder.table(table, 1)

    def _all_text(self, parent: Element) -> str:
        return " ".join(
            self._numbering.next_mark(self._styles.of_paragraph(paragraph))[0]
            + self._text(paragraph)
            + "".join(f" {self._all_text(box)}" for box in _outermost(paragraph, f"{W}txbxContent"))
            for paragraph in _outermost(parent, f"{W}p")
        )

    def _runs(self, paragraph: Element) -> Iterator[tuple[Element, list[Element]]]:
        """Those that are shown, each with its properties."""
        for run in _outermost(paragraph, f"{W}r", f"{_MATH}oMath"):
            properties = self._styles.of_run(run, paragraph)
            if not any(is_on(properties, name) for name in ("vanish", "strike", "dstrike")):
                yield run, properties

    def _is_bold(self, paragraph: Element) -> bool:
        return all(is_on(found, "b") for run, found in self._runs(paragraph) if run.findtext(f"{W}t", "").strip())

    def _text(self, paragraph: Element) -> str:
        parts = []
        for run, properties in self._runs(paragraph):
            for child in [run] if run.tag == f"{_MATH}oMath" else run:
                if child.tag == f"{_MATH}oMath":
                    parts.append(_formula(child))
                elif child.tag == f"{W}sym":
                    font = _FONTS.get(child.get(f"{W}font"), {})
                    parts.append(font.get(child.get(f"{W}char", "")[-2:].upper(), "\ufffd"))
                elif child.tag == f"{W}t":
                    text = child.text or ""
                    parts.append(raised(text) if value_of(properties, "vertAlign") == "superscript" else text)
                elif (note := self._notes.pop((child.tag, child.get(f"{W}id")), None)) is not None:
                    self._cited.append(note)
                    parts.append(f" [{self._notes_written + len(self._cited)}]")
                else:
                    parts.append(_CHARACTERS.get(child.tag, ""))
        return "".join(parts)
