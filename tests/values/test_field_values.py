import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur import DemurError
from demur.answering import names
from demur.answering.schema import read_fields
from demur.values.dates import order_shown_by
from demur.values.finding import values_in


def found(text, kind, order=None):
    return [(text[one.start : one.end], one.value) for one in values_in(text, kind, order)]


@pytest.mark.parametrize(
    ("kind", "quote", "value"),
    [
        ("date", "the 2nd day of June, 2011", "2011-06-02"),
        ("date", "the twenty-first day of JULY 1998", "1998-07-21"),
        ("date", "3r d day of April, 2030", "2030-04-03"),
        ("date", "Sept. 3, 2020", "2020-09-03"),
        ("date", "4-Mar-2031", "2031-03-04"),
        ("date", "2031-03-04", "2031-03-04"),
        ("date", "25.12.2019", "2019-12-25"),
        ("date", "March 2031", "2031-03"),
        ("date", "June 30", None),
        ("money", "$7,310.5", "7310.50"),
        ("money", "1.284,50 €", "1284.50"),
        ("money", "EUR 1 200", "1200.00"),
        ("money", "-£40", "-40.00"),
        ("money", "$2.5 million", "2500000.00"),
        ("money", "Two Thousand Dollars ($2,000)", "2000.00"),
        ("number", "-0.125", "-0.125"),
        ("number", "12,500", "12500"),
        ("number", "twenty-four (24)", "24"),
        ("number", "7-9", None),
        ("duration", "five (5) years", "P5Y"),
        ("duration", "one hundred eighty days", "P180D"),
        ("duration", "one (1)-year", "P1Y"),
        ("duration", "10 business days", "P10D"),
        ("duration", "two years and six months", "P2Y6M"),
        ("duration", "48 hours", "PT48H"),
        ("duration", "year to year", "P1Y"),
        ("duration", "3-5 days", None),
        ("duration", "half a year", "P6M"),
        ("duration", "a year and a half", "P1.5Y"),
        ("duration", "two and one-half months", "P2.5M"),
        ("duration", "2½ yrs", "P2.5Y"),
        ("duration", "3 1/2 hours", "PT3.5H"),
        ("duration", "4 years, 9 months", "P4Y9M"),
        ("duration", "a fortnight", "P2W"),
        ("duration", "Net 45", "P45D"),
        ("duration", "forty (90) days", None),
        ("money", "Ten Dollars ($100)", None),
        ("money", "75 cents", "0.75"),
        ("money", "$30-$45", None),
        ("money", "BHD 2.750", "2.750"),
        ("date", "9 Apr '31", "2031-04-09"),
    ],
)
def test_a_value_is_found_whole_and_put_in_normal_form(kind, quote, value):
    assert found(f"It says {quote}, and no more.", kind)[-1] == (quote, value)


@given(st.dates(datetime.date(1900, 1, 1), datetime.date(2099, 1, 1)), st.sampled_from(["%d %B %Y", "%b %d, %Y", "%F"]))
def test_any_written_date_comes_back(day, form):
    assert found(f"On {day.strftime(form)} it began.", "date") == [(day.strftime(form), day.isoformat())]


@given(st.text("0123456789.,-/$ €()dayMyerv", max_size=20), st.sampled_from(["date", "number", "money", "duration"]))
def test_no_text_breaks_a_parser(text, kind):
    assert all(0 <= one.start < one.end <= len(text) for one in values_in(text, kind))


def test_an_ambiguous_date_has_no_value_until_something_decides():
    [date] = values_in("due 5/6/2024", "date")
    assert date.value is None and "2024-05-06 or 2024-06-05" in date.note
    assert found("due 5/6/2024", "date", order_shown_by(["sent 25/5/2024"])) == [("5/6/2024", "2024-06-05")]
    assert order_shown_by(["25/5/2024", "5/25/2024"]) is order_shown_by(["version 2.14.10"]) is None


@pytest.mark.parametrize("text", ["Total: 310.00 CR", "The fee\n($310)\nis due.", "Fee: ($310) a year", "Tel: (310)"])
def test_a_sum_that_may_be_negative_says_so(text):
    [found] = values_in(text, "money")
    assert found.value == "310.00" and "may be a negative" in found.note


@pytest.mark.parametrize("text", ["Total: ($310)", "(310.00)", "Rebate | (310.00) | x", "Total: €310.00-\nThanks"])
def test_a_sum_that_fills_its_cell_is_negative_as_in_accounts(text):
    [found] = values_in(text, "money")
    assert found.value == "-310.00" and "read as a negative" in found.note


def test_forms_of_one_name_are_the_same_and_other_names_are_not():
    assert all(names.is_same("Tern Marine Works, Inc.", one) for one in ("TERN MARINE WORKS", "Tern", "TMW"))
    assert not names.is_same("Tern Marine Ltd", "Tern Freight Ltd")


def test_roles_and_descriptions_are_told_from_names():
    text = 'Tern Ltd (the "Seller") and Skua Inc. ("Buyer")'
    assert names.is_defined_term("Seller and Buyer", text) and not names.is_defined_term("Seller and Skua Inc.", text)
    assert all(map(names.is_name, ["Bank of the North plc", "the Tern Pension Fund", "eTern Inc."]))
    assert not any(map(names.is_name, ["a Welsh Company", "both sides and their heirs", "dba Tern Boat Hire", "1200"]))


@pytest.mark.parametrize(
    "text",
    [
        'Tern Ltd, a Welsh company, and Skua Inc. ("Buyer")',
        "Tern Ltd and. Skua Inc., with its office in Leeds",  # A passage closes "and" on its own line with a stop.
    ],
)
def test_a_list_of_names_is_split_and_loses_its_descriptions(text):
    assert [text[a:b] for a, b in names.listed(text, 0, len(text))] == ["Tern Ltd", "Skua Inc."]
    assert list(names.listed("Hall and Sons", 0, 13)) == [(0, 13)]


@pytest.mark.parametrize(
    ("last", "line", "cause"),
    [
        ('b = { question = "Why?", tpye = "date" }', 3, "no key 'tpye'. Did you mean 'type'"),
        ('[b]\nquestion = "Why?"\ntype = "day"', 5, "no type 'day'"),
        ('a = "Why?"', 3, "repeated"),
        ('A = "Why?"', 3, "repeated"),
        ('b = { question = " " }', 3, "empty"),
        ("b = { question = [] }", 3, "empty"),
        ('b = { question = "Why?", many = "yes" }', 3, "true or false"),
        ("b = Why?", 3, "not valid TOML.*straight quotes"),
        ('[fields.b]\nquestion = "Why?"', 3, r"Write \[b\]"),
        ('b = { question = "When?", date_order = "dmy" }', 3, "is for dates"),
    ],
)
def test_a_bad_field_is_refused_with_its_line(tmp_path, last, line, cause):
    (path := tmp_path / "fields.toml").write_text(
        f'# Mine\r\na = {{ Question = "Who?", type = "Text" }}\r\n{last}\r\n', "utf-8-sig"
    )
    with pytest.raises(DemurError, match=f"line {line}.*{cause}"):
        read_fields(path)
