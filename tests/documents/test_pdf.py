import io
import textwrap

import pytest
from builders import blocks_of, lines, pdf_file, read_as, scan, texts_of
from fpdf import FPDF

from demur import DemurError
from demur.documents import scans
from demur.documents.extraction import extract

LEFT = "The ferry to the outer islands leaves twice a day in summer and is run by a crew of four, who load the mail."
RIGHT = "Tickets for bicycles and dogs are sold at the kiosk on the pier, which opens an hour before each sailing."


@pytest.mark.parametrize("interleaved", [False, True])
def test_columns_are_read_one_after_the_other(interleaved):
    both = lines(textwrap.wrap(LEFT, 38)) + lines(textwrap.wrap(RIGHT, 38), x=310)
    page = [(60, 100, "Island news from the harbour office, for all our passengers", 16), *both]
    page.sort(key=lambda line: interleaved * line[1])
    assert texts_of(pdf_file(page), "a.pdf")[1:] == [LEFT, RIGHT]


def test_a_table_keeps_its_columns_and_its_wrapped_cells_over_a_page_break():
    def row(y, *cells):
        return [(60 + 150 * column, y, cell) for column, cell in enumerate(cells) if cell]

    first = row(700, "Ferry", "Use", "Seats") + row(722, "Tern", "Mail and", "120") + row(735, "", "freight")
    second = row(150, "Auk", "Spare", "40") + row(172, "Gull", "Pilot", "6")
    assert " ".join(read_as(pdf_file(first + row(757, "Skua", "Tours", "80"), second), "a.pdf")) == (
        "Ferry: Tern; Use: Mail and freight; Seats: 120. Ferry: Skua; Use: Tours; Seats: 80. "
        "Ferry: Auk; Use: Spare; Seats: 40. Ferry: Gull; Use: Pilot; Seats: 6."
    )


@pytest.mark.parametrize("footer", ["Page {} of 2", "{}", "- {} -", "Issue 4, sheet {}"])
def test_a_sentence_goes_on_past_the_running_header_and_the_page_number(footer):
    bodies = [(60, 740, "Every change to the timetable is agreed with"), (60, 100, "Ines Okafor a week ahead.")]
    pages = [[(60, 40, "Harbour rules"), body, (280, 815, footer.format(n))] for n, body in enumerate(bodies, 1)]
    assert read_as(pdf_file(*pages), "a.pdf") == [
        "Harbour rules. Every change to the timetable is agreed with Ines Okafor a week ahead."
    ]


def test_a_first_line_that_differs_from_page_to_page_is_no_running_header():
    pages = [[(60, 50, f"Invoice {4000 + number}"), (60, 200, "It is due in May.")] for number in range(8)]
    assert "Invoice 4003" in texts_of(pdf_file(*pages), "a.pdf")


@pytest.mark.parametrize(
    ("head", "tail", "word"),
    [
        ("in-", "spection", "inspection"),
        ("well-", "known", "well-known"),
        ("QZ-", "771", "QZ-771"),
        ("3-", "5", "3-5"),
        ("non-", "EU", "non-EU"),
        ("quarnel-", "lizer", "quarnellizer"),
    ],
)
def test_a_hyphen_at_a_line_s_end_stays_only_if_it_is_real(head, tail, word):
    content = pdf_file(lines([f"The harbour office has asked for the {head}", f"{tail} form twice."]))
    assert texts_of(content, "a.pdf") == [f"The harbour office has asked for the {word} form twice."]


def test_headings_come_from_the_type_or_from_the_outline():
    page = [(60, 100, "Tern ferry", 20), (60, 140, "Engine", 11, "B"), (60, 160, "It takes diesel, and nothing else.")]
    assert read_as(pdf_file(page), "a.pdf") == ["Tern ferry. Engine. It takes diesel, and nothing else."]
    pdf = FPDF(unit="pt")
    pdf.add_page()
    pdf.set_font("helvetica", size=11)
    pdf.start_section("Engine")
    pdf.text(60, 140, "Engine")
    pdf.text(60, 170, "It takes diesel.")
    assert blocks_of(bytes(pdf.output()), "a.pdf") == [("heading", "Engine"), ("paragraph", "It takes diesel.")]


