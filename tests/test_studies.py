import math
import re

import pytest
from corpus import facts
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.studies import ensemble, runs
from benchmarks.studies.runs import Bench, Run
from benchmarks.studies.scores import cells, outcomes, threshold_at
from demur.metrics import judge_all, summarise

EXAMPLES = facts(12)


@given(st.lists(st.integers(-9, 9), min_size=len(EXAMPLES), max_size=len(EXAMPLES)), st.floats(0, 1))
def test_a_moved_threshold_is_the_lowest_that_holds_the_fpr(margins, fpr):
    guesses = [("an answer", margin) for margin in margins]
    threshold = threshold_at(EXAMPLES, guesses, fpr)
    assert summarise(outcomes(EXAMPLES, guesses, threshold))["fpr"] <= fpr + 1e-9
    if math.isfinite(threshold):
        assert summarise(outcomes(EXAMPLES, guesses, threshold - 0.5))["fpr"] > fpr


def test_a_difference_is_paired():
    """Each system's own score varies by paragraph; their difference does not."""
    contexts = list(dict.fromkeys(one.context for one in EXAMPLES))
    theirs = [one.gold_texts[0] if one.answerable and one.context in contexts[::2] else "wrong" for one in EXAMPLES]
    ours = [text if one.answerable else None for one, text in zip(EXAMPLES, theirs, strict=True)]
    found = cells(EXAMPLES, judge_all(EXAMPLES, ours), ["exact", "fpr"], judge_all(EXAMPLES, theirs))
    assert found == ["66.67 (+33.33; +33.33 to +33.33)", "0.000 (-1.000; -1.000 to -1.000)"]


def test_a_finished_run_is_not_trained_or_read_again(files, tmp_path, monkeypatch):
    (folder := tmp_path / "study").mkdir()
    bench = Bench(folder=folder, train=files / "train.json", dev=EXAMPLES, workers=1, overrides={"examples": 8})
    settings = {"init": "tiny", "examples": 9999, "batch": 4, "validations": 1}
    plan = [Run(name="one", recipe="tiny", train=bench.train, validation=files / "dev.json", settings=settings)]
    first = bench.finish(plan, dev=EXAMPLES)
    assert first["one"].manifest.trained_on["examples_seen"] == 8
    assert len(first["one"].guesses["dev"]) == len(EXAMPLES)

    with monkeypatch.context() as patch:
        patch.delattr(runs, "run")
        patch.delattr(runs, "demur")
        assert bench.finish(plan, dev=EXAMPLES) == first
    bench.overrides["examples"] = 12
    with pytest.raises(SystemExit, match="already"):
        bench.finish(plan)


def test_the_ensemble_is_the_vote_of_tiny_and_the_readers_that_were_left(tmp_path, monkeypatch):
    """Each member errs on another third of the questions, so their vote never does."""
    members = ["tiny", "start", "qanet-narrow"]

    def guesses(self, model, examples):
        right = [(one.gold_texts[0], 1) if one.answerable else (None, -1) for one in examples]
        return [("wrong", 1) if at % 3 == members.index(model.name) else guess for at, guess in enumerate(right)]

    monkeypatch.setattr(Bench, "guesses", guesses)
    bench = Bench(folder=tmp_path / "ensemble", train=tmp_path, dev=EXAMPLES, workers=1, overrides={})
    (tmp_path / "edits-and-mixing/start").mkdir(parents=True)
    with pytest.raises(SystemExit, match="three readers"):
        ensemble.study(bench)
    (tmp_path / "qanet/qanet-narrow").mkdir(parents=True)
    exact = re.findall(r"^\| ([\w-]+) \| ([\d.]+)", ensemble.study(bench)[0], re.MULTILINE)
    assert dict(exact) == dict.fromkeys(members, "66.67") | {"ensemble": "100.00"}
