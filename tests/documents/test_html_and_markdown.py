import pytest
from builders import blocks_of, read_as, texts_of

from demur import DemurError


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>2<sup>10</sup> bytes, H<sub>2</sub>O, the 1<sup>st</sup>", ["2¹⁰ bytes, H2O, the 1st"]),
        ("<p>It costs 12<sup><a href='#n'>3</a></sup>", ["It costs 12 [3]"]),
        ("<p>Due in <del>10</del><ins>21</ins> days", ["Due in 21 days"]),
        ("<dl><dt>Baud</dt><dd>9600</dd></dl>", ["Baud", "9600"]),
        ("<html><body>In</body></html><p>After", ["In", "After"]),
        ("<ol start=4><li>Open<li><p>Close</ol>", ["4. Open", "5. Close"]),
        ("<p>One line<br>wrapped.<br>Another", ["One line wrapped.", "Another"]),
        ("<pre>a  =  1\nb = 2</pre>", ["a  =  1\nb = 2"]),
        ("<table><tr><td><h1>Laid out</h1><td>Beside it</table>", ["Laid out", "Beside it"]),
        ("<div class='menu'>Soup of the day</div>", ["Soup of the day"]),
        ("<style>@media print {.a {display: none}}</style><p class=a>On screen", ["On screen"]),
    ],
)
def test_html_reads_as_a_browser_shows_it(markup, expected):
    assert texts_of(markup, "a.html") == expected


@pytest.mark.parametrize(
    "unseen",
    [
        "<p hidden>X</p>",
        "<p style='DISPLAY: none'>X</p>",
        "<style>.a, .b { display:none }</style><p class='b c'>X</p>",
        "<template><p>X</p></template>",
        "<nav>X</nav>",
        "<div role=navigation>X</div>",
        "<div id='top-menu'><a href='/x'>X</a></div>",
        "<script>X</script>",
        "<!-- X -->",
        "<ul>" + "<li><a href='#x'>X</a>" * 3 + "</ul>",
    ],
)
def test_html_leaves_out_what_no_reader_sees(unseen):
    assert texts_of(f"<body><p>Before</p>{unseen}After", "a.html") == ["Before", "After"]


@pytest.mark.parametrize(
    ("encoding", "text"), [("iso-8859-2", "Żółć"), ("shift_jis", "東京"), ("windows-1251", "Маяк")]
)
def test_html_is_read_in_its_declared_charset(encoding, text):
    assert texts_of(f"<meta charset={encoding}><p>{text}".encode(encoding), "a.html") == [text]


def test_html_keeps_what_follows_unclosed_tags_and_refuses_too_many():
    unclosed = "".join(f"<div>Entry {number}." for number in range(400))
    assert texts_of(unclosed, "a.html")[-1] == "Entry 399."
    with pytest.raises(DemurError, match="nested too deeply"):
        texts_of(unclosed * 9, "a.html")


def test_spanning_cells_name_each_of_their_columns_and_rows():
    table = """<table><caption>Fares</caption>
        <tr><th rowspan=2>Zone<th colspan=2>Price</tr><tr><th>Adult<th>Child</tr>
        <tr><td rowspan=2>Inner<td>4<td>2</tr><tr><td>5<td>3</tr></table>"""
    assert read_as(table, "a.html") == [
        "Fares. Zone: Inner; Price, Adult: 4; Price, Child: 2. Zone: Inner; Price, Adult: 5; Price, Child: 3."
    ]


def test_markdown_loses_its_marks_and_keeps_its_structure():
    text = """---
title: Ferries
layout: wide
---
## Tickets {% comment %}
Ask [**Ines**](https://example.com/i) or ~~Hugo~~ `{% raw %}`.[^1] ![a logo](logo.png)

1. Pay
2. Board

| Route | Minutes |
|---|--:|
| *North* | 25 |

[^1]: On weekdays.
"""
    assert blocks_of(text, "a.md") == [
        ("heading", "Ferries"),
        ("heading", "Tickets"),
        ("paragraph", "Ask Ines or {% raw %}. [1]"),
        ("item", "1. Pay"),
        ("item", "2. Board"),
        ("row", "Route | Minutes"),
        ("row", "North | 25"),
        ("item", "1. On weekdays."),
    ]


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_front_matter_is_found_with_any_line_end(end):
    assert texts_of("---\ntitle: Ferries\n---\nAsk.".replace("\n", end), "a.md") == ["Ferries", "Ask."]


def test_markdown_that_opens_with_a_rule_keeps_its_text():
    assert texts_of("---\nNo fields here\n---\nMore.", "a.md") == ["No fields here", "More."]


def test_markdown_keeps_a_placeholder_in_angle_brackets():
    assert texts_of("Run ssh <user>@<host> as <b>root</b>.", "a.md") == ["Run ssh <user>@<host> as root."]


def test_markdown_nested_past_the_limit_is_refused():
    with pytest.raises(DemurError, match="nested too deeply"):
        texts_of("> " * 500 + "deep", "a.md")


def test_a_heading_that_links_back_to_the_contents_stays():
    page = '<h2><a class="toc-backref" href="#id3">Is it free?</a></h2><p>Yes.'
    assert blocks_of(page, "faq.html") == [("heading", "Is it free?"), ("paragraph", "Yes.")]
