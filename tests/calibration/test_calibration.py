import json
import re

import numpy as np
import pytest
from corpus import BUILDER, LIGHTHOUSE, facts

import demur
from demur.calibration.certification import Sample, binomial_bound, certify, threshold_for
from demur.calibration.confidence import confidence_of, fit_weights
from demur.labels.squad import write_squad


def simulated(random, paragraphs, size=5, overconfidence=1.0):
    """The answers on one paragraph share their confidence and their fate, which is the worst case."""
    confidences = random.uniform(0.4, 1, paragraphs)
    wrong = random.random(paragraphs) < overconfidence * (1 - confidences)
    numbers = np.arange(paragraphs).repeat(size)
    return Sample(confidences=confidences[numbers], wrong=wrong[numbers], paragraphs=numbers, articles=numbers)


@pytest.mark.parametrize("overconfidence", [1.0, 1.5])
def test_a_certified_rate_holds_nine_times_in_ten(overconfidence):
    random = np.random.default_rng(0)
    thresholds = [threshold_for(certify(simulated(random, 250, 5, overconfidence)), 0.2) for _ in range(60)]
    true_rates = np.array([overconfidence * (1 - max(one, 0.4)) / 2 for one in thresholds if one is not None])
    assert (true_rates > 0.2).sum() <= 6
    assert len(true_rates) > 20 and np.median(true_rates) > 0.11


def test_copies_of_a_question_certify_no_more_than_it_does():
    once, often = (certify(simulated(np.random.default_rng(1), 100, size)) for size in (1, 10))
    assert once[0][0] == pytest.approx(often[0][0], abs=0.01)


def test_articles_that_differ_get_a_wider_margin():
    paragraphs = np.arange(1000)
    shared = {"confidences": np.full(1000, 0.9), "wrong": paragraphs < 100, "paragraphs": paragraphs}
    [(even, _)], [(uneven, _)] = (
        certify(Sample(**shared, articles=one))[:1] for one in (paragraphs % 10, paragraphs // 100)
    )
    assert 0.1 < even < 0.12 and uneven > 0.25


def test_the_binomial_bound_on_cases_with_a_closed_form():
    assert binomial_bound(0, 22) == pytest.approx(1 - 0.1 ** (1 / 22), abs=1e-5)
    assert binomial_bound(0.9, 10) == pytest.approx(0.9**0.1, abs=1e-5)


def test_the_calibrator_recovers_known_chances_and_more_windows_never_help():
    random = np.random.default_rng(0)
    rows = [{"bias": 1.0, "margin": margin, "windows": windows} for margin, windows in random.normal(size=(20_000, 2))]
    weights = fit_weights(rows, [random.random() < confidence_of({"bias": -1, "margin": 2}, row) for row in rows])
    assert [weights["bias"], weights["margin"]] == pytest.approx([-1, 2], abs=0.2)
    assert fit_weights(rows, [row["windows"] > 0 for row in rows])["windows"] == 0


def test_calibrate_gives_a_reader_that_takes_max_error(cli, trained, tmp_path):
    write_squad(data := tmp_path / "labels.json", facts(80, seed=5))
    question, context = facts(1, seed=9)[0].question, facts(1, seed=9)[0].context
    with pytest.raises(demur.DemurError, match="demur calibrate"):
        demur.load(trained).ask(question, context, max_error=0.2)
    printed = cli("calibrate", data, "--model", trained, "--out", tmp_path / "out").out
    assert re.search(r"20% wrong: answers 6\d\.\d%", printed)
    assert " 1% wrong: not certified; too few labelled questions to tell" in printed
    reader = demur.load(tmp_path / "out")
    assert reader.ask(question, context, max_error=0.2).text == facts(1, seed=9)[0].gold_texts[0]
    with pytest.raises(demur.DemurError, match=r"The best that it can is (0\.\d+)") as refusal:
        reader.ask(question, context, max_error=0.001)
    best = float(re.search(r"can is (0\.\d+)", str(refusal.value))[1])
    assert reader.ask(question, context, max_error=best).confidence > 0.5
    assert "other work" in cli.refusal("calibrate", data, "--model", trained, "--out", tmp_path / "out")


def test_the_shipped_readers_are_calibrated_and_a_lower_rate_asks_for_more_confidence(shipped):
    for calibration in (shipped.parts.manifest.calibration[regime] for regime in ("paragraphs", "documents")):
        rates, thresholds = zip(*calibration.thresholds, strict=True)
        assert list(rates) == sorted(rates) and list(thresholds) == sorted(thresholds, reverse=True)
    assert shipped.ask(BUILDER, LIGHTHOUSE, max_error=0.3).text == "Robert Stevenson"


def test_an_answer_under_the_threshold_is_withheld(small):
    questions = [
        BUILDER,
        "Who slept beside the tower?",
        "What was wrecked?",
        "Why did they leave?",
        "What is it made of?",
    ]
    rate, threshold = small.parts.manifest.calibration["paragraphs"].thresholds[0]
    pairs = [(question, LIGHTHOUSE) for question in questions]
    free, limited = small.ask_many(pairs), small.ask_many(pairs, max_error=rate)
    assert [one.text for one in limited] == [one.text if one.confidence >= threshold else None for one in free]
    assert [one.text for one in limited] != [one.text for one in free]
    assert [bool(one) for one in limited] == [one.text is not None for one in limited]


def test_trained_questions_are_refused_without_their_contexts_too(cli, trained, tmp_path):
    rows = [{"question": one.question, "answers": one.gold_texts} for one in facts(60)]
    (data := tmp_path / "questions.json").write_text(json.dumps(rows))
    (notes := tmp_path / "notes.txt").write_text(LIGHTHOUSE)
    message = cli.refusal("calibrate", data, "--documents", notes, "--model", trained, "--out", tmp_path / "out")
    assert f"{trained} was trained on" in message


@pytest.mark.parametrize(("out", "named"), [("small", "./small"), ("my reader", "'my reader'")])
def test_the_next_command_names_the_folder_that_was_written(cli, trained, files, tmp_path, monkeypatch, out, named):
    monkeypatch.chdir(tmp_path)
    assert f"--model {named}" in cli("calibrate", files / "dev.json", "--model", trained, "--out", out).err
