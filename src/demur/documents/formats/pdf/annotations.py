"""What a viewer draws over a PDF's page: the values of a form, typed-on text, and lines that strike words out."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from demur.documents.wording import TICKED, UNTICKED

Rectangle = tuple[float, float, float, float]
"""Left, bottom, right and top, in the PDF's own space."""

_UNSEEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_THICKEST_STROKE, _SHORTEST_STROKE = 2.6, 3.0


class Marks(NamedTuple):
    texts: list[tuple[Rectangle, str]]
    strokes: list[Rectangle]
    """Thin lines. One that runs through words strikes them."""


def marks_on(page: Any) -> Marks:
    """`page`: pypdfium2's."""
    marks, form = Marks([], list(_thin_paths(page.raw))), page.formenv and page.formenv.raw
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        kind = None if pdfium.FPDFAnnot_GetFlags(annotation) & _UNSEEN else pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            marks.strokes.extend(_middle_line(area) for area in _marked_areas(annotation))
        elif kind in (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT):
            is_field = kind == pdfium.FPDF_ANNOT_WIDGET
            text = (
                _value(form, annotation)
                if is_field
                else _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
            )
            marks.texts.extend([(_rectangle(annotation), text)] * bool(text.strip()))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return marks


def _value(form: Any, field: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, field) if form else -1
    if kind < 0:  # The form does not list it.
        return _string(pdfium.FPDFAnnot_GetStringValue, field, b"V")
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if pdfium.FPDFAnnot_IsChecked(form, field) else UNTICKED
    if kind == pdfium.FPDF_FORMFIELD_TEXTFIELD:
        is_secret = pdfium.FPDFAnnot_GetFormFieldFlags(form, field) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD
        return "" if is_secret else _string(pdfium.FPDFAnnot_GetFormFieldValue, form, field)
    if kind not in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
        return ""
    chosen = (
        at
        for at in range(pdfium.FPDFAnnot_GetOptionCount(form, field))
        if pdfium.FPDFAnnot_IsOptionSelected(form, field, at)
    )
    labels = ", ".join(_string(pdfium.FPDFAnnot_GetOptionLabel, form, field, at) for at in chosen)
    return labels or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * ((size := getter(*arguments, None, 0)) // 2 + 1))()
    getter(*arguments, buffer, size)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _rectangle(annotation: Any) -> Rectangle:
    pdfium.FPDFAnnot_GetRect(annotation, rect := pdfium.FS_RECTF())
    return (
        min(rect.left, rect.right),
        min(rect.bottom, rect.top),
        max(rect.left, rect.right),
        max(rect.bottom, rect.top),
    )


def _marked_areas(annotation: Any) -> list[Rectangle]:
    areas, quad = [], pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        across, up = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        areas.append((min(across), min(up), max(across), max(up)))
    return areas or [_rectangle(annotation)]


def _middle_line(area: Rectangle) -> Rectangle:
    return area[0], (area[1] + area[3]) / 2, area[2], (area[1] + area[3]) / 2


def _thin_paths(page: Any) -> Iterator[Rectangle]:
    edges = [ctypes.c_float() for _ in range(4)]
    for index in range(pdfium.FPDFPage_CountObjects(page)):
        if pdfium.FPDFPageObj_GetType(drawn := pdfium.FPDFPage_GetObject(page, index)) == pdfium.FPDF_PAGEOBJ_PATH:
            pdfium.FPDFPageObj_GetBounds(drawn, *edges)
            left, bottom, right, top = (edge.value for edge in edges)
            sides = right - left, top - bottom
            if min(sides) <= _THICKEST_STROKE and max(sides) >= _SHORTEST_STROKE:
                yield left, bottom, right, top
