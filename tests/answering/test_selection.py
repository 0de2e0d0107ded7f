"""Which candidate is given, with a scripted network."""

import pytest
from corpus import filler
from scripted import scripted

import demur
from demur.calibration.record import ALL_FIELDS, Calibration

MANUAL = """# Churn

## Cleaning

Do this each spring:

1. Lift the lid.
2. Take the drum out.
3. Soak it for a day.

## Help

Write to care@churn.example.org, or ask Ines Okafor. Parts are not sold. The drum was made on 4 March 2031.
"""
ALL_STEPS = "Do this.*for a day"


@pytest.fixture(params=["short", "long"])
def manual(request, tmp_path):
    (tmp_path / "churn.md").write_text(MANUAL + (f"\n# Walks\n\n{filler(150)}" if request.param == "long" else ""))
    return demur.Documents(tmp_path / "churn.md")


@pytest.mark.parametrize(
    ("pattern", "kind", "text"),
    [
        (ALL_STEPS, "list", "Do this each spring:\n\n1. Lift the lid.\n2. Take the drum out.\n3. Soak it for a day."),
        (r"Parts are not sold\.", "sentence", "Parts are not sold."),
        ("Ines Okafor", "phrase", "Ines Okafor"),
        ("care@churn", "phrase", "care@churn.example.org"),
    ],
)
def test_an_answer_is_whole_says_its_kind_and_is_the_same_from_extract(manual, pattern, kind, text):
    reader = scripted({pattern: 5}, {"phrase * length": -0.5}, max_answer_words=6)
    answer, [row] = reader.ask("the drum", manual), reader.extract({"it": "the drum"}, manual)
    assert (answer.text, answer.kind) == (text, kind) == (manual.text(answer.source)[answer.start : answer.end], kind)
    assert answer.context[answer.start - answer.context_start :].startswith(text)
    assert [row[key] for key in ("answer", "kind", "start", "confidence")] == [
        text,
        kind,
        answer.start,
        answer.confidence,
    ]


def test_the_reader_s_own_limit_caps_only_phrases_and_the_user_s_caps_every_kind(manual):
    reader = scripted({ALL_STEPS: 5}, max_answer_words=3)
    assert len(reader.ask("the drum", manual).text.split()) > 3
    capped = reader.ask("the drum", manual, max_answer_words=5, top_k=9)
    assert max(len((one.text or "").split()) for one in (capped, *capped.alternatives)) <= 5


def test_a_reader_that_was_calibrated_with_a_cap_keeps_it_for_every_kind(manual):
    found = scripted({ALL_STEPS: 5}, max_answer_words=5, caps_every_kind=True).ask("the drum", manual, top_k=9)
    assert max(len((one.text or "").split()) for one in (found, *found.alternatives)) <= 5


def test_a_hit_in_a_table_names_its_columns(tmp_path):
    (tmp_path / "parts.csv").write_text("part,price\n" + "".join(f"M{number},{number}\n" for number in range(900)))
    [hit] = scripted({"M250": 5}).search("price of M250", demur.Documents(tmp_path), top_k=1)
    assert "part: M250; price: 250" in hit.context


def test_the_scorer_decides_and_not_the_network_s_margin(manual):
    margins = {"Ines Okafor": -1}
    assert scripted(margins).ask("the drum", manual).text == "Ines Okafor"
    declined = scripted(margins, {"bias": -5}).ask("the drum", manual)
    assert (declined.text, declined.kind) == (None, None) and "Ines Okafor" in declined.closest.context


