"""Labels, lines, ticks, choices and patterns."""

import time

import pytest
from builders import pdf_file
from hypothesis import given
from hypothesis import strategies as st
from scripted import scripted

import demur
from demur.answering.features.table import table_of
from demur.answering.fields import Field
from demur.answering.layout.form import Form
from demur.answering.proposers.phrases import whole_code
from demur.answering.request import requests_on_document
from demur.answering.schema import fields_from
from demur.documents.extraction import extract
from demur.errors import DemurError
from demur.retrieval.passage import Excerpt

HEAD = "WREN & DAUGHTERS LTD (5521-K)\nUNIT 9, 3 FERRY LANE,\nHULL HU2 8PP\nTEL: 555 0100\n"


def form(text):
    return Form(Excerpt(text), 0, len(text))


def features(content, question, margins=None, name="a.txt"):
    """Each candidate's, by its quote."""
    [request] = requests_on_document([Field(name="", wordings=(question,))], extract(content, name), name)
    table = table_of(
        request.field, list(scripted(margins or {}).parts.finder.read([(request.queries[0], 2)], 30)), None
    )
    return {
        one.text: {name: column[at] for name, column in table.columns.items() if column[at]}
        for at, one in enumerate(table.candidates)
    }


def values(margins, field, text):
    rows = scripted(margins, {"not ticked": -9}).extract({"it": field}, text)
    return [(row["answer"], row["value"], row["note"]) for row in rows]


@pytest.mark.parametrize(
    ("text", "label", "value"),
    [
        ("Policy no.: K-17", "Policy number", "K-17"),
        ("CLERK  :  AMINA", "CLERK", "AMINA"),
        ("Tel: 555 0100 Fax: 555 0101", "Fax", "555 0101"),
        ("Tel: 555 0100 Fax: 555 0101", "Tel", "555 0100"),
        ("Sent: 4/5/2020 4:13:09 PM", "Sent", "4/5/2020 4:13:09 PM"),
        ("Melting point   Not determined", "Melting point", "Not determined"),
        ("Deposit ........ 40.00", "Deposit", "40.00"),
        ("NET PAY EUR 1,402.10", "NET PAY", "EUR 1,402.10"),
        ("Held by:\r\nOna Brandt", "Held by", "Ona Brandt"),
        ("Send to:\nOna Brandt\n4 Elm Row", "Send to", "4 Elm Row"),
        ("Issued | Expires\n3 May 2020 | 9 June 2021", "Expires", "9 June 2021"),
        ("Ref/Day: 8812/04.11.2019", "Day", "04.11.2019"),
        ("Care: Washing: by hand", "Care", "Washing: by hand"),
    ],
)
def test_a_label_names_its_value(text, label, value):
    assert (label, value) in [(one.label, one.value.text) for one in form(text).labelled]


def test_prose_times_and_addresses_of_pages_hold_no_labels():
    assert not form(
        "We met at 10:30 near the mill, and 4 of us went on.\nsee http://a.example/b for more of it"
    ).labelled


@pytest.mark.parametrize(
    "text",
    [
        "Meal: \u2610 Fish \u2612 Nut roast \u2610 Beef",
        "Meal:\n[ ] Fish\n[x] Nut roast\n[ ] Beef",
        "Meal?\n\n- [ ] Fish\n\n- [X] Nut roast\n\n- [ ] Beef",
        "Meal | ( ) Fish | (x) Nut roast | ( ) Beef",
        "Meal: Fish \u2610 Nut roast \u2611 Beef \u2610",
        "Meal: \u25cb Fish, \u25cf Nut roast, \u25cb Beef",
    ],
)
def test_boxes_belong_to_their_options(text):
    [group] = form(text).groups
    assert [(one.words.text, one.is_ticked) for one in group.options] == [
        ("Fish", False),
        ("Nut roast", True),
        ("Beef", False),
    ]
    assert group.label.startswith("Meal")


