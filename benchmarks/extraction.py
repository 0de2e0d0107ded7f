"""How `demur extract` scales: with ten times the documents, and on a local Ray cluster."""

from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.common import DEMUR, Dev, machine, questions, run, table

_FIELDS = ("--field", "who=Who is the text about?", "--field", "when=When did it happen?")


def main(dev: Dev, model: str = "tiny", documents: int = 4000) -> None:
    """Each document is one of DEV's paragraphs. Every run starts with an empty cache."""
    paragraphs = list(dict.fromkeys(one.context for one in questions(dev)))
    ways = [(documents // 10, ()), (documents, ()), (documents, ("--ray", "local"))]
    rows, outputs = [], []
    with TemporaryDirectory() as scratch:
        for number, (count, options) in enumerate(ways):
            (folder := Path(scratch, str(count))).mkdir(exist_ok=True)
            for index, text in enumerate(islice(cycle(paragraphs), count)):
                (folder / f"{index}.txt").write_text(f"Note {index}\n\n{text}", "utf-8")
            cache, out = str(Path(scratch, f"cache-{number}")), Path(scratch, f"{number}.jsonl")
            done = run(*DEMUR, "extract", folder, *_FIELDS, "--model", model, "--out", out, *options, DEMUR_CACHE=cache)
            outputs.append(out.read_bytes())
            figures = f"{done.seconds:.1f} s", f"{count / done.seconds:.1f}", f"{done.megabytes:,.0f} MB"
            rows.append([" ".join([f"{count:,}", *options]), *figures])
    print(f"{model}; {machine()}\n")
    print(table(["documents", "time", "a second", "peak memory of one process"], rows))
    print(f"\nRay's rows are {'the same' if outputs[1] == outputs[2] else 'DIFFERENT'}.")


if __name__ == "__main__":
    typer.run(main)
