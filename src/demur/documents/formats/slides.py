"""PowerPoint (.pptx). A slide is a page, and its title a heading."""

import io
from collections.abc import Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from demur.documents.archives import transitional, xml_of
from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.charts import add_chart
from demur.documents.headers import Table
from demur.documents.wording import raised
from demur.errors import some_of
from demur.files import opening_office_file
from demur.spreadsheets.sheets import require_few_cells

_MARGINS = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_LISTS = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read(content: bytes, name: str) -> ParsedDocument:
    builder, hidden = Builder(numbered=True), []
    with opening_office_file(name, ".pptx"):
        slides = list((deck := Presentation(io.BytesIO(transitional(content, name)))).slides)
        require_few_cells(sum(int(slide.element.xpath("count(.//a:tc)")) for slide in slides), name)
        for number, slide in enumerate(slides, 1):
            builder.new_page()
            if slide.element.get("show") in ("0", "false"):
                hidden.append(number)
            else:
                _take_first_choices(slide.element)
                _drop_unseen(slide, deck.slide_width, deck.slide_height)
                _add_slide(builder, slide, opening=number == 1)
    notices = [f"{name} has hidden slides, which are not read: {some_of(hidden)}."] if hidden else []
    return builder.document(notices=notices)


def _take_first_choices(root: Any) -> None:
    """A shape with an equation is stored twice, as itself and as a picture. The library sees neither."""
    for holder in root.xpath(".//*[local-name() = 'AlternateContent'][*/p:sp or */p:graphicFrame]"):
        holder.getparent()[(at := holder.getparent().index(holder)) : at + 1] = list(holder[0])


def _drop_unseen(slide: Any, width: int | None, height: int | None) -> None:
    """Shapes that are switched off, or parked beside the slide."""
    unseen = slide.element.xpath(".//p:spTree//*[*/p:cNvPr[@hidden='1' or @hidden='true']]")
    unseen += _outside(slide.shapes, (0, width), (0, height)) if width and height else ()
    for element in set(unseen):
        element.getparent().remove(element)


def _outside(shapes: Any, across: tuple[float, float], down: tuple[float, float]) -> Iterator[Any]:
    """`across` and `down`: the slide's edges, in the units that these shapes are placed in."""
    for shape in (one for one in shapes if None not in (one.left, one.top) and one.width and one.height):
        places = (shape.left, shape.width, across), (shape.top, shape.height, down)
        if any(start + size < low or start >= high for start, size, (low, high) in places):
            yield shape.element
        elif inner := shape.element.xpath("p:grpSpPr/a:xfrm[a:chOff and a:chExt]"):  # A group has units of its own.
            corner, extents = inner[0].chOff, inner[0].chExt
            inner = (corner.x, extents.cx), (corner.y, extents.cy)
            [x, y] = (
                (first + (low - start) * extent / size, first + (high - start) * extent / size)
                for (start, size, (low, high)), (first, extent) in zip(places, inner, strict=True)
            )
            yield from _outside(shape.shapes, x, y) if x[0] < x[1] and y[0] < y[1] else ()


def _add_slide(builder: Builder, slide: Any, opening: bool) -> None:
    title = slide.shapes.title
    builder.outline.close_sections(1)
    if title is not None and title.has_text_frame and title.text.strip():
        is_cover = opening and title.placeholder_format.type == PP_PLACEHOLDER.CENTER_TITLE
        builder.heading(title.text, 0 if is_cover else 1)
    for shape in _in_reading_order([shape for shape in slide.shapes if shape != title]):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if getattr(shape, "has_table", False):
            builder.table(_table(shape.table), 1)
        elif getattr(shape, "has_chart", False):
            add_chart(builder, xml_of(shape.chart_part.blob))
        elif links := shape.element.xpath("a:graphic//*[local-name() = 'relIds']/@r:dm"):
            for line in xml_of(slide.part.related_part(links[0]).blob).iter("{*}p"):  # Of a SmartArt diagram.
                builder.block("item", "".join(line.itertext()), 1)
        elif shape.has_text_frame and role in _MARGINS:
            builder.unread(shape.text_frame.text)
        elif shape.has_text_frame:
            for paragraph in shape.text_frame.paragraphs:
                is_item = role in _LISTS or paragraph.level > 0
                builder.block("item" if is_item else "paragraph", _text_of(paragraph), paragraph.level + is_item)
    if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None and notes.text.strip():
        builder.heading("Speaker notes", 2)
        builder.block("note", notes.text)


def _in_reading_order(shapes: list[Any]) -> Iterator[Any]:
    """Shapes that stand in columns are read column by column, and others from the top down."""
    for edge, extent in (("left", "width"), ("top", "height")):
        reach = None
        for number, shape in enumerate(ordered := sorted(shapes, key=lambda shape: getattr(shape, edge) or 0)):
            start = getattr(shape, edge) or 0
            if reach is not None and start >= reach:
                yield from _in_reading_order(ordered[:number])
                yield from _in_reading_order(ordered[number:])
                return
            reach = max(reach or 0, start + (getattr(shape, extent) or 0))
    for shape in ordered:
        yield from _in_reading_order(list(shape.shapes)) if isinstance(shape, GroupShape) else [shape]


def _text_of(paragraph: Any) -> str:
    parts = []
    for part in paragraph._p:  # noqa: SLF001
        style = dict(properties.attrib) if (properties := part.find("{*}rPr")) is not None else {}
        text = "\n" if part.tag.endswith("}br") else "".join(one.text or "" for one in part.iter("{*}t"))
        if style.get("strike", "noStrike") == "noStrike":
            parts.append(raised(text) if style.get("baseline", "0")[0] not in "0-" else text)
    return "".join(parts)


def _table(source: Any) -> Table:
    cells = [list(row.cells) for row in source.rows]
    rows = [[" ".join(map(_text_of, cell.text_frame.paragraphs)) for cell in row] for row in cells]
    for top, row in enumerate(cells):
        for left, cell in enumerate(row):
            for covered in rows[top : top + cell.span_height] if cell.is_merge_origin else ():
                covered[left : left + cell.span_width] = [cell.text] * len(covered[left : left + cell.span_width])
    merged = {cell.text for row in cells for cell in row if cell.is_merge_origin and cell.span_width > 1}
    return Table(rows, 1 if source.first_row and len(rows[0]) > 2 else None, merged=merged)