def half_scanned():
    pdf = FPDF(unit="pt")
    pdf.set_font("helvetica", size=11)
    pdf.add_page()
    pdf.text(60, 140, "This page was typed.")
    pdf.add_page()
    pdf.image(scan("The pier was built by Ines Okafor."), 20, 100, 550)
    return bytes(pdf.output())


def test_without_ocr_a_half_scanned_pdf_names_its_pages_and_a_picture_is_refused(monkeypatch):
    monkeypatch.setattr(scans, "available", lambda: False)
    assert "1 page without text: 2. A scan needs OCR" in extract(half_scanned(), "a.pdf").notices[0]
    with pytest.raises(DemurError, match=r"\[ocr\]"):
        extract(b"", "a.png")


def test_with_ocr_scanned_pages_and_pictures_are_read():
    document = extract(half_scanned(), "a.pdf")
    assert (document.pages[1], document.notices) == ("The pier was built by Ines Okafor.", [])
    scan("The gate shuts at nine.").save(file := io.BytesIO(), "PNG")
    assert texts_of(file.getvalue(), "a.png") == ["The gate shuts at nine."]


def test_a_name_above_a_repeated_heading_stays_with_its_own_page():
    people = [("Ines Okafor", "Net pay: 2,100"), ("Tom Brandt", "Net pay: 2,450")]
    pages = [[(60, 150, name), (60, 190, "Payslip for March", 18), (60, 230, pay)] for name, pay in people]
    assert read_as(pdf_file(*pages), "a.pdf")[-1] == "Payslip for March. Tom Brandt. Net pay: 2,450."
    assert not any("Tom" in text and "2,100" in text for text in read_as(pdf_file(*pages), "a.pdf"))


def test_a_price_list_with_dots_is_no_table_of_contents():
    prices = [f"{name} ............ {price}" for name, price in [("Tea", 3), ("Coffee", 4), ("Cake", 12), ("Soup", 9)]]
    pages = [
        lines(prices),
        *(lines([f"{word} is served all day."]) for word in ("Rice", "Fish", "Pie", "Stew", "Bread")),
    ]
    assert texts_of(pdf_file(*pages), "a.pdf")[:4] == [price.replace("." * 12, "|") for price in prices]


def invoice(*items):
    """A letterhead in two columns, a ruled table whose figures stand at half its rows' height, and a total."""
    pdf = FPDF()
    pdf.add_page()
    head = [("Tern Glass Ltd", "INVOICE"), ("Bill to:", "Number: T-77"), ("Oriel Cafe", "Date: 2 May 2023")]
    for number, (left, right) in enumerate([*head, ("9 Mill Road, Hull", "Due: 1 June 2023")]):
        pdf.set_font("helvetica", *(("", 10) if number else ("B", 18)))
        pdf.cell(120, 6 if number else 10, left)
        pdf.cell(0, 6 if number else 10, right, new_x="LMARGIN", new_y="NEXT")
    pdf.ln(8)
    with pdf.table(text_align=("LEFT", "RIGHT", "RIGHT", "RIGHT")) as table:
        for row in [("Item", "Qty", "Price", "Sum"), *items, ("", "", "To pay", "9,999.00")]:
            table.row(row)
    return bytes(pdf.output())


@pytest.mark.parametrize("step", [1, -1])
def test_a_cell_of_three_lines_stays_whole_beside_a_sum_that_is_wider_than_its_header(step):
    items = [
        ("Putty", "1", "4.00", "4.00"),
        ("Toughened pane with polished edges and two drilled corners", "3", "700.00", "2,100.00"),
    ]
    rows = [text for kind, text in blocks_of(invoice(*items[::step]), "a.pdf") if kind == "row"]
    assert rows[1:-1] == [" | ".join(item) for item in items[::step]]


def test_a_letterhead_is_no_table_and_a_total_stands_under_no_other_column_s_name():
    content = invoice(("Putty", "1", "4.00", "4.00"))
    assert texts_of(content, "a.pdf")[:2] == ["Tern Glass Ltd", "INVOICE"]
    shown = " ".join(read_as(content, "a.pdf"))
    assert "Oriel Cafe. 9 Mill Road, Hull. Number: T-77. Date: 2 May 2023." in shown
    assert "Price: 4.00; Sum: 4.00. To pay; Sum: 9,999.00." in shown
