import pytest
from builders import saved, word_file
from corpus import BUILDER, LIGHTHOUSE, filler

import demur
from demur.retrieval.questions import names_in, without_greetings
from demur.retrieval.terms import terms_of

TANKS = {"Tern": "400 litres", "Skua": "950 litres", "Auk": "120 litres"}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fleet")
    for number, (name, size) in enumerate(TANKS.items()):
        parts = [("Title", f"{name} ferry"), ("Heading 1", "Crew"), (None, filler(9, number))]
        parts += [("Heading 1", "Fuel"), (None, f"The tank holds {size}. Fill it before each crossing.")]
        (folder / f"{number}.docx").write_bytes(saved(word_file(*parts)))
    return demur.Documents(folder)


@pytest.mark.parametrize("name", TANKS)
def test_look_alike_manuals_are_told_apart_by_their_titles(small, fleet, name):
    answer = small.ask(f"How much does the tank of the {name} ferry hold?", fleet)
    assert (answer.text, answer.section, answer.closest) == (TANKS[name], f"{name} ferry > Fuel", None)


def test_a_name_that_no_document_mentions_is_declined_with_the_closest_place(small, fleet, cli):
    answer = small.ask(question := "How much does the tank of the Puffin ferry hold?", fleet)
    assert (answer.text, answer.context, answer.section) == (None, None, None) and answer.confidence < 0.5
    assert "The tank holds" in answer.closest.context and answer.closest.section.endswith("> Fuel")
    assert answer.closest.context in fleet.text(answer.closest.source, answer.closest.page)
    folder = answer.closest.source.removesuffix(answer.closest.source[-6:])
    assert cli("ask", question, folder).out.startswith("No answer. Closest:\n  The tank holds")
    assert set(cli("ask", question, folder, "--json").json["closest"]) == {"context", "source", "page", "section"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("when to fill it before a crosing", "when to fill it before a crossing"),
        ("Hello, could you please tell me what the tnak holds? Thanks!", "what the tank holds"),
        ("what does the task hold", "what does the task hold"),
        ("Is the Skuo older?", "Is the Skuo older"),
    ],
)
def test_greetings_and_slips_go_and_real_words_and_names_stay(fleet, typed, meant):
    assert fleet.collection.query(typed).question.rstrip("?!") == meant


def test_greetings_change_nothing_on_a_short_text_either(shipped):
    polite = f"Hello, could you kindly tell me {BUILDER} Thanks!"
    assert shipped.ask(polite, LIGHTHOUSE) == shipped.ask(BUILDER, LIGHTHOUSE)


@pytest.mark.parametrize(
    "question", ["hello there", "Who moved the vote of thanks?", "May guests come as they please?", "Why give thanks"]
)
def test_polite_words_stay_where_the_question_needs_them(question):
    assert without_greetings(question) == question


def test_names_are_known_by_capitals_and_digits():
    assert names_in("Does my QZ771 work with Redis? Which port, 80?") == ["QZ771", "Redis"]
    assert names_in("WHERE IS THE TANK") == names_in("How Big Is The Tank") == []


@pytest.mark.parametrize(
    ("written", "typed"),
    [("mod_cache_disk", "disk caches"), ("MaxHTTPClients", "max http client"), ("Zürich", "zurich")],
)
def test_a_word_is_found_by_its_parts(written, typed):
    assert set(terms_of(typed)) <= set(terms_of(written))


def test_copies_fill_neither_the_passages_nor_the_alternatives(small, tmp_path):
    for number in range(9):
        (tmp_path / f"{number}.txt").write_text("Ines Okafor locks the gate. Hugo opens the gate.")
    (tmp_path / "other.txt").write_text("On Sundays, Ines Okafor locks the gate early.")
    documents = demur.Documents(tmp_path)
    assert len(documents.collection.query("Who locks the gate?").passages) == 2
    answer = small.ask("Who locks the gate?", documents, top_k=3)
    assert answer.text == "Ines Okafor" and "Ines Okafor" not in [one.text for one in answer.alternatives]
