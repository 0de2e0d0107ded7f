"""Indexing: one changed file among many, and PDF pages beside PDFium's plain text."""

import sys
from itertools import cycle
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import pypdfium2
import typer

from benchmarks.common import Train, machine, questions, run, table

_INDEX = """
import sys, time, demur
began = time.perf_counter()
demur.Documents(sys.argv[1]).collection.query("Who built the first bridge?")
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


def show_one_change(paragraphs: list[str], files: int) -> None:
    random = Random(0)
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
        for number in range(files):
            Path(folder, f"{number}.txt").write_text("\n\n".join(random.choices(paragraphs, k=4)), "utf-8")
        first = float(run(sys.executable, "-c", _INDEX, folder, DEMUR_CACHE=cache).output)
        Path(folder, "0.txt").write_text("Ada built the first bridge.")
        again = float(run(sys.executable, "-c", _INDEX, folder, DEMUR_CACHE=cache).output)
    row = [f"{files:,}", f"{first:.1f} s", f"{again:.2f} s", f"{again / first:.0%}"]
    print(table(["text files", "first indexing", "after one has changed", "share"], [row]), flush=True)


def show_pages(pdfs: list[Path], pages: int) -> None:
    with TemporaryDirectory() as folder, TemporaryDirectory() as cache:
        total = 0
        for number, path in enumerate(cycle(pdfs)):
            if total >= pages:
                break
            Path(folder, f"{number}.pdf").write_bytes(path.read_bytes())
            total += len(pypdfium2.PdfDocument(path))
        plain = float(run(sys.executable, "-c", _PLAIN_TEXT, folder).output)
        ours = run(sys.executable, "-c", _INDEX, folder, DEMUR_CACHE=cache)
    seconds = float(ours.output)
    row = [f"{total:,}", f"{plain:.1f} s", f"{seconds:.1f} s", f"{seconds / plain:.1f}", f"{ours.megabytes:.0f} MB"]
    print(table(["PDF pages", "PDFium's plain text", "extraction and indexing", "ratio", "peak memory"], [row]))


def main(
    train: Train,
    pdfs: Annotated[Path, typer.Argument(help="A folder whose PDFs are copied until there are pages enough.")],
    files: int = 5000,
    pages: int = 10_000,
) -> None:
    """Each time runs from opening the folder to the first question's passages."""
    print(f"{machine()}\n")
    show_one_change(list(dict.fromkeys(one.context for one in questions(train))), files)
    show_pages(sorted(pdfs.glob("*.pdf")), pages)


if __name__ == "__main__":
    typer.run(main)
