"""Made-up pages as PDF files."""

from collections.abc import Sequence
from random import Random

from fpdf import FPDF

from demur.augment.generated.page import Grid, Part


def as_pdf(parts: Sequence[Part], random: Random, widest: int = 40) -> bytes:
    """The first line is often in larger type. A cell of over `widest` characters wraps."""
    pdf, size = FPDF(), random.choice((9, 10, 11))
    pdf.core_fonts_encoding = "cp1252"
    family, step = random.choice(("Helvetica", "Times")), size * random.uniform(0.42, 0.52)
    pdf.add_page()
    for number, part in enumerate(parts):
        pdf.set_font(family, size=size)
        if isinstance(part, Grid):
            _table(pdf, part, step, widest, random)
        else:
            align = "C" if number < 2 and random.random() < 0.2 else "L"
            for at, line in enumerate(part.split("\n")):
                is_large = number < 2 and not at and len(line) < 45 and random.random() < 0.7
                pdf.set_font(family, "B" * is_large, size * (1.6 if is_large else 1))
                pdf.multi_cell(0, step * (1.6 if is_large else 1), line, align=align, new_x="LMARGIN", new_y="NEXT")
        pdf.ln(step)
    return bytes(pdf.output())


def _table(pdf: FPDF, grid: Grid, step: float, widest: int, random: Random) -> None:
    columns = list(zip(*grid.rows, strict=True))
    are_figures = [all(cell[-1:].isdigit() or not cell for cell in column[1:]) for column in columns]
    with pdf.table(
        col_widths=[6 + min(widest, max(map(len, column))) for column in columns],
        text_align=["RIGHT" if one and at else "LEFT" for at, one in enumerate(are_figures)],
        borders_layout=random.choice(("NONE", "ALL", "HORIZONTAL_LINES")),
        first_row_as_headings=grid.has_header,
        repeat_headings=random.choice((0, 1)),
        v_align=random.choice(("TOP", "TOP", "TOP", "MIDDLE")),
        line_height=step,
        padding=(random.choice((0, 0.8, 1.5)), 2),
    ) as table:
        for row in grid.rows:
            table.row(row)
