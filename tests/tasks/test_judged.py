import csv
import json
import re
from dataclasses import replace
from random import Random

import numpy as np
import openpyxl
import pytest
from corpus import PEOPLE, facts

import demur
from demur.calibration.certification import Sample, certify, threshold_for, times_the_labels_needed
from demur.calibration.drift import is_unlike, profile_of
from demur.calibration.judging import risk_after
from demur.calibration.record import Calibration
from demur.labels.labelled.loading import read_labelled
from demur.labels.squad import write_squad
from demur.tasks.review import ChangedElsewhere, Review, answers_in

EXAMPLES = facts(60, seed=3)
GOLD = {example.id: example.gold_texts for example in EXAMPLES}


@pytest.fixture(scope="module")
def predicted(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("predicted")
    write_squad(folder / "questions.json", EXAMPLES)
    for suffix in ("jsonl", "csv", "xlsx"):
        cli("predict", folder / "questions.json", "--model", "tiny", "--out", folder / f"answers.{suffix}")
    return folder


@pytest.fixture
def rows(predicted):
    found = list(csv.DictReader((predicted / "answers.csv").read_text("utf-8-sig").splitlines(keepends=True)))
    return [row | {"correct": row["answer"] and ("yes" if row["answer"] in GOLD[row["id"]] else "no")} for row in found]


def written(path, rows, delimiter=",", header=str):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([map(header, rows[0]), *(row.values() for row in rows)])
    return path


def thresholds(cli, path):
    cli("calibrate", path, "--out", path.with_suffix(""))
    return demur.load(path.with_suffix("")).parts.manifest.calibration["paragraphs"].thresholds


def test_a_judged_file_calibrates_as_it_is_and_as_excel_saves_it(cli, rows, tmp_path):
    clean = thresholds(cli, written(tmp_path / "clean.csv", rows))
    excel = [
        row
        | {
            "correct": {"yes": "TRUE", "no": "0"}.get(row["correct"], ""),
            "confidence": row["confidence"][:11].replace(".", ","),
        }
        for row in sorted(rows, key=lambda row: row["answer"])
        if row["answer"]
    ]
    assert thresholds(cli, written(tmp_path / "excel.csv", excel, ";", str.upper)) == clean and clean[0][0] < 0.3
    reader, pairs = demur.load(tmp_path / "clean"), [(one.question, one.context) for one in facts(40, seed=4)]
    with pytest.warns(demur.DemurWarning, match="hold only for|unlike"):
        reader.ask_many([("Who is there?", text) for _, text in pairs], max_error=0.3)


def test_what_cannot_be_calibrated_on_is_named(cli, rows, tmp_path):
    def refusal(changed, *more):
        return cli.refusal("calibrate", written(tmp_path / "a.csv", changed), "--out", tmp_path / "out", *more)

    assert re.search("another reader: tiny .* not small", refusal(rows, "--model", "small"))
    assert "row 3: correct is 'maybe'" in refusal([rows[0], rows[1] | {"correct": "maybe"}])
    middle = np.median([float(row["confidence"]) for row in rows if row["answer"]])
    assert "confident" in refusal(
        [row | {"correct": row["correct"] * (float(row["confidence"]) > int(middle * 1e6) / 1e6)} for row in rows]
    )
    assert "no judged answer" in refusal([row | {"correct": ""} for row in rows])


def test_ticks_beside_the_right_answers_alone_leave_the_others_wrong(cli, rows, tmp_path):
    ticked = [row | {"correct": "x" * (row["correct"] == "yes" and number % 5 > 0)} for number, row in enumerate(rows)]
    said = [row | {"correct": "yes" if row["correct"] else "no" * bool(row["answer"])} for row in ticked]
    assert thresholds(cli, written(tmp_path / "a.csv", ticked)) == thresholds(cli, written(tmp_path / "b.csv", said))


def test_a_judged_file_is_a_labelled_set_and_is_never_overwritten(cli, rows, predicted, tmp_path):
    first, second, third = [row for row in rows if row["correct"] == "yes"][:3]
    changes = [{"correction": ""}, {"correct": "no", "correction": "stands"}, {"correct": "no", "correction": "None"}]
    path = written(
        tmp_path / "a.csv", [row | change for row, change in zip((first, second, third), changes, strict=True)]
    )
    examples = read_labelled(path).examples
    assert [one.gold_texts for one in examples] == [[first["answer"]], ["stands"], []]
    assert examples[0].context == next(one.context for one in EXAMPLES if one.id == first["id"])
    assert "holds judgements" in cli.refusal("predict", predicted / "questions.json", "--out", path)


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_each_judgement_is_in_the_file_at_once_and_a_second_tab_cannot_replace_it(tiny, predicted, tmp_path, suffix):
    (path := tmp_path / f"a.{suffix}").write_bytes((predicted / f"answers.{suffix}").read_bytes())
    one, other = (Review(path, tiny.parts, 30, tmp_path / "out") for _ in range(2))
    before, key = answers_in(path)[1], one.progress()[0]
    with pytest.raises(demur.DemurError, match="does not hold these words"):
        one.judge(key, "wrong", "Nobody Known")
    one.judge(key, "wrong", "stands")
    with pytest.raises(ChangedElsewhere):
        other.judge(key, "right")
    other.judge(other.progress()[0], "skip")
    assert other.progress()[1:] == (1, 1, 30) and other.answer(key).correction == "stands"
    assert next(iter(other.results().values())).sample.wrong.tolist() == [True, True]
    file, found = answers_in(path)
    file.save(next(row.entry for row in found if row.correction), {"correction": "=Ada"})
    assert [row.correction for row in answers_in(path)[1] if row.correction] == ["=Ada"]
    one.undo(key, "wrong")
    bare = [[replace(row, entry=None, skipped=False) for row in found] for found in (before, answers_in(path)[1])]
    assert bare[0] == bare[1] and other.progress()[0] == key


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx"])
def test_judged_fields_get_rates_of_their_own(cli, tiny, tmp_path, suffix):
    (folder := tmp_path / "in").mkdir()
    for number in range(24):
        (folder / f"{number}.txt").write_text(f"The mill was built by {PEOPLE[number % 12]} in {1800 + number}.")
    fields = ["--field", "who=Who built the mill?", "--field", "when=When was the mill built?", folder]
    cli("extract", *fields, "--model", "tiny", "--out", path := tmp_path / f"a.{suffix}")
    if suffix == "xlsx":
        book = openpyxl.load_workbook(path)
        for number, text in enumerate(["Correct", *"x" * 24], 1):
            book["Fields"].cell(number, 5, text)
        book.save(path)
    else:
        review = Review(path, tiny.parts, 200, tmp_path / "unused")
        while key := review.progress()[0]:
            review.judge(key, "right")
    printed = cli("calibrate", path, "--out", tmp_path / "mine").out
    assert "On the field who (24 judged answers, 0 of them wrong)" in printed
    command = ["extract", *fields, "--model", tmp_path / "mine", "--out", tmp_path / "b.jsonl", "--max-error"]
    assert "Warning" not in cli(*command, 0.2).err and "taken together" in cli(*command, 0.1).err
    assert sum(bool(json.loads(line)["answer"]) for line in (tmp_path / "b.jsonl").read_text().splitlines()) == 48
    assert cli("evaluate", path, "--model", "tiny", "--json").json["exact"] == 100


def simulated(random, size, error, planned=None):
    apart = np.arange(size)
    risk = risk_after(size, planned or size)
    return Sample(
        confidences=np.full(size, 0.9), wrong=random.random(size) < error, paragraphs=apart, articles=apart, risk=risk
    )


def test_stopping_as_soon_as_a_false_rate_looks_certified_seldom_succeeds():
    def fooled(seed):
        looks = (simulated(np.random.default_rng(seed), size, 0.151, 200) for size in range(20, 201, 10))
        return any(threshold_for(certify(sample), 0.15) is not None for sample in looks)

    assert 0 < sum(map(fooled, range(200))) <= 20


def test_the_labels_that_are_said_to_be_needed_mostly_suffice():
    outcomes = []
    for seed in range(80):
        sample = simulated(np.random.default_rng(seed), 60, 0.08)
        if threshold_for(certify(sample), 0.15) is None and (times := times_the_labels_needed(sample, 0.15)):
            outcomes.append(
                threshold_for(certify(simulated(np.random.default_rng(seed), int(60 * times) + 1, 0.08)), 0.15)
            )
    assert len(outcomes) > 20 and np.mean([one is not None for one in outcomes]) > 0.7
    assert times_the_labels_needed(simulated(np.random.default_rng(0), 200, 0.3), 0.15) is None


def test_a_batch_is_unlike_its_calibration_only_when_its_confidences_are():
    random = Random(0)

    def draw(count, power=1.0):
        return [random.random() ** power for _ in range(count)]

    calibration = Calibration(
        weights={}, thresholds=[], questions=200, max_answer_words=9, profiles=[profile_of(draw(200))]
    )
    assert sum(is_unlike(calibration, draw(200)) for _ in range(40)) <= 2 and is_unlike(calibration, draw(200, 3))


def test_labels_from_a_few_articles_are_promised_for_those_only(cli, trained, tmp_path):
    write_squad(
        data := tmp_path / "labels.json", [replace(one, article=f"Part {len(one.context) % 3}") for one in EXAMPLES]
    )
    printed = cli("calibrate", data, "--model", trained, "--out", tmp_path / "out").out
    assert "only for more questions on these same texts: Part 0, Part 1, Part 2" in printed
