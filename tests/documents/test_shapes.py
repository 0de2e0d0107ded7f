"""Tables, formulas and charsets as people really make them."""

import pytest
from builders import read_as, run, saved, slides, texts_of, word_file, workbook
from pptx.util import Inches

MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


def shown(content, name):
    return " ".join(read_as(content, name))


def test_a_form_with_two_fields_to_a_row_has_no_header():
    rows = [["Name:", "Ines Okafor", "Berth:", "14"], ["Boat:", "Tern", "Length:", "9 m"]]
    text = shown(saved(word_file(rows)), "a.docx")
    assert "Berth: 14" in text and "Length: 9 m" in text and "Ines Okafor: Tern" not in text


def test_a_year_above_its_columns_names_each_of_them():
    rows = [["", "2023", "", "2024", ""], ["Ferry", "Trips", "Seats", "Trips", "Seats"], ["Tern", 11, 12, 13, 14]]
    assert "2024, Trips: 13; 2024, Seats: 14" in shown(saved(workbook(Sheet=rows)), "a.xlsx")


def test_a_second_table_on_a_sheet_has_its_own_columns():
    rows = [
        ["Ferry", "Seats", "Crew"],
        ["Tern", 120, 4],
        ["Auk", 40, 2],
        [],
        ["Pier", "Depth", "Berths"],
        ["West", 6, 3],
    ]
    assert "Pier: West; Depth: 6; Berths: 3" in shown(saved(workbook(Sheet=rows)), "a.xlsx")


@pytest.mark.parametrize(
    ("inner", "text"),
    [
        (run("Within ") + '<w:r><w:sym w:font="Symbol" w:char="F0B1"/></w:r>' + run("2 mm."), "Within ±2 mm."),
        (run("It costs ") + run("90 ", "<w:strike/>") + run("70 euros."), "It costs 70 euros."),
        (
            run("Add ") + f"<m:oMath {MATH}><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num>"
            "<m:den><m:r><m:t>4</m:t></m:r></m:den></m:f></m:oMath>" + run(" litre."),
            "Add 1/4 litre.",
        ),
    ],
)
def test_word_keeps_symbols_and_formulas_and_drops_what_is_struck_out(inner, text):
    assert texts_of(saved(word_file(inner)), "a.docx") == [text]


def test_a_slide_is_read_column_by_column():
    deck = slides()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    for left, top, text in [(5, 1, "Auk."), (1, 1, "Tern."), (5, 3, "It has 40 seats."), (1, 3, "It has 120 seats.")]:
        slide.shapes.add_textbox(Inches(left), Inches(top), Inches(3), Inches(1)).text = text
    assert texts_of(saved(deck), "a.pptx") == ["Tern.", "It has 120 seats.", "Auk.", "It has 40 seats."]


@pytest.mark.parametrize(("claimed", "real"), [("us-ascii", "utf-8"), ("iso-8859-1", "cp1252"), ("x-odd", "utf-8")])
def test_a_mail_that_misnames_its_charset_is_read_all_the_same(claimed, real):
    mail = f"Subject: Fee\nContent-Type: text/plain; charset={claimed}\n\nThe fee is €40.\n".encode(real)
    assert texts_of(mail, "a.eml")[-1] == "The fee is €40."


def test_a_placeholder_in_markdown_is_text():
    assert texts_of("Call <host> with <b>care</b>.", "a.md") == ["Call <host> with care."]


def test_a_page_that_is_wrapped_in_a_navigation_class_keeps_its_text():
    page = '<div class="grid-for-nav"><h1>Tides</h1><p>High water is at six.</p></div>'
    assert texts_of(page, "a.html") == ["Tides", "High water is at six."]
