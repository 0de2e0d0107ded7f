import math
import re
from dataclasses import replace

import pytest
from corpus import facts
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.studies import carrying, runs
from benchmarks.studies.published import ensemble_table
from benchmarks.studies.runs import Bench, Run
from benchmarks.studies.scores import cells, outcomes, threshold_at
from demur import DemurError
from demur.metrics import judge_all, summarise
from demur.training.loop import Loop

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
    with pytest.raises(SystemExit, match="from other settings"):
        bench.finish(plan)


def test_the_vote_of_members_that_err_in_different_places_never_errs():
    right = [(one.gold_texts[0], 1) if one.answerable else (None, -1) for one in EXAMPLES]
    guesses = {f"m{n}": [("wrong", 1) if at % 3 == n else guess for at, guess in enumerate(right)] for n in range(3)}
    printed = ensemble_table(EXAMPLES, guesses | {"mute": [(None, -1)] * len(EXAMPLES)})
    assert re.findall(r"^\| ([\w, ]+) \| (\d[\d.]+)", printed, re.MULTILINE) == [
        ("m0", "66.67"),
        ("the vote of m0, m1, m2", "100.00"),
    ]


def test_a_carried_run_goes_on_from_its_step_and_another_run_refuses_it(cli, files, tmp_path, monkeypatch):
    settings = {"vectors": files / "vectors.txt", "hidden": 8, "examples": 32, "batch": 8, "validations": 2}
    plan = [
        Run(name="one", recipe="bidaf", train=files / "train.json", validation=files / "dev.json", settings=settings)
    ]
    step, kept = Loop._step, tmp_path / "kept"  # noqa: SLF001

    def lost_half_way(self, batch, progress, began):
        if progress >= 0.5:
            raise KeyboardInterrupt
        step(self, batch, progress, began)

    monkeypatch.setattr(Loop, "_step", lost_half_way)
    options = [f"--set={key}={value}" for key, value in ({"keep": "last"} | settings).items()]
    cli.run(
        "train", "bidaf", "--train", plan[0].train, "--dev", plan[0].validation, "--out", tmp_path / "one", *options
    )
    carrying.main(tmp_path, kept)
    (folder := tmp_path / "elsewhere").mkdir()
    bench = Bench(folder=folder, train=plan[0].train, dev=EXAMPLES, workers=1, overrides={}, kept=kept)
    with pytest.raises(DemurError, match=r"one.safetensors is from a run with other settings"):
        replace(bench, overrides={"seed": 1}).finish(plan)
    trained = bench.finish(plan, dev=EXAMPLES)["one"]
    assert trained.restarts == 1 and "Resuming after 16 examples" in (folder / "one.log").read_text()
    assert [path.name for path in kept.iterdir()] == ["one.json.gz"]
    assert replace(bench, folder=tmp_path / "third").finish(plan, dev=EXAMPLES)["one"] == trained
