from random import Random

import pytest
from corpus import facts
from hypothesis import given
from hypothesis import strategies as st

from demur.augment.edits import EDITS, Editor
from demur.augment.neighbours import Neighbours
from demur.labels.example import Example, Gold
from demur.labels.labelled.loading import inspect_labelled
from demur.text.words import STOP_WORDS, word_spans
from demur.vectors.sources import open_vectors

SENTENCES = [
    "The tower is old.",
    "Dr. Lee saw the U.S. fleet.",
    "Ada built the tower in Leeds!",
    "Это башня.",
    "😀 Hugo left",
    "It cost 3.5 m.",
]


@pytest.fixture(scope="module")
def neighbours(files):
    return Neighbours(open_vectors(str(files / "vectors.txt"), set))


@pytest.fixture(scope="module")
def editor(neighbours):
    return Editor(facts(5), neighbours)


def example(question, context, *answers):
    return Example(
        id="x", question=question, context=context, answers=tuple(Gold(text, context.index(text)) for text in answers)
    )


@st.composite
def examples(draw):
    context = draw(st.sampled_from([" ", "  ", "\r\n"])).join(
        draw(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5))
    )
    spans = st.lists(st.sampled_from(word_spans(context)), min_size=2, max_size=2).map(sorted)
    answers = tuple(Gold(context[first[0] : last[1]], first[0]) for first, last in draw(st.lists(spans, max_size=2)))
    return Example(id="x", question="Who built the Tower in Leeds?", context=context, answers=answers)


@pytest.mark.parametrize("edit", EDITS)
@given(clean=examples(), seed=st.integers(0, 99))
def test_no_edit_harms_a_label(editor, edit, clean, seed):
    edited = editor.apply(edit, clean, Random(seed))
    if edited is None:
        return
    assert edited != clean and edited.context.strip()
    assert all(edited.context[gold.start : gold.end] == gold.text for gold in edited.answers)
    if edit == "remove":
        assert clean.answerable and not edited.answerable
        assert not any(text.lower() in edited.context.lower() for text in clean.gold_texts)
    elif edit == "rename":
        assert len(edited.answers) == len(clean.answers)
    else:
        assert edited.gold_texts == clean.gold_texts


def test_each_edit_does_what_the_method_says(editor):
    clean = example("Who built the tower?", "Ada built a Tower. The mill is by the tower.", "Ada")
    outcomes = {edit: {editor.apply(edit, clean, Random(seed)) for seed in range(30)} for edit in EDITS}
    assert {one.context for one in outcomes["join"]} == {"Ada built a Tower, and the mill is by the tower."}
    assert {one.context for one in outcomes["swap"]} == {"The mill is by the tower. Ada built a Tower."}
    removed = {one.context for one in outcomes["remove"]}
    assert "The mill is by the tower." in removed and len(removed) > 1
    renamed = [one for one in outcomes["rename"] if "tower" not in one.question]
    assert renamed
    for one in renamed:
        new = one.question.split()[-1].rstrip("?")
        assert one.context == f"Ada built a {new.capitalize()}. The mill is by the {new}." and new != "mill"


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_cannot_apply_leaves_the_example_alone(editor, edit):
    assert editor.apply(edit, example("Who is Qwerty?", "Dr. Qwerty left the U.S. Navy.", "Navy"), Random(0)) is None


@pytest.mark.parametrize(
    ("edit", "question", "context", "answer"),
    [
        ("remove", "Who built it?", "Ada Lee built it. Lee was proud.", "Ada Lee"),
        ("remove", "What is banned?", "It bans all hunting. Hunting was common.", "all hunting"),
        ("remove", "When?", "It fell in the late Bronze Age. The Bronze Age ended.", "late Bronze Age"),
        ("rename", "Who has a tower?", "The tower is old. Ada has two towers.", "Ada"),
        ("swap", "Who left?", "Ada left (at noon).Hugo stayed.", "Ada"),
    ],
)
def test_an_edit_that_would_blur_the_label_does_not_apply(editor, edit, question, context, answer):
    assert {editor.apply(edit, example(question, context, answer), Random(seed)) for seed in range(9)} == {None}


def test_join_lowers_a_word_that_the_text_has_in_lower_case(editor):
    joined = editor.apply("join", example("Who?", "Ada likes old mills. Old towers bore her.", "Ada"), Random(0))
    assert joined.context == "Ada likes old mills, and old towers bore her."


def test_neighbours_share_no_prefix_and_are_no_stop_words(neighbours):
    found = neighbours.of("Tower")
    assert len(found) == 10 and not any(word.startswith("tow") or word in STOP_WORDS for word in found)


def test_augment_keeps_ids_and_follows_its_seed(cli, files, tmp_path):
    runs = [
        cli("augment", files / "train.json", "--out", tmp_path / f"{name}.json", "--seed", seed)
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    ]
    a, b, c = ((tmp_path / f"{name}.json").read_bytes() for name in "abc")
    assert a == b != c
    written = inspect_labelled(tmp_path / "a.json")
    assert not written.findings and [one.id for one in written.examples] == [one.id for one in facts(60)]
    applied = {line.split()[0]: int(line.split()[2]) for line in runs[0].out.splitlines()[1:]}
    assert applied["none"] == sum(one == clean for one, clean in zip(written.examples, facts(60), strict=True))
    assert all(applied[edit] > 10 for edit in EDITS)
    assert cli("augment", files / "train.json", "--out", tmp_path / "d.json", "--edit", "swap").out.split()[3:6] == [
        "swap",
        "180",
        "180",
    ]
