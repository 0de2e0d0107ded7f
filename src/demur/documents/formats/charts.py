"""A chart of Office's, as the table of the figures that it stores for drawing."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from demur.documents.builder import Builder
from demur.documents.headers import Table
from demur.spreadsheets.stored.sheet import text_of_cell

Element = Any


def add_chart(builder: Builder, root: Element) -> None:
    """`root`: that of the chart's part. Every kind of chart stores its series alike."""
    builder.block("paragraph", "".join(one.text or "" for one in root.iterfind("{*}chart/{*}title//{*}t")))
    for plot in root.iterfind("{*}chart/{*}plotArea/*"):
        if series := plot.findall("{*}ser"):
            names = [" ".join(value.text or "" for value in one.iterfind("{*}tx//{*}v")) for one in series]
            categories = dict(_points(series[0], "cat", "xVal"))
            columns = [dict(_points(one, "val", "yVal")) for one in series]
            rows = [[column.get(at, "") for column in (categories, *columns)] for at in sorted(set().union(*columns))]
            builder.table(Table([["", *names], *rows], 1), 1)


def _points(series: Element, *tags: str) -> Iterator[tuple[int, str]]:
    for holder in series.iterchildren(*(f"{{*}}{tag}" for tag in tags)):
        usual = holder.findtext(".//{*}formatCode")
        for point in reversed(holder.findall(".//{*}pt")):  # Of several levels of categories, the innermost counts.
            text, number_format = point.findtext("{*}v") or "", point.get("formatCode") or usual
            with suppress(ValueError, OverflowError):
                if number_format:
                    value = from_excel(float(text)) if is_date_format(number_format) else float(text)
                    text = text_of_cell(value, number_format, exact=False)
            yield int(point.get("idx", 0)), text
