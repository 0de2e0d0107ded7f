"""Correcting a table by document, and learning from it."""

import json

import pytest
from corpus import PEOPLE

import demur
from demur.answering.fields import Field
from demur.documents.formats.plain import document_of
from demur.errors import DemurError, DemurWarning
from demur.labels.judged.answer_files import open_answers
from demur.labels.judged.judgements import judgements_in, table_rows
from demur.readers import thresholds
from demur.retrieval.scope import Scope
from demur.tasks.cells import corrected_row
from demur.tasks.correcting import Correcting, Words, version_of
from demur.tasks.corrections import corrected_in, quote_in
from demur.tasks.review import ChangedElsewhere
from demur.training.from_corrections import plan_adapting
from demur.training.recipes import choose_recipe

FIELDS = ["--field", "keeper=Who has the key?", "--field", "fee=What is the fee?"]


def slip(number):
    return f"Slip {number}\nLeft by: {PEOPLE[(number + 1) % 12]}\nK/H: {PEOPLE[number % 12]}\nRemarks: None\n"


@pytest.fixture
def table(cli, tmp_path):
    def written(count, suffix="jsonl"):
        (folder := tmp_path / "slips").mkdir()
        for number in range(count):
            (folder / f"{number}.txt").write_text(slip(number))
        cli("extract", *FIELDS, folder, "--model", "tiny", "--out", out := tmp_path / f"table.{suffix}")
        return out

    return written


def correct_all(path):
    correcting = Correcting(path, 20, Scope())
    for number in range(len(correcting.done())):
        rows, (_, document, _) = correcting.document(number)
        keeper = document.pages[0].splitlines()[2].removeprefix("K/H: ")
        correcting.save(number, version_of(rows), [Words(keeper.upper()), Words("")])
    return correcting


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_corrections_become_labels_with_their_places(table, suffix):
    path = table(3, suffix)
    assert correct_all(path).done() == [True] * 3
    for one in corrected_in(path, judgements_in(open_answers(path)), Scope()):
        [keeper], fee = one.labels.values()
        assert one.document.pages[0][keeper.start - 5 :].startswith(f"K/H: {keeper.text}\n") and fee == []


def test_a_document_may_really_say_none(table):
    correcting = Correcting(path := table(1), 20, Scope())
    correcting.save(0, version_of(correcting.document(0)[0]), [Words("None"), Words("")])
    [one] = corrected_in(path, judgements_in(open_answers(path)), Scope())
    assert [[quote.text for quote in own] for own in one.labels.values()] == [["None"], []]


def test_nothing_is_saved_of_stale_or_invented_words(table):
    correcting = Correcting(path := table(1), 20, Scope())
    version, before = version_of(correcting.document(0)[0]), path.read_bytes()
    with pytest.raises(DemurError, match="does not hold the words given for fee"):
        correcting.save(0, version, [Words("Slip"), Words("nine pounds")])
    assert path.read_bytes() == before
    correct_all(path)
    with pytest.raises(ChangedElsewhere):
        correcting.save(0, version, [Words(""), Words("")])


