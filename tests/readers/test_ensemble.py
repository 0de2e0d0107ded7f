import json

import pytest
from corpus import BUILDER, LIGHTHOUSE, facts

import demur
from demur.labels.squad import write_squad
from demur.readers.ensemble import vote
from demur.readers.manifest import Member

MEMBERS = [Member(folder="", f1=f1, f1_tp=f1_tp) for f1, f1_tp in [(60, 80), (70, 81), (65, 90), (50, 70), (99, 99)]]


@pytest.mark.parametrize(
    ("answers", "winner"),
    [
        (["The fox", "hen", "owl", "fox."], 0),
        (["fox", "hen", "owl"], 2),
        (["fox", "hen", None], 1),
        (["fox", None, "fox", "", "owl"], 1),
        (["fox", "hen", "fox", "hen", None], 2),
    ],
)
def test_the_vote_and_its_two_tie_rules(answers, winner):
    assert vote(answers, MEMBERS[: len(answers)]) == winner


def test_readers_and_their_prediction_files_give_the_same_ensemble(cli, files, trained, tmp_path):
    data, members = files / "dev.json", [trained, "tiny", "small"]
    for number, member in enumerate(members):
        cli("predict", data, "--model", member, "--out", tmp_path / f"{number}.json")
    cli("ensemble", data, *(tmp_path / f"{number}.json" for number in range(3)), "--out", tmp_path / "voted.json")
    cli("ensemble", data, *members, "--out", tmp_path / "reader")
    cli("predict", data, "--model", tmp_path / "reader", "--out", tmp_path / "read.json")
    assert json.loads((tmp_path / "read.json").read_text()) == json.loads((tmp_path / "voted.json").read_text())
    assert demur.load(tmp_path / "reader").ask(BUILDER, LIGHTHOUSE).text == "Robert Stevenson"
    assert demur.pipeline(model=tmp_path / "reader")(BUILDER, LIGHTHOUSE)["answer"] == "Robert Stevenson"


def test_questions_that_a_member_was_trained_on_are_named(cli, trained, tmp_path):
    write_squad(seen := tmp_path / "seen.json", facts(60)[:4])
    warning, both = f"{trained} was trained on 4 questions", tmp_path / "both"
    assert warning in cli("evaluate", seen, "--model", trained).err
    assert "trained on" not in cli("evaluate", seen, "--model", "tiny").err
    assert warning in cli("ensemble", seen, "tiny", trained, "--out", both).err
    assert f"Member 2 of {both} was" in cli.refusal("calibrate", seen, "--model", both, "--out", tmp_path / "out")


def test_one_member_and_a_member_that_lacks_questions_are_refused(cli, files, tmp_path):
    texts = {example.id: "" for example in facts(10, seed=1)}
    (whole := tmp_path / "whole.json").write_text(json.dumps(texts))
    (part := tmp_path / "part.json").write_text(json.dumps(dict(list(texts.items())[2:])))
    command = ["ensemble", files / "dev.json", "--out", tmp_path / "out.json"]
    assert "at least two" in cli.refusal(*command, whole)
    assert "part.json is missing 2 predictions" in cli.refusal(*command, whole, part)
    assert "whole.json is a prediction file" in cli.refusal(*command[:-1], tmp_path / "folder", whole, "tiny")
    assert not (tmp_path / "out.json").exists()