@pytest.mark.parametrize("text", ["\u25cf One\n\u25cf Two", "(ix) fees; (x) costs", "Solve f(x) for a[x]."])
def test_bullets_and_clause_numbers_are_no_ticks(text):
    assert not form(text).groups


@given(st.text(" \n:|./ab1\u2610\u2612[]x?", max_size=60))
def test_every_part_of_a_form_stands_where_it_says(text):
    found = form(text)
    parts = [one.value for one in found.labelled] + [one.words for group in found.groups for one in group.options]
    assert all(text[one.start : one.end] == one.text for one in parts)


def test_whole_lines_are_proposed_around_a_scrap_that_the_network_points_at():
    found = features(HEAD.encode(), "Where is it?", {"FERRY": 6})
    assert found["UNIT 9, 3 FERRY LANE,\nHULL HU2 8PP"].keys() >= {"whole lines", "closes its block", "phrase"}
    assert "goes on below" in found["UNIT 9, 3 FERRY LANE,"] and "begins inside a part" in found["FERRY"]
    assert "with a label inside" in found["HULL HU2 8PP\nTEL: 555 0100"] and "WREN & DAUGHTERS LTD" in found


def test_the_label_that_fits_the_question_best_is_known():
    found = features(b"Order date: 2 May\nShipping date: 9 May\n", "What is the shipping date?")
    assert "label fits best" in found["9 May"] and "a label elsewhere fits better" in found["2 May"]


def test_the_size_of_type_is_known_in_a_pdf():
    page = [(60, 80, "Wren Joinery", 20), *((60, 120 + 14 * at, f"Line {at}: oak", 10) for at in range(4))]
    found = features(pdf_file(page), "Who made it?", name="a.pdf")
    assert found["Wren Joinery"]["larger type"] == pytest.approx(0.69, abs=0.02)


def test_a_choice_is_given_as_its_user_spelt_it():
    field = {"question": "How?", "choices": ["Card", "Gift card", "Bank transfer"]}
    assert values({"GIFT-CARDS": 9}, field, "No cardboard. PAID BY GIFT-CARDS") == [("GIFT-CARDS", "Gift card", None)]
    assert values({"cheque": 9}, field, "Paid by cheque.") == [(None, None, None)]


@pytest.mark.parametrize("choices", [{}, {"choices": ["Tea", "Milk", "Juice"]}])
def test_two_ticks_give_no_value_unless_many_are_wanted(choices):
    text, field = "Drink: \u2612 Tea \u2610 Milk \u2612 Juice", {"question": "Which drink?"} | choices
    [(quote, value, note)] = values({"Tea": 12}, field, text)
    assert (quote, value) == (text[7:], None) and "Several options are ticked" in note
    assert [value for _, value, _ in values({"Tea": 12, "Juice": 12}, field | {"many": True}, text)] == ["Tea", "Juice"]


@pytest.mark.parametrize("pattern", [r"\d{6}", r"^\d{6}$", r"(?i)^(\d\d){3}"])
def test_a_pattern_keeps_zeros_and_cuts_no_number(pattern):
    field = {"question": "Which account?", "pattern": pattern}
    assert values({"007113": 9}, field, "Call 55501009. Account 007113/b") == [("007113", "007113", None)]
    assert values({"55501009": 9}, field, "Call 55501009.") == [(None, None, None)]


