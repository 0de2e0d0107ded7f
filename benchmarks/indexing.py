"""Indexing: one changed file among many, and PDF pages beside PDFium's plain text."""

import sys
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import pypdfium2
import typer

import demur
from benchmarks.common import Train, machine, questions, run, table

_INDEX = """
import sys, time, demur
reader, began = demur.load("tiny"), time.perf_counter()
reader.ask("Who built the first bridge?", demur.Documents(sys.argv[1]))
print(time.perf_counter() - began)
"""
_PLAIN_TEXT = """
import sys, time, pathlib, pypdfium2
began = time.perf_counter()
for path in pathlib.Path(sys.argv[1]).iterdir():
    with pypdfium2.PdfDocument(path) as document:
        for page in document:
            page.get_textpage().get_text_range()
            page.close()
print(time.perf_counter() - began)
"""


def show_one_change(paragraphs: list[str], files: int, versions: dict[str, Path]) -> None:
    random, rows = Random(0), []
    with TemporaryDirectory() as folder:
        for number in range(files):
            Path(folder, f"{number}.txt").write_text("\n\n".join(random.choices(paragraphs, k=4)), "utf-8")
        for name, source in versions.items():
            with TemporaryDirectory() as cache:
                first = run(sys.executable, "-c", _INDEX, folder, DEMUR_CACHE=cache, PYTHONPATH=str(source))
                Path(folder, "0.txt").write_text(f"Ada built the first bridge for {name}.")
                again = run(sys.executable, "-c", _INDEX, folder, DEMUR_CACHE=cache, PYTHONPATH=str(source))
            rows.append(
                [name, f"{float(first.output):.1f} s", f"{float(again.output):.2f} s", f"{first.megabytes:.0f} MB"]
            )
    print(table([f"{files:,} text files", "first indexing", "after one has changed", "peak memory"], rows), flush=True)


def show_pages(pdfs: list[Path], pages: int, versions: dict[str, Path]) -> None:
    with TemporaryDirectory() as folder:
        total, rows = 0, []
        for number, path in enumerate(cycle(pdfs)):
            if total >= pages:
                break
            Path(folder, f"{number}.pdf").write_bytes(path.read_bytes())
            total += len(pypdfium2.PdfDocument(path))
        plain = float(run(sys.executable, "-c", _PLAIN_TEXT, folder).output)
        for name, source in versions.items():
            with TemporaryDirectory() as cache:
                ours = run(sys.executable, "-c", _INDEX, folder, DEMUR_CACHE=cache, PYTHONPATH=str(source))
            seconds = float(ours.output)
            rows.append([name, f"{seconds:.1f} s", f"{seconds / plain:.1f}", f"{ours.megabytes:.0f} MB"])
    print(
        table([f"{total:,} PDF pages", "extraction and indexing", "ratio to PDFium's plain text", "peak memory"], rows)
    )


def main(
    train: Train,
    pdfs: Annotated[Path, typer.Argument(help="A folder whose PDFs are copied until there are pages enough.")],
    files: int = 5000,
    pages: int = 10_000,
    other: Annotated[Path | None, typer.Option(help="The src folder of a checkout of another version.")] = None,
) -> None:
    """Each time runs from opening the folder to tiny's first answer."""
    print(f"{machine()}\n")
    versions = ({"the other": other} if other else {}) | {"this one": Path(demur.__file__).parents[1]}
    show_one_change(list(dict.fromkeys(one.context for one in questions(train))), files, versions)
    show_pages(sorted(pdfs.glob("*.pdf")), pages, versions)


if __name__ == "__main__":
    typer.run(main)
