"""Long texts: retrieval beside reading every window, and how time and memory grow with the text."""

import json
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import demur
from benchmarks.common import DEMUR, Stopwatch, Train, machine, questions, run, table
from demur.labels.example import Example
from demur.metrics import judge_all, summarise
from demur.retrieval.passage import Passage
from demur.retrieval.query import Query
from demur.retrieval.single import query_on_text

_PAGE_CHARACTERS = 3000
_ASKED = 40

_INDEX_AND_ASK = """
import json, statistics, sys, time, demur
began = time.perf_counter()
documents = demur.Documents(sys.argv[1])
indexing, reader, times = time.perf_counter() - began, demur.load(sys.argv[2]), []
for question in sys.argv[3:]:
    began = time.perf_counter()
    reader.ask(question, documents)
    times.append(time.perf_counter() - began)
print(json.dumps([indexing, statistics.mean(times)]))
"""


def show_retrieval(model: str, examples: list[Example]) -> None:
    reader, rows = demur.load(model), []
    ways = {
        "every window": lambda one: Query(one.question, [Passage(text=one.context)]),
        "retrieval": lambda one: query_on_text(one.question, one.context),
    }
    for name, query in ways.items():
        with Stopwatch() as watch:
            texts = [one.best_text for one in reader.parts.finder.read(((query(one), 1) for one in examples), 50)]
        rows.append([name, f"{summarise(judge_all(examples, texts))['f1']:.1f}", f"{watch.seconds:.0f} s"])
    print(table([f"{len(examples)} questions, made to answer", "F1", "time"], rows), flush=True)


def show_pages(model: str, examples: list[Example]) -> None:
    """The first pages hold the paragraphs that are asked about; the others are random paragraphs."""
    paragraphs, random, rows = list(dict.fromkeys(one.context for one in examples)), Random(0), []
    asked = [one.question for one in random.sample([one for one in examples if one.context in paragraphs[:20]], _ASKED)]
    for pages in (10, 1000, 10_000):
        with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
            supply = iter(paragraphs[:20] + random.choices(paragraphs, k=10 * pages))
            for page in range(pages):
                text = ""
                while len(text) < _PAGE_CHARACTERS:
                    text += next(supply) + "\n\n"
                Path(folder, f"{page}.txt").write_text(text, "utf-8")
            finished = run(sys.executable, "-c", _INDEX_AND_ASK, folder, model, *asked, DEMUR_CACHE=cache)
        indexing, asking = json.loads(finished.output)
        rows.append([f"{pages:,}", f"{indexing:.1f} s", f"{finished.megabytes:.0f} MB", f"{1000 * asking:.0f} ms"])
    print(table(["pages", "indexing", "peak memory", "one question"], rows), flush=True)


def show_one_context(model: str, examples: list[Example]) -> None:
    words, rows = " ".join(dict.fromkeys(one.context for one in examples[:3000])).split(), []
    for spacing, name in ((" ", "words"), ("", "words without spaces")):
        for count in (3500, 35_000):
            with TemporaryDirectory() as scratch:
                text = spacing.join(word if spacing else word.strip(".!?") for word in words[:count])
                row = {"question": examples[0].question, "context": text}
                (data := Path(scratch, "one.jsonl")).write_text(json.dumps(row))
                finished = run(*DEMUR, "predict", data, "--model", model, "--out", Path(scratch, "answers.json"))
            rows.append([f"{count:,} {name}", f"{finished.seconds:.1f} s", f"{finished.megabytes:.0f} MB"])
    print(table(["one context, read whole", "time", "peak memory"], rows))


def main(
    papers: Annotated[Path, typer.Argument(help="Questions on long texts, such as COVID-QA.")],
    train: Train,
    model: str = "small",
    count: int = 150,
) -> None:
    """Prints F1 and time on PAPERS, then the cost of 10 to 10,000 pages made from TRAIN's paragraphs."""
    print(f"{model}; {machine()}\n")
    show_retrieval(model, questions(papers, count))
    examples = questions(train)
    show_pages(model, examples)
    show_one_context(model, examples)


if __name__ == "__main__":
    typer.run(main)
