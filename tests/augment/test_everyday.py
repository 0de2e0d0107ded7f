from random import Random

import pytest
from corpus import facts
from hypothesis import given
from hypothesis import strategies as st

from demur.augment.chances import EVERYDAY_EDITS, Chances
from demur.augment.everyday import EverydayEditor
from demur.labels.example import Example, Gold
from demur.labels.labelled.loading import inspect_labelled
from demur.text.words import word_spans

SENTENCES = [
    "The tower is old.",
    "Zorbix built the tower in Leeds!",
    "Straße ist lang.",
    "😀 Hugo left",
    "It is 3.5 m.",
]
SENTENCES += ["Height: 40 m", "a | b | c\nd | e | f", "Zorbix opens at nine."]


@pytest.fixture(scope="module")
def editor():
    return EverydayEditor([*facts(8), example("Who?", "Quennel runs on oil.", "oil", article="Quennel")])


def example(question, context, *answers, article=""):
    golds = tuple(Gold(text, context.index(text)) for text in answers)
    return Example(id="x", question=question, context=context, answers=golds, article=article)


@st.composite
def examples(draw):
    parts = draw(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5))
    context = draw(st.sampled_from([" ", "  ", "\r\n", "\n\n"])).join(parts)
    spans = st.lists(st.sampled_from(word_spans(context)), min_size=2, max_size=2).map(sorted)
    answers = tuple(Gold(context[first[0] : last[1]], first[0]) for first, last in draw(st.lists(spans, max_size=2)))
    return Example(id="x", question="Which tower has Zorbix built?", context=context, answers=answers, article="Zorbix")


def letters(text):
    return "".join(filter(str.isalpha, text.upper()))


@pytest.mark.parametrize("edit", EVERYDAY_EDITS)
@given(clean=examples(), seed=st.integers(0, 99))
def test_an_edit_keeps_the_label_true_or_leaves_the_example_clean(editor, edit, clean, seed):
    if (edited := editor.apply(edit, clean, Random(seed))) is None:
        return
    assert edited != clean and edited.context.strip() and edited.question.strip()
    assert all(edited.context[gold.start : gold.end] == gold.text for gold in edited.answers)
    if edit == "distract":
        assert clean.answerable and not edited.answerable
        assert "Zorbix" not in edited.context or clean.gold_texts[0].lower() not in edited.context.lower()
    else:
        assert [letters(text) for text in edited.gold_texts[:1]] == [letters(text) for text in clean.gold_texts[:1]]


def outcomes(editor, edit, clean):
    return [one for seed in range(80) if (one := editor.apply(edit, clean, Random(seed)))]


def test_retyping_keeps_what_the_question_turns_on(editor):
    clean = example("When is the option -C not allowed?", "Never use it at night.", "at night")
    questions = {one.question for one in outcomes(editor, "retype", clean)}
    assert "when option -C not allowed" in questions and len(questions) > 10
    assert all("-C not" in question and "when" in question.lower() for question in questions)


def test_a_sentence_that_needs_its_neighbour_is_not_cut_out(editor):
    context = "The mill is old. Ada built it. Hugo built the tower."
    assert not outcomes(editor, "shorten", example("Who built the mill?", context, "Ada"))
    assert outcomes(editor, "shorten", example("Who built the tower?", context, "Hugo"))[0].context == context[31:]


def test_layout_moves_the_title_into_the_place(editor):
    clean = example("When does Zorbix open?", "Zorbix opens at nine. Ada runs it.", "nine", article="Zorbix")
    assert "Zorbix. It opens at nine. Ada runs it." in {one.context for one in outcomes(editor, "layout", clean)}


def test_distracting_asks_what_retrieval_returns_or_another_product(editor):
    clean = example("Who built the Zorbix tower?", "Zed built the Zorbix tower.", "Zed", article="Zorbix")
    contexts = {one.context for one in outcomes(editor, "distract", clean)}
    assert "Zed built the Quennel tower." in contexts and len(contexts) > 1
    assert all("tower" in context or "built" in context for context in contexts)


def test_without_chances_nothing_is_edited(editor):
    assert all(editor.edited(one, Chances(), Random(0)) is one for one in facts(2))


@pytest.mark.parametrize("edit", EVERYDAY_EDITS)
def test_augment_takes_each_edit(cli, files, tmp_path, edit):
    cli("augment", files / "dev.json", "--out", tmp_path / "a.json", "--edit", edit)
    written = inspect_labelled(tmp_path / "a.json")
    assert not written.findings and sum(a != b for a, b in zip(written.examples, facts(10, seed=1), strict=True)) > 5
