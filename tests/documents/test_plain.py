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


def test_another_code_page_gets_a_warning():
    with pytest.warns(demur.DemurWarning, match="read as Windows-1252"):
        texts_of("Маяк построил Роберт Стивенсон.".encode("cp1251"), "a.txt")