def test_a_pattern_cannot_stall_a_run():
    began, fields = time.monotonic(), {"slow": {"question": "Which?", "pattern": "(a|aa)+b(?=c)"}, "who": "Who?"}
    slow, who = scripted({"Ada": 9}).extract(fields, f"Ada wrote {'a' * 90}bd c.")
    assert "takes too long" in slow["note"] and who["answer"] == "Ada" and time.monotonic() - began < 30


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        ("[b]\nquestion = 'Q?'\npattern = '(a'", 4, "no regular expression"),
        ("b = { question = 'Q?', pattern = '((a{99}){99}){99}' }", 2, "too large"),
        ('b = { question = "Q?", pattern = "\\d" }', 2, "single quotes"),
        ("b = { question = 'Q?', pattern = 'a', type = 'date' }", 2, "Keep one"),
        ("[b]\nquestion = 'Q?'\n\nchoices = []", 5, "none of them empty"),
        ("b = { question = 'Q?', choices = ['A', ' '] }", 2, "none of them empty"),
        ("b = { question = 'Q?', choices = 'Cash' }", 2, "a list"),
        ("b = { question = 'Q?', choices = ['Cash', 'CASH'] }", 2, "repeated"),
        ("[b]\nquestion = 'Q?'\n[b.columns]\nc = 'Q?'", 3, "no question of its own"),
        ("[b.columns]", 2, "each column a line"),
        ("[b.columns]\nc = 'Q?'\nd = { question = 'Q?', many = true }", 4, "field b.d: A column has one value"),
        ("[b.columns]\nrecord = 'Q?'", 3, "another name"),
        ("'B.c' = 'Q?'\n[b.columns]\nc = 'Q?'", 3, "repeated"),
    ],
)
def test_a_faulty_field_is_refused_with_its_line(written, line, cause, tmp_path):
    (path := tmp_path / "f.toml").write_text(f"a = 'Q?'\n{written}\n")
    with pytest.raises(DemurError, match=f"line {line}[,:].*{cause}"):
        fields_from(path)


def test_the_default_reader_fills_in_a_form(default):
    text = f"{HEAD}\nDATE: 17/02/2022\nSize: \u2610 Small \u2610 Medium \u2612 Large\n"
    text += "SUBTOTAL  8.00\nTOTAL  9.60\nCASH  10.00\n"
    fields = {
        "shop": "Which company issued it?",
        "address": "What is the address of the shop?",
        "size": "Which size was chosen?",
        "day": {"question": "What is the date?", "type": "date"},
        "total": {"question": "What is the total?", "type": "money"},
    }
    found = [row["value"] for row in default.extract(fields, demur.Documents([demur.Document(text, name="a.txt")]))]
    assert found == ["WREN & DAUGHTERS LTD", "UNIT 9, 3 FERRY LANE, HULL HU2 8PP", "Large", "2022-02-17", "9.60"]


@pytest.mark.parametrize("many", [False, True])
@pytest.mark.parametrize("text", ["Pay: \u2610 Cash \u2612 Card", "Way | Cash | Card\nPay | \u2610 | \u2612"])
def test_a_choice_beside_an_empty_box_is_no_value(text, many):
    field = {"question": "How?", "choices": ["Cash", "Card"], "many": many}
    assert [row["value"] for row in scripted({"Cash": 12, "Card": 9}).extract({"it": field}, text)] == ["Card"]


@pytest.mark.parametrize(
    ("text", "part", "whole"),
    [
        ("Order PO-4471/B was sent.", "4471", "PO-4471/B"),
        ("See RMA/EU/2021/07.", "2021/07", "RMA/EU/2021/07"),
        ("Built in 1807-1810.", "1807", "1807"),
        ("It takes A4/A5 paper.", "A5", "A5"),
        ("Order PO-4471 was sent.", "Order PO", "Order PO"),
    ],
)
def test_a_part_of_a_code_grows_to_the_whole_and_a_part_of_a_range_does_not(text, part, whole):
    assert text[slice(*whole_code(text, text.index(part), text.index(part) + len(part)))] == whole


def test_a_full_stop_after_a_number_is_no_part_of_a_value():
    found = features(b"Dial line 7302.", "Which line?", {"7302": 6})
    assert "7302" in found and "7302." not in found
    assert "Tern Ltd." in features(b"Firm: Tern Ltd.", "Which firm?", {"Tern": 6})


@pytest.mark.parametrize("label", ["Policy no", "POLICY NO.", "Policy Nr.", "Policy #"])
def test_a_label_may_abbreviate_the_word_number(label):
    found = features(f"{label}: K-5120\nClaim: C-77".encode(), "What is the policy number?", {"K-5120": 3})
    assert "label is the question" in found["K-5120"]
