import csv
import json
import subprocess
import sys

import pytest
from corpus import BUILDER, LIGHTHOUSE, UNANSWERED, facts

from demur.labels.example import Example, Gold
from demur.labels.predictions import Prediction
from demur.labels.squad import write_squad
from demur.report.page import short_names
from demur.report.systems import System
from demur.training.recipes import RECIPES

KEYS = {"answer", "start", "end", "confidence", "context", "source", "page", "section", "closest", "kind", "metadata"}


def modules_after(*arguments):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from demur.cli.main import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], input="Ada did.", text=True, capture_output=True, check=True
    )
    return set(done.stdout.splitlines()[-1].split())


def test_help_loads_no_runtime_and_asking_no_pytorch():
    assert not modules_after("--help") & {"onnxruntime", "numpy", "torch"}
    assert modules_after("ask", "Who did?") & {"onnxruntime", "torch", "matplotlib", "bm25s"} == {"onnxruntime"}


def test_train_lists_every_recipe(cli):
    assert set(RECIPES) <= set(cli("train", "--help").out.split())


def test_ask_prints_json_with_the_fixed_keys(cli):
    printed = cli("ask", BUILDER, "--json", "--top-k", 3, stdin=LIGHTHOUSE.encode("utf-16")).json
    assert set(printed) == KEYS | {"alternatives"} and [set(one) for one in printed["alternatives"]] == [KEYS] * 2
    assert printed["answer"] == LIGHTHOUSE[printed["start"] : printed["end"]] == "Robert Stevenson"
    assert cli("ask", UNANSWERED, "--json", stdin=LIGHTHOUSE.encode()).json["answer"] is None


def test_ask_shows_the_place_and_no_control_character(cli, tmp_path):
    (path := tmp_path / "a.txt").write_text(LIGHTHOUSE.replace("engineer", "engineer \x1bc\x07"))
    printed = cli("ask", BUILDER, path).out
    assert printed.startswith("Robert Stevenson\n") and f"{path}, characters 263-279" in printed
    assert r"\x1bc\x07" in printed and "\x1b" not in printed
    assert cli("ask", UNANSWERED, path).out.startswith("No answer")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ([""], b"Ada.", "question is empty"),
        (["Who?"], b"", "context is empty"),
        (["Who?", "gone.txt"], b"", "gone.txt does not exist"),
    ],
)
def test_ask_refuses_bad_input(cli, arguments, stdin, cause):
    assert cause in cli.refusal("ask", *arguments, "--model", "tiny", stdin=stdin)


@pytest.mark.parametrize("name", ["out.json", "out.jsonl", "out.csv", "out.xlsx"])
def test_each_file_that_predict_writes_scores_as_its_reader_does(cli, files, tmp_path, name):
    cli("predict", files / "dev.json", "--model", "tiny", "--out", tmp_path / name)
    read, filed = cli(
        "evaluate", files / "dev.json", "--model", "tiny", "--predictions", tmp_path / name, "--json"
    ).json
    differing = {key for key in read if read[key] != pytest.approx(filed[key])}
    assert differing == {"system", *(key for key in read if key.startswith("best") and name == "out.json")}
    assert read["total"] == 30


def test_predict_takes_bare_questions_over_documents_and_writes_no_formula(cli, tmp_path):
    (tmp_path / "a.txt").write_text(LIGHTHOUSE)
    (tmp_path / "questions.csv").write_text(f"question\n{BUILDER}\n=1+1\n")
    cli("predict", tmp_path / "questions.csv", "--documents", tmp_path / "a.txt", "--out", tmp_path / "out.csv")
    first, second = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (first["answer"], first["source"], second["question"]) == (
        "Robert Stevenson",
        str(tmp_path / "a.txt"),
        "'=1+1",
    )


def test_evaluate_scores_no_partial_file_and_names_strangers(cli, files, tmp_path):
    texts, path = {example.id: "" for example in facts(10, seed=1)}, tmp_path / "out.json"
    path.write_text(json.dumps(texts | {"stranger": "x"}))
    run = cli("evaluate", files / "dev.json", "--predictions", path, "--json")
    assert "1 prediction for unknown ids" in run.err
    assert (run.json["f1"], run.json["fpr"], run.json["error_rate"]) == (pytest.approx(100 / 3), 0, None)
    path.write_text(json.dumps(dict(list(texts.items())[1:])))
    assert "missing 1 prediction of 30" in cli.refusal("evaluate", files / "dev.json", "--predictions", path)


