import pytest
from builders import blocks_of, read_as, texts_of

import demur


def test_a_log_loses_its_colours_and_each_entry_is_a_block():
    log = "2031-03-04 09:00 \x1b[1;32mup\x1b[0m\n2031-03-04 09:05 \x1b[31mdown\x1b[m\x1b[K"
    assert texts_of(log, "a.log") == ["2031-03-04 09:00 up", "2031-03-04 09:05 down"]


def test_a_form_s_lines_are_closed_and_wrapped_lines_are_not():
    wrapped = "The ferry to the outer islands leaves twice a day and is run by\nInes Okafor."
    assert read_as(f"Booked: 4 March\nSails: 9 March\n\n{wrapped}", "a.txt") == [
        f"Booked: 4 March. Sails: 9 March. {wrapped}"
    ]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_headings_lists_and_tables_are_known_by_their_layout(end):
    text = "Ferries\n=======\n\n2.1 Tickets\n\nBring these:\n- a pass\n- a coat\n\nBoat | Seats | Age\nTern | 120 | 9"
    kinds = [kind for kind, _ in blocks_of(text.replace("\n", end), "a.txt")]
    assert kinds == ["heading", "heading", "paragraph", "item", "item", "row", "row"]


PRICES = "Boat: Tern; Seats: 120; Fare: 9 euros. Boat: Great Skua; Seats: 48; Fare: 14 euros."


@pytest.mark.parametrize(
    "table",
    [
        "Boat        Seats  Fare\nTern        120    9 euros\nGreat Skua  48     14 euros",
        "Boat        Seats      Fare\n--------------\nTern          120   9 euros\nGreat Skua     48  14 euros",
        "==========  =====  ====\nBoat        Seats  Fare\n==========  =====  ====\n"
        "Tern        120    9 euros\nGreat Skua  48     14 euros\n==========  =====  ====",
        "  Boat        Seats  Fare\n  Tern        120    9\n                     euros\n  Great Skua  48     14 euros",
        "Boat | Seats | Fare\n-------------------\nTern | 120 | 9 euros\nGreat Skua | 48 | 14 euros",
    ],
)
@pytest.mark.parametrize("caption", ["", "Our boats:\n", "Boats\n=====\n"])
def test_a_row_is_read_with_the_names_of_its_columns_however_the_table_is_typed(caption, table):
    assert " ".join(read_as(caption + table, "a.txt")[-1].split()).endswith(PRICES)


@pytest.mark.parametrize(
    "text",
    [
        "1.  Board at pier 2.  Show your pass.\n2.  Sit on deck 14.  Stay seated.",
        "INFO  engine  Started\nWARN  engine  Oil at 4 bar\nINFO  radio   On channel 16",
        "Name:  Ines    Cabin:  14\nDeck:  Upper   Seat:   9",
        "The  ferry  leaves  from pier 2 and  is\nmet  by  a  bus  that  waits 10 minutes.",
        "Boat   Seats   Fare\nAll 3 boats are in the dock until the spring.",
    ],
)
def test_gaps_alone_make_no_table(text):
    assert "row" not in dict(blocks_of(text, "a.txt"))


def test_a_form_with_two_fields_to_a_line_has_no_header():
    assert read_as("Name: | Ines | Cabin: | 14\nDeck: | Upper | Seat: | 9", "a.txt") == [
        "Name: Ines; Cabin: 14. Deck: Upper; Seat: 9."
    ]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Маяк построил Роберт Стивенсон.", "cp1251"),
        ("The keeper is 田中太郎.", "cp932"),
        ("It’s 5 °C in Århus.", "cp1252"),
    ],
)
def test_a_code_page_is_told_by_its_script(text, encoding):
    with pytest.warns(demur.DemurWarning, match="is not UTF-8, and was read as"):
        assert texts_of(text.encode(encoding), "a.txt") == [text]
