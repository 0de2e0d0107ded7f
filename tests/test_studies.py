import math
import re
import shutil
from dataclasses import replace

import pytest
from corpus import facts
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from benchmarks.studies import __main__ as command
from benchmarks.studies import carrying, published, qanet, runs
from benchmarks.studies.against_published import edits_table, ensemble_table
from benchmarks.studies.runs import Bench, Run
from benchmarks.studies.scores import cells, outcomes, threshold_at
from demur import DemurError
from demur.labels.squad import write_squad
from demur.metrics import judge_all, summarise
from demur.training import loop, run
from demur.training.checkpoint import read_parts
from demur.training.job import plan_job
from demur.training.loop import CHECKPOINT
from demur.training.recipes import choose_recipe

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
    with pytest.raises(DemurError, match="one is from a run with other settings or data"):
        bench.finish([replace(plan[0], train=bench.written("other", facts(5, seed=9)))])
    with pytest.raises(DemurError, match="one is from a run with other settings or data"):
        replace(bench, overrides={"examples": 12}).finish(plan)


def test_the_whole_table_estimates_its_time_and_reports_each_run(files, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(published, "MIXING_STUDY", {"bidaf": published.MIXING_STUDY["bidaf"]})
    monkeypatch.setattr(published, "COMPARISON_STUDY", {})
    (folder := tmp_path / "study").mkdir()
    small = {"vectors": files / "vectors.txt", "hidden": 8, "examples": 16, "batch": 4, "validations": 2}
    text, figure = published.whole_table(
        Bench(folder=folder, train=files / "train.json", dev=EXAMPLES, workers=1, overrides=small)
    )
    assert "All of it takes about 0.0 hours" in capsys.readouterr().err
    assert "| bidaf | 57.90, 61.44, 0.44 | 16 |" in text and "| the vote of bidaf |" in text
    assert list(figure.axes[0].lines[0].get_xdata()) == [0.008, 0.016]


@pytest.mark.parametrize(("named", "scored"), [(False, "Normans"), (True, "Normans, Oxygen")])
def test_the_downloaded_dev_set_is_cut_to_the_studies_articles_and_a_named_one_is_not(
    tmp_path, monkeypatch, named, scored
):
    titled = [replace(one, article="Normans" if one.context == EXAMPLES[0].context else "Oxygen") for one in EXAMPLES]
    write_squad(official := tmp_path / "official.json", titled, overwrite=False)
    monkeypatch.setattr(command, "squad_file", lambda _: official)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setitem(
        command.STUDIES, "articles", lambda bench: (", ".join(sorted({one.article for one in bench.dev})), Figure())
    )
    command.main("articles", dev=official if named else None, out=tmp_path)
    assert (tmp_path / "articles" / "results.md").read_text() == scored


def test_edits_that_only_shift_the_threshold_gain_nothing_at_the_same_fpr():
    plain = [(one.gold_texts[0], 2) if one.answerable else ("wrong", 1) for one in EXAMPLES]
    printed = edits_table(EXAMPLES, {"a": plain, "a+edits": [(text, margin - 1.5) for text, margin in plain]})
    assert re.findall(r"\(([+-][\d.]+);", printed) == ["+33.33", "-1.000", "+0.00", "+0.00"]


def test_the_vote_of_members_that_err_in_different_places_never_errs():
    right = [(one.gold_texts[0], 1) if one.answerable else (None, -1) for one in EXAMPLES]
    guesses = {f"m{n}": [("wrong", 1) if at % 3 == n else guess for at, guess in enumerate(right)] for n in range(3)}
    printed = ensemble_table(EXAMPLES, guesses | {"mute": [(None, -1)] * len(EXAMPLES)})
    assert re.findall(r"^\| ([\w, ]+) \| (\d[\d.]+)", printed, re.MULTILINE) == [
        ("m0", "66.67"),
        ("the vote of m0, m1, m2, mute", "100.00"),
        ("the vote of m0, m1, m2", "100.00"),
    ]


def test_the_ensemble_is_chosen_by_the_validation_questions_alone():
    right = [(one.gold_texts[0], 1) if one.answerable else (None, -1) for one in EXAMPLES]
    wrong, half = [("wrong", 1)] * len(EXAMPLES), len(EXAMPLES) // 2
    early, late = right[:half] + wrong[half:], wrong[:half] + right[half:]
    guesses = {"a": early, "b": early, "c": early, "x": right[:1] + late[1:], "y": late, "z": late}
    printed = qanet.chosen_ensemble_table(EXAMPLES, EXAMPLES[:half], guesses)
    assert "| all | the vote of a, b, c | 50.00" in printed
    assert "| not validated on | the vote of a, b, c | 0.00" in printed


@pytest.mark.slow
def test_the_arms_go_on_from_a_trunk_that_another_machine_finished(files, tmp_path, monkeypatch):
    small = {"vectors": files / "vectors.txt", "hidden": 8, "examples": 8, "batch": 4, "validations": 1}
    monkeypatch.setattr(qanet, "BIDAFS", {"bidaf-char": {}})
    (folder := tmp_path / "study").mkdir(), (kept := tmp_path / "kept").mkdir()
    bench = Bench(folder=folder, train=files / "train.json", dev=EXAMPLES, workers=2, overrides=small, kept=kept)
    trunk = published.published_run(bench, qanet.TRUNK, published.HUB_VECTORS)
    bench.finish([replace(trunk, is_a_start=True)], dev=EXAMPLES)
    shutil.rmtree(folder), folder.mkdir()
    text, _ = qanet.study(bench)
    assert "Resuming after 8 examples" in (folder / f"{qanet.TRUNK}.log").read_text()
    assert "against edits, at FPR" in text and "| semi-w |" in text and "the vote of" in text
    assert "| qanet-semi |" in text and "at semi's published FPR" in text
    assert {path.suffix for path in kept.iterdir()} == {".gz"}
    shutil.rmtree(folder), folder.mkdir()
    monkeypatch.delattr(runs, "run")
    assert qanet.study(bench)[0] == text
    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert qanet.study(replace(bench, folder=elsewhere))[0] == text


@pytest.fixture
def one_run(files):
    settings = {"vectors": files / "vectors.txt", "hidden": 8, "examples": 32, "batch": 8, "validations": 2}
    return Run(name="one", recipe="bidaf", train=files / "train.json", validation=files / "dev.json", settings=settings)


@pytest.fixture
def lose_machine(cli, one_run, monkeypatch):
    """Trains in a folder, and stops at that share of the run, or before the reader is written."""
    step = loop.Loop._step  # noqa: SLF001

    def lost(*_):
        raise KeyboardInterrupt

    def train(folder, share):
        options = [f"--set={key}={value}" for key, value in ({"keep": "last"} | one_run.settings).items()]
        data = ["--train", one_run.train, "--dev", one_run.validation]
        with monkeypatch.context() as patch:
            patch.setattr(loop.Loop, "_step", lambda *given: (lost if given[2] >= share else step)(*given))
            patch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
            patch.setattr(run, "_write_reader", lost)
            assert cli.run("train", "bidaf", *data, "--out", folder / "one", *options).code == 130
        return folder

    return train


@pytest.mark.parametrize("share", [0.75, 1])
def test_a_carried_run_goes_on_from_its_step_and_another_run_refuses_it(one_run, lose_machine, tmp_path, share):
    ahead, behind = lose_machine(tmp_path / "ahead", share), lose_machine(tmp_path / "behind", 0.25)
    kept, plan = tmp_path / "kept", [one_run]
    for folder in (behind, ahead, behind):
        carrying.main(folder, kept)
    bench = Bench(folder=behind, train=one_run.train, dev=EXAMPLES, workers=1, overrides={}, kept=kept)
    with pytest.raises(DemurError, match=r"one.safetensors is from a run with other settings"):
        replace(bench, overrides={"seed": 1}).finish(plan)
    trained = bench.finish(plan, dev=EXAMPLES)["one"]
    assert trained.restarts == 1 and f"Resuming after {32 * share:.0f} examples" in (behind / "one.log").read_text()
    assert [path.name for path in kept.iterdir()] == ["one.json.gz"]
    assert replace(bench, folder=tmp_path / "third").finish(plan, dev=EXAMPLES)["one"] == trained


def job_in(folder, run):
    settings = [f"{key}={value}" for key, value in ({"keep": "last"} | run.settings).items()]
    return plan_job(run.recipe, choose_recipe(run.recipe, settings), folder / run.name, run.train, run.validation)


def test_a_carried_run_keeps_its_weights_and_their_average_apart(one_run, lose_machine, tmp_path):
    carrying.main(folder := lose_machine(tmp_path / "study", 0.5), tmp_path)
    carrying.unpack(tmp_path / "one.safetensors", job_in(tmp_path, one_run))
    before, after = (read_parts(place / "one.run" / CHECKPOINT) for place in (folder, tmp_path))
    assert not after["live"]["start.weight"].equal(after["average"]["start.weight"])
    for part in ("live", "average"):
        assert after[part].keys() == before[part].keys()
        assert all(after[part][name].equal(weight.half().float()) for name, weight in before[part].items())


def test_a_run_that_is_as_far_as_the_carried_one_keeps_its_optimiser(one_run, lose_machine, tmp_path):
    carrying.main(folder := lose_machine(tmp_path / "study", 0.5), tmp_path)
    job = job_in(folder, one_run)
    carrying.unpack(carried := tmp_path / "one.safetensors", job)
    assert read_parts(folder / "one.run" / CHECKPOINT)["optimiser"] and carrying.restarts_of(folder / "one.run") == 0
    carried.write_bytes(carried.read_bytes()[:-9])
    with pytest.raises(DemurError, match=r"damaged .* Remove \S+one.safetensors to start"):
        carrying.unpack(carried, job)
