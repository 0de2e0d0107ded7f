from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.augment.generated.sets import GENERATORS
from demur.augment.generated.tables import ask_about, draw_lookup
from demur.augment.generated.writer import Writer

seeds = st.integers(0, 2**32)
quick = settings(max_examples=60, deadline=None, derandomize=True)


@pytest.mark.parametrize("name", GENERATORS)
@quick
@given(seed=seeds)
def test_golds_stand_where_they_say_and_no_notation_is_left(name, seed):
    example = GENERATORS[name](Random(seed))
    for gold in example.answers:
        assert example.context[gold.start : gold.end] == gold.text == gold.text.strip() != ""
    assert not set(example.context + example.question) & set("\ue000\ue001\ue002{}<~`^")


@pytest.mark.parametrize("name", GENERATORS)
@quick
@given(seed=seeds)
def test_the_same_seed_gives_the_same_example(name, seed):
    assert GENERATORS[name](Random(seed)) == GENERATORS[name](Random(seed))


@pytest.mark.parametrize(("name", "share"), [("forms", 0.22), ("tables", 0.22), ("relations", 0.5)])
def test_share_of_unanswerable_questions(name, share):
    random = Random(0)
    assert sum(not GENERATORS[name](random).answerable for _ in range(400)) / 400 == pytest.approx(share, abs=0.07)


@quick
@given(seed=seeds, answerable=st.booleans())
def test_a_tables_answer_is_the_cell_or_for_a_reverse_lookup_its_row(seed, answerable):
    writer = Writer(Random(seed))
    lookup = draw_lookup(writer, answerable)
    example = ask_about(lookup, writer)
    header, *rows = lookup.cells
    cell = {(row[0], name): text for row in rows for name, text in zip(header, row, strict=True)}.get(
        (lookup.row, lookup.column)
    )
    assert example.answerable == answerable == (cell is not None)
    if cell:
        assert example.gold_texts == [cell] or (example.gold_texts == [lookup.row] and cell in example.question)
