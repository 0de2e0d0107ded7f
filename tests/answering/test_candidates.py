"""What is proposed, whatever a network or a scorer makes of it."""

import pytest
from builders import lines, pdf_file, saved, word_file
from corpus import filler
from hypothesis import given
from hypothesis import strategies as st
from scripted import scripted

from demur.answering.features.table import table_of
from demur.answering.fields import Field
from demur.answering.request import requests_on_document
from demur.documents.extraction import extract
from demur.retrieval.history import is_history
from demur.retrieval.index import index_of

STEPS = ["Lift the lid.", "Take the drum out.", "Soak it for a day.", "Dry it, and put it back."]
NUMBERED = [f"{number}. {step}" for number, step in enumerate(STEPS, 1)]
LEAD = "Do this each spring:"
FILES = {
    "a.md": "\n".join(["# Churn", "## Cleaning", LEAD, "", *NUMBERED, "## Warranty", "It lasts a year."]).encode(),
    "a.txt": "\r\n".join(["Churn", "", LEAD, "", *NUMBERED, "", "It lasts a year."]).encode(),
    "a.html": f"<h1>Churn</h1><p>{LEAD}<ol><li>{'<li>'.join(STEPS)}</ol><p>It lasts a year.".encode(),
    "a.docx": saved(word_file((None, LEAD), *(("List Number", step) for step in STEPS), (None, "It lasts a year."))),
    "a.pdf": pdf_file([*lines([LEAD]), *lines(NUMBERED, y=175), *lines(["It lasts a year."], y=260)]),
}


def table(content, name="a.md", question="How do I clean the drum?", max_words=None, **field):
    document = extract(content if isinstance(content, bytes) else content.encode(), name)
    [request] = requests_on_document([Field(name="", wordings=(question,), **field)], document, name)
    readings = list(scripted({}).parts.finder.read([(request.queries[0], 2)], 30))
    found = table_of(request.field, readings, max_words)
    for one in found.candidates:
        assert document.pages[(one.excerpt.page or 1) - 1][one.start : one.end] == one.text == one.text.strip()
    return found


def quotes(kind, *arguments, **options):
    return [one.text for one in table(*arguments, **options).candidates if one.kind == kind]


@pytest.mark.parametrize("name", FILES)
def test_steps_are_proposed_with_their_lead_in_and_their_lines_and_never_cut_short(name):
    lists = quotes("list", FILES[name], name)
    assert [LEAD, *NUMBERED] in [list(filter(None, text.splitlines())) for text in lists]
    assert all(step in text for text in lists for step in STEPS)


def test_a_list_is_whole_though_it_reaches_over_several_passages():
    items = [
        f"- Check the {word}, and write what you find into the book that hangs by the door." for word in "abcdefghijk"
    ]
    items[7] = items[7].replace("the h,", "the drum,")
    lists = quotes("list", "\n".join([filler(100), "", "# Checks", "", LEAD, "", *items]))
    assert any(text.startswith(LEAD) and text.count("Check the") == 11 for text in lists)
    assert all(text.count("Check the") == 11 for text in lists)


def test_code_keeps_its_lines_and_a_section_stays_under_its_heading():
    text = "# Drum\n\nRun:\n\n```\nchurn stop\n  churn clean\n```\n\nThen wait.\n\n# Help\n\nAsk Ines."
    assert {"churn stop\n  churn clean", "Run:\n\nchurn stop\n  churn clean"} <= set(quotes("code", text))
    assert not [
        one for one in table(text).candidates if "wait" in one.text and "Ines" in one.text and one.kind != "phrase"
    ]


def test_each_sentence_is_proposed_and_a_step_s_number_is_none():
    found = quotes("sentence", "The drum is red. It must not get wet.\n\n1. Lift the lid.\n2. Wait.")
    assert {"The drum is red.", "It must not get wet.", "1. Lift the lid."} <= set(found) and "1." not in found


def test_a_cell_is_known_by_its_row_and_its_column():
    rows = ["| Size | Least flow | Most flow |", "|---|---|---|", "| k1.large | 3 | 9 |", "| k2.large | 4 | 12 |"]
    found = table("\n".join(rows), question="most flow of k2.large")
    assert [one.text for one in found.candidates if one.traits.get("row and column named")] == ["12"]


def test_a_field_with_a_type_gets_only_values_of_that_type():
    found = table("Invoice KX-7. It is due on 4 March 2031, or on 2031-04-02.", type="date")
    assert [one.found.value for one in found.candidates] == ["2031-03-04", "2031-04-02"]


@pytest.mark.parametrize("block", ["- drum {}\n", "    drum {}\n"], ids=["list", "code"])
def test_a_huge_list_or_block_is_no_candidate_and_costs_no_more_than_a_shorter_one(block):
    few, many = (table(f"{LEAD}\n\n" + "".join(map(block.format, range(count)))) for count in (1000, 30_000))
    assert not [one for one in many.candidates if one.kind in ("list", "code")]
    assert len(many.candidates) < 1.2 * len(few.candidates)
    assert max(len(one.excerpt.text) for one in many.candidates) < 8000


BLOCKS = [
    "# Drum",
    "Clean the drum:",
    "1. Lift it. Dry it.",
    "- a drum",
    "  - its lid",
    "    code",
    "é😀 drum. " * 40,
    "|a|b|\n|-|-|\n|drum|2|",
]


@given(st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=30), st.sampled_from([None, 3]))
def test_candidates_are_distinct_slices_of_bounded_length(blocks, max_words):
    found = table("\n\n".join(blocks), max_words=max_words)
    assert len({(one.start, one.end) for one in found.candidates}) == len(found.candidates)
    assert all(len(one.text.split()) <= (max_words or 200) for one in found.candidates)


@pytest.mark.parametrize(
    ("name", "heading", "flagged"),
    [
        ("CHANGELOG.md", "Drum", True),
        ("a.md", "Version 2.1 (2020-01-01)", True),
        ("changes.md", "2.1", True),
        ("a.md", "2.1 The drum", False),
        ("a.md", "3.2 - Descaling", False),
        ("a.md", "Version 2.0", False),
        ("news/history.md", "History", False),
        ("a.md", "Changes to this policy", False),
    ],
)
def test_a_changelog_is_known_by_its_name_or_its_headings(name, heading, flagged):
    index = index_of([extract(f"# {heading}\n\nThe drum is clean.".encode(), name)], [name])
    assert is_history(index.query("drum").passages[0]) == flagged


def test_a_changelog_counts_against_an_answer_only_beside_something_else():
    log = "# Release notes\n\nThe drum is clean."
    assert "in a changelog" not in table(log).columns
    assert "in a changelog" in table(f"{log}\n\n# Care\n\nClean the drum.\n\n" + "Go on. " * 700).columns


def test_a_cell_of_over_200_words_is_no_candidate():
    found = table(f"| part | care |\n|---|---|\n| drum | {'wipe ' * 201}|\n| lid | none |")
    assert max(len(one.text.split()) for one in found.candidates) <= 200
