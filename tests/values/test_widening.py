import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.values.widening import whole_value


def widened(marked, question="What is it?"):
    start, text = marked.index("«"), marked.replace("«", "").replace("»", "")
    return text[slice(*whole_value(text, start, marked.index("»") - 1, question))]


@pytest.mark.parametrize(
    ("marked", "whole"),
    [
        ("keep it at -«25» °C or less", "-25 °C"),
        ("a loss of −«$40» in May", "−$40"),
        ("it costs US$«1,284».50 each", "US$1,284.50"),
        ("for six («6) months» from then", "six (6) months"),
        ("for «six» (6) months from then", "six (6) months"),
        ("within «7»-10 working days.", "7-10 working days"),
        ("within 7-«10 days».", "7-10 days"),
        ("since version 2.«4».58 only", "2.4.58"),
        ("pass --«keep» to it", "--keep"),
        ("by «Tern Inc.,» a firm", "Tern Inc."),
        ("it lives in /«etc/hosts».", "/etc/hosts"),
        ("call «flush(»), then", "flush()"),
        ("write to «new-staff@lists».example.org, or call", "new-staff@lists.example.org"),
        ("see https://«example.org»/a.html?b=1.", "https://example.org/a.html?b=1"),
        ("since «v2.4».1-rc2 only", "v2.4.1-rc2"),
        ("it was «40 euros.» Then", "40 euros"),
    ],
)
def test_a_value_is_made_whole(marked, whole):
    assert widened(marked) == whole


@pytest.mark.parametrize(
    "marked", ["part KX-«18» fits", "from «1914»-1918", "a well-«known» rule", "by «Tern Inc.» in"]
)
def test_what_is_whole_stays(marked):
    assert widened(marked) == marked[marked.index("«") + 1 : marked.index("»")]


def test_a_unit_that_the_question_names_is_left_out():
    assert widened("within «30» days", "How many days?") == "30"


@given(st.text("ab1 -.,$()°%C", min_size=1, max_size=14), st.data())
def test_widening_gives_a_span_of_the_text(text, data):
    visible = [place for place, character in enumerate(text) if character != " "] or [None]
    first, last = sorted(data.draw(st.lists(st.sampled_from(visible), min_size=2, max_size=2)), key=lambda x: x or 0)
    if first is not None:
        start, end = whole_value(text, first, last + 1, "Why?")
        assert 0 <= start <= first and start < end <= len(text)
