"""Files that an earlier version of a reader wrote, and that someone has judged since."""

import json
from pathlib import Path

import pytest
from corpus import PEOPLE

import demur

EARLIER = "tiny 0123abcd"


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def judged_earlier(path, changes):
    rows = [row | {"reader": f"{EARLIER} {row['reader'].split()[-1]}", "correct": True} for row in lines_of(path)]
    rows = [row | (changes[number] if number < len(changes) else {}) for number, row in enumerate(rows)]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path.read_bytes()


def renewed(path):
    [found] = path.parent.glob(f"{path.stem}-*.jsonl")
    return lines_of(found)


@pytest.fixture
def mills(tmp_path):
    (folder := tmp_path / "mills").mkdir()
    for number in range(24):
        (folder / f"{number:02}.txt").write_text(
            f"The mill was built by {PEOPLE[number % 12]} on 13 May {1800 + number}."
        )
    return folder


def test_a_judgement_counts_where_the_quote_is_unchanged_and_a_changed_quote_counts_as_wrong(cli, mills, tmp_path):
    (data := tmp_path / "q.csv").write_text(
        "question,file\n" + "".join(f"Who built the mill?,{one}\n" for one in sorted(mills.iterdir()))
    )
    cli("predict", data, "--model", "tiny", "--out", path := tmp_path / "a.jsonl")
    before = judged_earlier(
        path,
        [
            {"answer": "The mill"},
            {"correct": False},
            {"answer": "mill", "correct": False, "correction": "Clara"},
            {"answer": None, "correct": None},
        ],
    )
    run = cli("calibrate", path, "--out", tmp_path / "mine")
    assert "24 judged answers, 3 of them wrong" in run.out and "2 answers changed" in run.err
    assert [row["correct"] for row in renewed(path)[:5]] == [None, False, True, None, True]
    assert path.read_bytes() == before and demur.load(tmp_path / "mine").parts.calibration_for("paragraphs")


def test_a_table_s_fields_are_asked_again_with_the_types_that_their_values_show(cli, mills, tmp_path):
    (fields := tmp_path / "f.toml").write_text(
        'who = "Who built the mill?"\nday = { question = "When was the mill built?", type = "date" }'
    )
    cli("extract", fields, mills, "--model", "tiny", "--out", path := tmp_path / "a.jsonl")
    fresh = lines_of(path)
    judged_earlier(path, [])
    assert "0 of them wrong" in cli("calibrate", path, "--out", tmp_path / "mine").out
    assert [row["value"] for row in renewed(path)] == [row["value"] for row in fresh] and fresh[1][
        "value"
    ] == "1800-05-13"


def test_documents_that_have_moved_are_asked_for(cli, mills, tmp_path):
    (data := tmp_path / "q.txt").write_text("Who built the mill on 13 May 1803?")
    cli("predict", data, "--documents", mills, "--model", "tiny", "--out", path := tmp_path / "a.jsonl")
    judged_earlier(path, [])
    moved = mills.rename(tmp_path / "moved")
    assert "--documents" in cli.refusal("calibrate", path, "--out", tmp_path / "mine")
    cli("calibrate", path, "--documents", moved, "--out", tmp_path / "mine")
    assert Path(renewed(path)[0]["source"]).parent == moved


@pytest.fixture
def answered(cli, mills, tmp_path):
    def predict(*options):
        (data := tmp_path / "q.txt").write_text("Who built the mill on 13 May 1803?")
        cli("predict", data, "--documents", mills, "--model", "tiny", "--out", tmp_path / "a.jsonl", *options)
        return tmp_path / "a.jsonl"

    return predict


def test_other_judgements_give_another_file_and_a_correction_is_kept(cli, answered, tmp_path):
    judged_earlier(path := answered(), [])
    cli("calibrate", path, "--out", tmp_path / "first")
    judged_earlier(path, [{"answer": "mill", "correct": False, "correction": "built by"}])
    assert "no judged answer" not in cli("calibrate", path, "--out", tmp_path / "second").err
    rows = [lines_of(one)[0] for one in tmp_path.glob("a-*.jsonl")]
    assert {(row["correct"], *row.get("right_before", ())) for row in rows} == {(True,), (None, "built by")}


def test_answers_with_a_cap_are_not_taken_for_an_earlier_version_s_and_the_reader_keeps_the_cap(
    cli, answered, tmp_path
):
    [row] = lines_of(path := answered("--max-answer-words=3"))
    path.write_text(json.dumps(row | {"correct": True}))
    assert "--max-answer-words" in cli.refusal("calibrate", path, "--out", tmp_path / "mine")
    cli("calibrate", path, "--max-answer-words=3", "--out", tmp_path / "mine")
    parts = demur.load(tmp_path / "mine").parts
    assert (parts.cap(None), list(parts.manifest.calibration)) == (3, ["documents"])