def test_a_missing_name_is_weighed_and_is_no_veto(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.md").write_text(MANUAL + name)
    asked = "Who helps with the Puffin drum?", demur.Documents(tmp_path)
    assert scripted({"Ines Okafor": 5}).ask(*asked)
    assert not scripted({"Ines Okafor": 5}, {"a name is missing": -9}).ask(*asked)


def test_alternatives_have_confidences_of_their_own_and_change_no_answer(manual):
    reader = scripted({"Ines Okafor": 3, "4 March 2031": 2})
    alone, ranked = reader.ask("the drum", manual), reader.ask("the drum", manual, top_k=4)
    assert (ranked.text, ranked.confidence) == (alone.text or None, pytest.approx(alone.confidence))
    confidences = [one.confidence for one in ranked.alternatives]
    assert len(confidences) == 3 and ranked.confidence >= confidences[0] > confidences[-1]


def test_a_date_field_declines_where_there_is_no_date():
    [row] = scripted({"KX-4410": 9}).extract({"due": {"question": "When?", "type": "date"}}, "Invoice KX-4410")
    assert (row["answer"], row["value"], row["kind"]) == (None, None, None)


def test_many_gives_each_answer_once_in_the_document_s_order():
    text = 'Skua Ltd (the "Seller") sells to Tern Foods Ltd. The Seller and Skua have signed.'
    reader = scripted({"Tern Foods Ltd": 5, "Skua Ltd": 4.5, "Seller(?= and)": 4}, {"bias": 3})
    rows = reader.extract({"party": {"question": "Who?", "many": True}}, text)
    assert [row["answer"] for row in rows] == ["Skua Ltd", "Tern Foods Ltd"]


@pytest.mark.parametrize(("margin", "read"), [(20, 2), (1, 6)])
def test_reading_stops_once_the_network_is_sure(tmp_path, margin, read):
    for number in range(9):
        (tmp_path / f"{number}.txt").write_text(f"Ines Okafor locks gate {number}.")
    (reader := scripted({"Ines Okafor": margin})).ask("Who locks the gate?", demur.Documents(tmp_path))
    assert len(reader.parts.finder.windows) == read


@pytest.mark.parametrize(("margin", "text"), [(1, "Take the drum"), (-1, None)])
def test_without_a_scorer_of_its_own_a_reader_gives_its_network_s_span_on_a_short_text(margin, text):
    assert scripted({"Take the drum": margin}, own_scorer=False).ask("How do I clean it?", MANUAL).text == text


def test_rates_from_another_path_are_refused_and_the_reader_still_answers(manual):
    old = Calibration(
        weights={"bias": -9}, thresholds=[(0.1, 0.1)], questions=9, max_answer_words=30, path="other", asked=["Who?"]
    )
    reader = scripted(
        {"Ines Okafor": 5}, calibration={"paragraphs": old, "documents": old}, fields={ALL_FIELDS: old, "who": old}
    )
    assert reader.ask("the drum", manual).text == "Ines Okafor"
    with pytest.raises(demur.DemurError, match=r"no longer hold.*demur calibrate"):
        reader.ask("the drum", manual, max_error=0.2)
    with pytest.raises(demur.DemurError, match=r"on these fields .* no longer hold"):
        reader.extract({"who": "Who?"}, manual, max_error=0.2)


def test_search_puts_the_passage_first_that_the_reader_believes_in(tmp_path):
    (tmp_path / "loud.txt").write_text("The gate. The gate is a gate, and nobody locks it like a gate.")
    (tmp_path / "right.md").write_text("# Keys\n\nIn the evening it is Ines Okafor who shuts the gate.")
    (tmp_path / "other.txt").write_text("Hugo paints.")
    reader, documents = scripted({"Ines Okafor": 5}), demur.Documents(tmp_path)
    first, second = reader.search("Who locks the gate?", documents)
    assert (first.context, first.section) == ("In the evening it is Ines Okafor who shuts the gate.", "Keys")
    assert 1 > first.score > second.score >= 0 and second.source.endswith("loud.txt")
    assert reader.search("Who locks the gate?", documents, top_k=1) == [first]
    assert reader.search("zebras", documents) == []
    with pytest.raises(demur.DemurError, match=r"demur.Documents"):
        reader.search("Who?", "A text.")


def test_the_terminal_keeps_an_answer_s_lines_and_lists_search_results(cli, manual, monkeypatch):
    monkeypatch.setattr(demur, "load", lambda *_, **__: scripted({ALL_STEPS: 5}, max_answer_words=3), raising=False)
    path = manual.collection.sources()[0]
    assert cli("ask", "the drum", path).out.startswith(
        "Do this each spring:\n\n1. Lift the lid.\n2. Take the drum out.\n"
    )
    assert cli("ask", "the drum", path, "--json").json["kind"] == "list"
    assert 'under "Churn > Cleaning"; score 0.9' in cli("search", "the drum", path, "--top-k", 1).out
    assert set(cli("search", "the drum", path, "--json").json[0]) == {
        *"context source page section score metadata".split()
    }
