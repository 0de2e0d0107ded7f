"""A program that runs on demur 0.1, and so on every later release. Add to it, and never change what it asks."""

import csv
import json
import subprocess
import sys
import warnings
from pathlib import Path

import demur

TEXT = "The lighthouse was built by Robert Stevenson between 1807 and 1810. It is 35 metres high."
WHO, BUILDER = "Who built the lighthouse?", "Robert Stevenson"
KEYS = {"answer", "start", "end", "confidence", "context", "source", "page", "alternatives"}


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "demur", *arguments], capture_output=True, text=True, check=True
    ).stdout


def library():
    reader = demur.load()
    assert isinstance(reader, demur.Reader) and issubclass(demur.DemurError, ValueError)
    answer = reader.ask(WHO, TEXT, max_error=0.2, top_k=2)
    assert isinstance(answer, demur.Answer) and TEXT[answer.start : answer.end] == answer.text == BUILDER
    assert (answer.source, answer.page, len(answer.alternatives)) == (None, None, 1) and BUILDER in answer.context
    assert not reader.ask("What did the lighthouse cost?", TEXT, max_error=0.2)
    assert [one.text for one in reader.ask_many([(WHO, TEXT)], max_answer_words=5)] == [BUILDER]
    documents = demur.Documents("folder")
    found = reader.ask(WHO, documents)
    assert documents.text(found.source, found.page)[found.start : found.end] == BUILDER and not documents.skipped
    for model, on_paragraphs, on_documents in [(None, 0.2, 0.2), ("small", 0.2, 0.2), ("tiny", 0.125, 0.2)]:
        shipped = demur.load(model, precision=None)
        assert shipped.ask(WHO, TEXT, max_error=on_paragraphs).text in (BUILDER, None)
        assert shipped.ask(WHO, "\n\n".join([TEXT] * 60), max_error=on_documents).text in (BUILDER, None)
    result = demur.pipeline("question-answering", model="small")(question=WHO, context=TEXT)
    assert set(result) == {"score", "start", "end", "answer"} and result["answer"] == BUILDER


def commands():
    with Path("labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("question", "context", "answer"), (WHO, TEXT, BUILDER)])
    assert set(json.loads(command("ask", WHO, "folder", "--json", "--top-k=2", "--model=tiny"))) >= KEYS
    command("predict", "labels.csv", "--out=out.jsonl", "--documents=folder", "--model=small")
    assert set(json.loads(Path("out.jsonl").read_text())) >= {"id", "question", *KEYS}
    scores = json.loads(command("evaluate", "labels.csv", "--predictions=out.jsonl", "--json"))
    assert scores["f1"] == 100 and set(scores) >= {"exact", "avna", "exact_tp", "f1_tp", "fpr", "error_rate", "yield"}
    command("check", "labels.csv", "--out=clean.json", "--json")
    assert json.loads(Path("clean.json").read_text())["data"][0]["paragraphs"][0]["context"] == TEXT


if __name__ == "__main__":
    warnings.simplefilter("ignore", demur.DemurWarning)
    Path("folder").mkdir()
    Path("folder/rock.txt").write_text(TEXT)
    library()
    commands()
    print("ran to its end")
