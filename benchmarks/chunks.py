"""Twenty retrieved chunks, made into documents and asked, beside the same question to their whole folder."""

import json
from pathlib import Path
from typing import Annotated

import typer

import demur
from benchmarks.common import Stopwatch, machine, table

_CHUNKS = 20


def main(
    folder: Annotated[Path, typer.Argument(help="Holds documents/ and questions.jsonl.")], count: int = 40
) -> None:
    rows = list(map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines()))
    reader, documents = demur.load(), demur.Documents(folder / "documents")
    asked, of_folder, of_chunks = [row["question"] for row in rows[:: len(rows) // count]], 0.0, 0.0
    reader.ask(rows[1]["question"], documents)
    for question in asked:
        texts = [passage.text for passage in documents.collection.passages(question, None)[:_CHUNKS]]
        with Stopwatch() as whole:
            reader.ask(question, documents)
        with Stopwatch() as chunks:
            reader.ask(question, demur.Documents(demur.Document(text, name=str(at)) for at, text in enumerate(texts)))
        of_folder, of_chunks = of_folder + whole.seconds, of_chunks + chunks.seconds
    row = [*(f"{1000 * one / len(asked):.0f} ms" for one in (of_folder, of_chunks)), f"{of_chunks / of_folder:.2f}"]
    print(f"{machine()}\n\n{table(['the folder', f'{_CHUNKS} chunks', 'ratio'], [row])}")


if __name__ == "__main__":
    typer.run(main)