def test_one_question_is_counted_in_the_singular(cli, tmp_path):
    (data := tmp_path / "one.csv").write_text("question,context,answer\nWho came?,Ada came.,Ada\n")
    assert " of 1 question." in cli("predict", data, "--model", "tiny", "--out", tmp_path / "one.json").err
    assert cli("evaluate", data, "--predictions", tmp_path / "one.json").out.startswith("1 question ")


def test_the_report_is_one_file_in_which_markup_stays_text(cli, trained, tmp_path, page, check_access):
    markup = "<img src=x onerror=alert(1)> $x_{$"
    trap = Example(
        id="<i>",
        question=f"Who built {markup}?",
        context=f"{markup} Ada built it. Bo did not.",
        answers=(Gold("Bo", 49),),
    )
    write_squad(data := tmp_path / "data.json", examples := [trap, *facts(12, seed=3)])
    (file := tmp_path / "<b>.json").write_text(json.dumps({example.id: "Ada" for example in examples}))
    cli(
        "evaluate",
        data,
        "--model",
        trained,
        "--model",
        "tiny",
        "--predictions",
        file,
        "--report",
        tmp_path / "report.html",
    )
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.locator("h2").all_inner_texts() == [
        "Systems and settings", "Scores", "Differences", "What the figures mean", "Confusion matrix",
        "By question word", "The price of answering more", "Training",
        "Attention", "The most confident mistakes",
    ]  # fmt: skip
    assert f"Who built {markup}?" in page.inner_text("body") and not page.locator("img[src=x]").count()
    assert [page.locator(f"svg[aria-label*={name}]").count() for name in ("self-attention", "context-query")] == [1, 2]
    assert "The self-attention of tiny is not drawn" in page.inner_text("body")
    assert page.locator("table").first.locator("th").all_inner_texts()[1:4] == ["reader", "tiny", "<b>.json"]
    assert page.locator("svg[aria-label^='Training loss']").count() == 2
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 25, 30)"
    check_access(page)


def test_the_share_answered_at_a_rate_moves_by_whole_thresholds():
    given = [(0.9, "Ada"), (0.8, "Ada"), (0.8, "Bo")]
    examples = [Example(id=str(at), question="Who?", context="Ada", answers=(Gold("Ada", 0),)) for at in range(3)]
    system = System("a", examples, {str(at): Prediction(text, sure) for at, (sure, text) in enumerate(given)})
    assert [system.share_answered_at(rate) for rate in (0.1, 0.34)] == [1 / 3, 1]


def test_systems_are_named_by_the_end_of_their_paths():
    names = ["/data/published/bert.json", "runs/a/out.json", "runs/b/out.json", "tiny"]
    assert short_names(names) == ["bert.json", "a/out.json", "b/out.json", "tiny"]


def test_no_output_replaces_a_document_or_belies_its_name(cli, files, tmp_path):
    (notes := tmp_path / "notes.html").write_text(LIGHTHOUSE)
    assert "would be lost" in cli.refusal("evaluate", files / "dev.json", "--documents", notes, "--report", notes)
    for command in ("check", "augment"):
        assert "ends in .json" in cli.refusal(command, files / "dev.json", "--out", tmp_path / "clean.csv")
    assert list(tmp_path.iterdir()) == [notes] and notes.read_text() == LIGHTHOUSE


def test_the_report_marks_the_predicted_place_and_the_gold_and_fits_a_phone(cli, tmp_path, page):
    row = {"question": "Who left?", "context": "Ada came. Hugo left. Ada stayed. שלום", "answer": "Hugo"}
    (data := tmp_path / "a.jsonl").write_text("\n".join(json.dumps(row | {"id": n}) for n in range(10)))
    said = tmp_path / f"{'long-' * 30}.jsonl"
    said.write_text("\n".join(json.dumps({"id": n, "answer": "Ada", "start": 21}) for n in range(10)))
    command = ["evaluate", data, "--predictions", said, "--model", "tiny", "--max-error", 0.3, "--report"]
    for _ in range(2):
        cli(*command, tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert (
        page.locator("article .note")
        .last.inner_html()
        .startswith('Ada came. <span class="gold">Hugo</span> left. <mark>Ada')
    )
    text = page.inner_text("body")
    assert "held to at most 30% wrong" in text and "(0.00 to 27.75)" in text and "Answer versus" in text
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_report_on_documents_marks_the_place_that_the_reader_quoted(cli, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Ada is tall.\n\nParis is large, and the treaty was signed in Paris.")
    row = {"question": "Where was the treaty signed?", "answer": "Ada"}
    (data := tmp_path / "a.jsonl").write_text(json.dumps(row))
    cli("evaluate", data, "--documents", notes, "--report", tmp_path / "r.html")
    assert "Paris is large, and the treaty was signed in <mark>Paris</mark>" in (tmp_path / "r.html").read_text()
