"""What no reader of the file would see is not quoted."""

import datetime
import io
import zipfile

import pypdfium2
import pytest
import xlwt
from builders import blocks_of, pdf_file, run, saved, slides, texts_of, word_file, workbook
from pptx.util import Cm

from demur.documents.extraction import extract
from demur.retrieval.cutting import passages_of
from demur.spreadsheets.number_formats import shown
from demur.spreadsheets.sheets import workbook_sheets


@pytest.mark.parametrize(
    "markup",
    [
        "<style>p.old {display: none}</style><p class=old>X</p>",
        "<style>.a > .b, q {visibility: hidden}</style><div class=a><p class=b>X</p></div>",
        "<style>[data-state=draft] {opacity: .0} .on .x {display: block}</style><p class=x data-state=draft>X</p>",
        "<style>p ~ p {display: none !important}</style><p style='display: block'>X</p>",
        "<style>@media screen and (min-width: 600px) {.a {display: none}}</style><p class=a>X</p>",
        "<style>.a {text-decoration: line-through}</style><span class=a>X</span>",
        "<div style='font-size: 0px'>X<span style='font-size: 2em'>X</span>X</div>",
        "<p style='opacity:0'><b style='opacity:1'>X</b></p>",
        "<p style='font: 0/0 a'>X</p>",
        "<p style='position: absolute; left: -9999px'>X</p>",
        "<div style='max-height: 0; overflow: hidden'>X</div>",
        "<p style='color: transparent'>X</p>",
        "<p style='color: rgba(0, 0, 0, 0.0)'>X</p><p style='font: normal 0px serif'>X</p>",
        "<style>.off {display: none} p.active {display: block}</style><p class=off>X</p>",
        "<style>:root {--d: none} .a {.b {display: var(--d)}}</style><div class=a><p class=b>X</p></div>",
        "<style>[title='a,b'] {display: none}</style><p title='a,b'>X</p>",
        "<table><col style='visibility: collapse'><tr><td>X</table>",
        pytest.param("<style>p ~ q {display: none}</style>" + "<q>X</q>" * 1500, id="many siblings"),
    ],
)
def test_html_leaves_out_what_its_styles_hide(markup):
    assert texts_of(f"<body><p>Before</p>{markup}<div>After", "a.html") == ["Before", "After"]


@pytest.mark.parametrize(
    "markup",
    [
        "<div style='font-size: 0'><p style='font-size: 14px'>Seen</p></div>",
        "<style>.a {visibility: hidden} .b {visibility: visible}</style><div class=a><p class=b>Seen</p></div>",
        "<style>.a {display: none} div .a {display: block}</style><div><p class=a>Seen</p></div>",
        "<style>.tab {display: none} .tab.active {display: block}</style><p class=tab>Seen</p>",
        "<style>@media (max-width: 600px) {.a {display: none}}</style><p class=a>Seen</p>",
        "<style>@media (hover: none), (width >= 2000px) {p {display: none}}</style><p>Seen</p>",
        "<style>.t > .pane {display: none} .t > .active {display: block}</style><div class=t><p class=pane>Seen</div>",
        "<style>.fold:not(.show) {display: none}</style><p class=fold>Seen</p>",
        "<p style='height: 0; padding-bottom: 56%; overflow: hidden; color: rgb(0, 0, 0)'>Seen</p>",
        "<style media=print>p {display: none}</style><p>Seen</p>",
        "<style>p::before, p:nonsense {display: none} body {opacity: 0}</style><p>Seen</p>",
        "<p style='opacity: 0.5; font-size: 0.8em'>Seen</p>",
        "<p style='opacity: 0; animation: appear 1s forwards'>Seen</p>",
    ],
)
def test_html_keeps_what_its_styles_show_after_all(markup):
    assert texts_of(markup, "a.html") == ["Seen"]


STAFF = [["Name", "Pay", "Town", "Share"], ["Ada", 81000, "York", 0.19], ["Bo", 64000, "Hull", 0.07]]


def as_xlsx():
    sheet = (book := workbook(Staff=STAFF))["Staff"]
    sheet.column_dimensions["B"].hidden = sheet.row_dimensions[3].hidden = True
    sheet["D2"].number_format = "0%"
    return saved(book)


def as_xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Staff")
    for row, values in enumerate(STAFF):
        for column, value in enumerate(values):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str="0%" if column == 3 else "General"))
    sheet.col(1).hidden = sheet.row(2).hidden = True
    return saved(book)


