"""Values are written in many ways by plain code, and read back."""

import datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.values.figures import mark_shown_by
from demur.values.finding import values_in

UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
seventeen eighteen nineteen""".split()
TENS = "- - twenty thirty forty fifty sixty seventy eighty ninety".split()
SCALES = {"": 1, "k": 10**3, " thousand": 10**3, " lakh": 10**5, "m": 10**6, "MM": 10**6, " million": 10**6}
SCALES |= {" mn": 10**6, " crore": 10**7, "B": 10**9, " bn": 10**9, " Billion": 10**9, " trillion": 10**12}
STYLES = [(",", "."), ("", "."), (".", ","), ("", ","), (" ", ","), ("\u202f", ","), ("\u2019", "."), ("'", ".")]
SUMS = ["{sign}${n}", "${sign}{n}", "{sign}USD {n}", "{sign}€{n}", "{sign}{n} €", "{sign}{n} euros", "{sign}Rs. {n}"]
many = settings(max_examples=300)


def spelt(number, joiner):
    for size, name in ((10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred")):
        if number >= size:
            rest = number % size
            tail = f"{joiner if rest < 100 else ' '}{spelt(rest, joiner)}" if rest else ""
            return f"{spelt(number // size, joiner)} {name}{tail}"
    return UNITS[number] if number < 20 else TENS[number // 10] + f"-{UNITS[number % 10]}" * bool(number % 10)


def only(quote, kind, before="", **settled):
    text = f"{before}It is {quote}, and no more."
    [found] = [one for one in values_in(text, kind, **settled) if one.start >= len(before)]
    assert text[found.start : found.end] == quote and (found.value or found.note)
    return found


@many
@given(
    st.integers(1, 10**9),
    st.integers(0, 4),
    st.sampled_from(STYLES),
    st.sampled_from(list(SCALES)),
    st.sampled_from(SUMS),
    st.sampled_from(["", "-", "\u2212", "\u2013"]),
    st.sampled_from(["money", "number"]),
)
def test_a_sum_in_digits_comes_back_in_a_document_of_its_style(digits, decimals, style, scale, form, sign, kind):
    def written(amount):
        return f"{amount:,f}".translate({ord(","): style[0], ord("."): style[1]})

    amount, other = Decimal(digits).scaleb(-decimals), f"Postage costs {written(Decimal('4.95'))} a month. "
    found = only(form.format(sign=sign, n=written(amount) + scale), kind, other, mark=mark_shown_by([other]))
    assert Decimal(found.value) == amount * SCALES[scale] * (-1 if sign else 1)


@many
@given(st.integers(1, 10**11), st.integers(1, 99), st.sampled_from([" ", " and "]), st.sampled_from([str, str.title]))
def test_a_sum_in_words_comes_back(whole, cents, joiner, case):
    words, amount = spelt(whole, joiner), whole + Decimal(cents) / 100
    assert Decimal(only(case(words), "number").value) == whole
    assert Decimal(only(case(f"{words} dollars (${whole:,})"), "money").value) == whole
    for form in ("{} dollars and {} cents", "{} and {cents}/100 dollars", "{} dollars and {cents}/100"):
        assert Decimal(only(case(form.format(words, spelt(cents, " "), cents=cents)), "money").value) == amount


@many
@given(st.integers(1, 400), st.integers(1, 400), st.sampled_from(["-", "\u2013", " to ", " or "]), st.booleans())
def test_no_end_of_a_range_passes_for_the_value(low, more, between, in_words):
    ends = [spelt(end, " ") if in_words and " " in between else str(end) for end in (low, low + more)]
    for form, kind in (("{}", "number"), ("{} weeks", "duration"), ("{} million dollars", "money")):
        assert only(form.format(between.join(ends)), kind).value is None


@many
@given(
    st.dates(
        datetime.date.today() - datetime.timedelta(78 * 365), datetime.date.today() + datetime.timedelta(19 * 365)
    ),
    st.sampled_from(
        ["%d/%m/%y", "%d.%m.%Y", "%d-%b-%y", "%d %b %y", "%dth, %B %Y", "%B %d %Y", "%Y/%m/%d", "%Y %b %d"]
    ),
)
def test_a_date_comes_back_also_with_a_short_year(day, form):
    assert only(day.strftime(form), "date", order="dmy").value == day.isoformat()


@pytest.mark.parametrize(
    ("kind", "quote", "value"),
    [
        ("money", "$4.375 billion", "4375000000.00"),
        ("money", "a quarter of a million pounds", "250000.00"),
        ("money", "one and a half million euros", "1500000.00"),
        ("money", "a million and a half dollars", "1500000.00"),
        ("money", "₹12,34,567", "1234567.00"),
        ("money", "$0.0025k", "2.50"),
        ("money", "$2.5 \r\nmillion", "2500000.00"),
        ("money", "$2.5\u00a0m", "2500000.00"),
        ("money", "Rs. 12 Cr", "120000000.00"),
        ("money", "₹45L", "4500000.00"),
        ("money", "$\u201140", "-40.00"),
        ("money", "$2.5\nM", None),
        ("money", "$2+ million", None),
        ("money", "TEUR 450", None),
        ("number", "three sixteenths", None),
        ("number", "twenty-fifth", None),
        ("duration", "semi\u2011\nannually", "P6M"),
        ("duration", "quarter yearly", "P3M"),
        ("duration", "5 yearly", "P5Y"),
        ("duration", "quarter of an hour", "PT15M"),
        ("duration", "an hour and a quarter", "PT1.25H"),
        ("date", "twenty-\nfirst day of May, 2021", "2021-05-21"),
        ("money", "45p", "0.45"),
        ("money", "$7 zillion", None),
        ("money", "two pounds fifty", None),
        ("money", "$3 million 200 thousand", None),
        ("money", "€7.250", None),
        ("money", "$1,23,4", None),
        ("number", "7-3/4", "7.75"),
        ("number", "9⅝", "9.625"),
        ("number", "three quarters", "0.75"),
        ("number", "six point oh five", "6.05"),
        ("number", "minus twelve", "-12"),
        ("number", "two dozen", "24"),
        ("number", ".25", "0.25"),
        ("number", "4.2E+3", "4200"),
        ("number", "3 × 10⁻²", "0.03"),
        ("number", "10⁶", "1000000"),
        ("number", "000731", "000731"),
        ("number", "12345678901234567890123456789012", "12345678901234567890123456789012"),
        ("number", "2¹⁰", None),
        ("number", "one third", None),
        ("number", "8m", None),
        ("number", "555-0142-77", None),
        ("number", "4.10.2", None),
        ("number", "nineteen eighty", None),
        ("duration", "three quarters of an hour", "PT45M"),
        ("duration", "semi-annually", "P6M"),
        ("duration", "quarterly", "P3M"),
        ("duration", "six-monthly", "P6M"),
        ("duration", "every other week", "P2W"),
        ("duration", "1h30min", "PT1H30M"),
        ("duration", "two decades", "P20Y"),
        ("duration", "bi-monthly", None),
        ("duration", "twice a month", None),
        ("duration", "a day or two", None),
        ("date", "June the third, 1988", "1988-06-03"),
        ("date", "March 12\u201314, 2031", None),
        ("date", "3rd to 9th July 2029", None),
        ("date", "April-June 2030", None),
    ],
)
def test_a_value_accounts_for_all_of_its_quote_or_is_empty(kind, quote, value):
    assert only(quote, kind).value == value


@pytest.mark.parametrize(
    ("others", "value"),
    [
        ("Postage is 4,95 €.", "6750"),
        ("We sold 1.200.000.", "6750"),
        ("Postage is 4.95.", "6.750"),
        ("We sold 1,200.", "6.750"),
        ("4.10 Terms\nSee 1,2,3 and version 1.10.2 of 05.03.2024.", None),
        ("It is 4,95 or 4.95.", None),
    ],
)
def test_the_other_numbers_of_a_document_settle_three_decimals(others, value):
    assert only("6.750", "number", mark=mark_shown_by([others, "It is 6.750."])).value == value


@pytest.mark.parametrize(
    ("kind", "text", "values"),
    [
        ("money", "$500K/year, or $1.2M-a-year", ["500000.00", "1200000.00"]),
        ("money", "several million dollars", [None]),
        ("money", "a $5 T-shirt", ["5.00"]),
        ("number", "five months, 5 m and 2l", ["5", "5", "2"]),
        ("duration", "$30 monthly, in 12 monthly payments", ["P1M", "P1M"]),
    ],
)
def test_what_follows_a_number_counts_only_if_it_belongs_to_it(kind, text, values):
    assert [one.value for one in values_in(text, kind)] == values


def test_a_label_and_its_price_are_no_range():
    assert [one.value for one in values_in("Item 3 - $45\nItem 4 - 52.00", "money")] == [
        "3.00",
        "45.00",
        "4.00",
        "52.00",
    ]


def test_a_figure_under_a_scale_that_stands_elsewhere_has_no_value(tiny):
    fields = {"sales": {"question": "What were the sales?", "type": "money"}}
    [row] = tiny.extract(fields, "Figures in thousands of dollars. The sales were $4,310.")
    assert (row["answer"], row["value"]) == ("$4,310", None) and "in thousands" in row["note"]


def test_a_date_field_declines_where_no_date_stands(shipped):
    [row] = shipped.extract({"day": {"question": "What is the invoice date?", "type": "date"}}, "Invoice no. 88213")
    assert row["answer"] is None