def test_a_table_cannot_have_a_file_shown_that_it_does_not_quote(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    (secret := tmp_path / "secret.txt").write_text("Private.")
    monkeypatch.chdir(tmp_path / "work")
    row = {"source": str(secret), "field": "a", "question": "Q?", "answer": None, "confidence": 0}
    (path := tmp_path / "work" / "t.jsonl").write_text(json.dumps(row))
    assert Correcting(path, 20, Scope()).document(0)[1] is None
    assert Correcting(path, 20, Scope([tmp_path])).document(0)[1]


def test_repeated_words_are_placed_by_the_selection_or_else_by_their_label():
    document = document_of("Code 19.50x\nSubtotal 9.50\nTotal 9.50\nCash 9.50")
    assert quote_in(document, "9.50", "What is the total?", None, None).start == 32
    assert quote_in(document, "9.50", "What is the total?", None, 42).start == 42


def test_a_run_sizes_itself_and_keeps_whole_documents_out(table, tmp_path):
    correct_all(path := table(15))
    adapting = plan_adapting(choose_recipe("adapt", init="base"), tmp_path / "out", path, table_rows(path), Scope())
    job, unseen = adapting.job, {one.source for one in adapting.held_out}
    assert len(unseen) == 3 and unseen.isdisjoint(one.article for one in job.train)
    assert job.shares[0].size == 24 and 100 < job.recipe.examples < 400
    assert any(not one.answerable for one in job.train[24:])
    chosen = choose_recipe("adapt", ["examples=7"], init="base")
    assert plan_adapting(chosen, tmp_path / "out", path, table_rows(path), Scope()).job.recipe.examples == 7


def test_judgements_that_teach_nothing_are_named(table):
    correct_all(path := table(2))
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    rows[0] |= {"correct": False, "correction": None}
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    with pytest.warns(DemurWarning, match="1 judgement marked wrong without a correction"):
        corrected_in(path, table_rows(path), Scope())


def test_a_table_without_corrections_is_refused(table, cli, tmp_path):
    assert "--by-document" in cli.refusal(
        "train", "adapt", "--init", "tiny", "--train", table(2), "--out", tmp_path / "r"
    )


def test_adapting_learns_the_field_and_says_what_it_gained(table, cli, tmp_path):
    correct_all(path := table(15))
    run = cli("train", "adapt", "--init", "tiny", "--train", path, "--out", tmp_path / "r", "--set=learning_rate=0.002")
    assert "learned from 12 documents. On 3 others, it has 6 of 6 fields right" in run.out
    reader = demur.load(tmp_path / "r")
    assert reader.ask("Who has the key?", demur.Documents([demur.Document(slip(40), name="a")])).text == PEOPLE[4]
    assert reader.parts.weights_for("paragraphs").scorer.floor > 0 and not reader.parts.manifest.calibration


def test_too_few_documents_to_measure_are_said_to_be(table, cli, tmp_path):
    correct_all(path := table(2))
    run = cli("train", "adapt", "--init", "tiny", "--train", path, "--out", tmp_path / "r")
    assert "2 documents, which are too few to measure" in run.out


@pytest.mark.parametrize(("typed", "correct"), [("2023-06-05", "yes"), ("6 May 2023", "yes"), ("2023-06-07", "no")])
def test_to_settle_an_ambiguous_value_leaves_its_quote_right(typed, correct):
    field = Field(name="day", wordings=("When?",), type="date")
    row = corrected_row({"answer": "05/06/2023", "value": None}, field, typed)
    assert row["correct"] == correct and row["value"] and bool(row["correction"]) == (correct == "no")


def test_evaluate_asks_a_table_s_fields_as_extract_did(cli, tmp_path):
    (tmp_path / "a.txt").write_text("Invoice number: 5512\nIssued by Tern Glass.")
    (fields := tmp_path / "fields.toml").write_text(
        """n = { question = "What is the invoice number?", pattern = 'X\\d+' }"""
    )
    cli("extract", fields, tmp_path / "a.txt", "--out", table := tmp_path / "table.jsonl")
    table.write_text(json.dumps(json.loads(table.read_text()) | {"correct": True, "correction": "none"}))
    scores = [json.loads(cli("evaluate", table, "--json", *more).out)["fpr"] for more in ([], ["--fields", fields])]
    assert scores == [1, 0]


def test_evaluate_holds_a_field_to_the_threshold_that_extract_did(cli, table, monkeypatch):
    correct_all(path := table(2))
    scores = []
    for threshold in (0, 2):
        monkeypatch.setattr(thresholds, "for_field", lambda *_, least=threshold: least)
        scores.append(json.loads(cli("evaluate", path, "--json").out)["fpr"])
    assert scores == [1, 0]


@pytest.mark.parametrize("command", ["evaluate", "calibrate", "review"])
def test_fields_beside_a_file_that_is_no_table_are_refused(cli, files, tmp_path, command):
    (fields := tmp_path / "fields.toml").write_text('n = { question = "Who?" }')
    out = [] if command == "evaluate" else ["--out", tmp_path / "reader"]
    done = cli.run(command, files / "dev.json", "--fields", fields, *out)
    assert done.code and "--fields is for a table" in done.err


def test_fields_are_refused_where_they_would_be_ignored(cli, tmp_path):
    (fields := tmp_path / "fields.toml").write_text('n = { question = "Who?" }')
    (table := tmp_path / "table.jsonl").touch()
    done = cli.run("review", table, "--by-document", "--fields", fields)
    assert done.code and "no use for --fields" in done.err


def test_evaluate_warns_of_a_table_s_language_as_extract_does(cli, tmp_path):
    (letter := tmp_path / "brief.txt").write_text(
        "Der Schlüssel liegt bei Frau Adler, die im dritten Stock wohnt und am Abend immer zu Hause ist. " * 4, "utf-8"
    )
    said = [cli("extract", *FIELDS, letter, "--model", "tiny", "--out", table := tmp_path / "table.jsonl").err]
    rows = [json.loads(line) | {"correct": False, "correction": "none"} for line in table.read_bytes().splitlines()]
    table.write_text("\n".join(map(json.dumps, rows)))
    said.append(cli("evaluate", table, "--model", "tiny").err)
    assert all("brief.txt does not look like English" in one for one in said)