def as_ods():
    def row(values, more=""):
        texts = (f"{value:.0%}" if isinstance(value, float) else value for value in values)
        cells = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
        return (
            f'<table:table-row {more}>{cells}<table:table-cell table:number-columns-repeated="999"/></table:table-row>'
        )

    names = " ".join(
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"' for one in "office table text".split()
    )
    rows = row(STAFF[0]) + row(STAFF[1]) + row(STAFF[2], 'table:visibility="filter"')
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr(
            "content.xml",
            f'<office:document-content {names}><office:body><office:spreadsheet><table:table table:name="Staff">'
            f'<table:table-column/><table:table-column table:visibility="collapse"/>{rows}'
            f"{row([], 'table:number-rows-repeated=' + repr('1048000'))}"
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return file.getvalue()


@pytest.mark.parametrize("build", [as_xlsx, as_xls, as_ods])
def test_hidden_rows_and_columns_are_left_out_with_a_notice_but_stay_in_a_table_of_labels(build):
    document = extract(build(), f"staff.{build.__name__[3:]}")
    assert document.pages == ["Staff\n\nName | Town | Share\nAda | York | 19%"]
    assert "hidden rows or columns" in document.notices[0]
    assert workbook_sheets(build(), "labels")["Staff"].rows[2][1] == "64000"


def test_a_slide_loses_its_hidden_and_parked_shapes_and_names_its_notes():
    [slide] = (deck := slides(("Offer", "The price is 90."))).slides
    for left in (Cm(1), Cm(-30), deck.slide_width):
        (box := slide.shapes.add_textbox(left, Cm(1), Cm(5), Cm(1))).text_frame.text = "The price is 50."
        box.element.nvSpPr.cNvPr.set("hidden", str(int(left == Cm(1))))
    group = slide.shapes.add_group_shape()
    for left, text in ((Cm(1), "It is firm."), (Cm(40), "The price is 50.")):
        group.shapes.add_textbox(left, Cm(17), Cm(5), Cm(1)).text_frame.text = text
    slide.notes_slide.notes_text_frame.text = "Go down to 70."
    document = extract(saved(deck), "a.pptx")
    sections = {excerpt.text: excerpt.section for one in passages_of(document) for excerpt in one.excerpts}
    assert sections.keys() == {"Offer", "The price is 90.\n\nIt is firm.", "Speaker notes", "Go down to 70."}
    assert sections["Go down to 70."] == "Offer > Speaker notes"


def test_word_leaves_out_a_hidden_text_box():
    def box(text, style):
        shape = f'<v:shape xmlns:v="urn:schemas-microsoft-com:vml" style="{style}"><v:textbox><w:txbxContent>'
        return f"<w:r><w:pict>{shape}<w:p>{run(text)}</w:p></w:txbxContent></v:textbox></v:shape></w:pict></w:r>"

    assert texts_of(saved(word_file(box("Seen.", "") + box("Unseen.", "visibility:hidden"))), "a.docx") == ["Seen."]


@pytest.mark.parametrize("turned", [0, 90])
def test_a_pdf_ends_at_its_crop_box(turned):
    lines = [(60, 200, "The fee is 90."), (60, 700, "The fee is 50."), (250, 240, "Half in        and far outside")]
    document = pypdfium2.PdfDocument(pdf_file(lines))
    document[0].set_cropbox(0, 400, 295, 842)
    document[0].set_rotation(turned)
    assert blocks_of(saved(document), "a.pdf") == [("paragraph", "The fee is 90."), ("paragraph", "Half in")]


DAY = datetime.datetime(2031, 3, 5, 14, 7, 9)


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (DAY, "dd.mm.yyyy", "05.03.2031"),
        (DAY, "D.M.YY H:MM", "5.3.31 14:07"),
        (DAY, r"[$-F800]dddd\,\ mmmm\ d\,\ yyyy;@", "Wednesday, March 5, 2031"),
        (DAY, "h:mm:ss AM/PM", "2:07:09 PM"),
        (DAY.time(), "mm:ss", "07:09"),
        (datetime.timedelta(hours=37.5), "[h]:mm", "37:30"),
        (2.675, "0.00", "2.68"),
        (-1234.5, "#,##0.00 [$€-407]", "-1,234.50 €"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(1,234.50)"),
        (0, '0.0;-0.0;"none"', "none"),
        (-0.004, "0.00", "0.00"),
        (0.195, "0.0%", "19.5%"),
        (731, "000000", "000731"),
        (2_450_000, '0.0,,"M"', "2.5M"),
        (5550142777, "[<=9999999]###-####;(###) ###-####", "(555) 014-2777"),
        (0.00999999, "0.00E+00", "1.00E-02"),
        (3.26, "# ?/4", "3 1/4"),
        (12, 'General" kg"', "12 kg"),
        (12, ";;;", ""),
    ],
)
def test_a_cell_reads_as_the_sheet_shows_it(value, number_format, text):
    assert shown(value, number_format) == text
