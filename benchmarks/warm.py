"""One question after another on a folder, beside another version of demur: time, cold start and memory."""

import json
import statistics
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

import demur
from benchmarks.common import DEMUR, machine, run, table

_ASK = """
import sys, time, demur
reader, documents = demur.load(), demur.Documents(sys.argv[1])
for question in sys.argv[2:4]:
    reader.ask(question, documents)
began = time.perf_counter()
for question in sys.argv[2:]:
    reader.ask(question, documents)
print((time.perf_counter() - began) / len(sys.argv[2:]))
"""


def main(
    folder: Annotated[Path, typer.Argument(help="Holds documents/ and questions.jsonl.")],
    other: Annotated[Path, typer.Argument(help="The src folder of a checkout of the other version.")],
    count: int = 40,
    rounds: int = 2,
) -> None:
    """The two versions take turns, so that a drift in the machine's speed touches both."""
    rows = list(map(json.loads, (folder / "questions.jsonl").read_text("utf-8").splitlines()))
    asked, documents = [row["question"] for row in rows[:: len(rows) // count]], folder / "documents"
    versions = {"the other": other, "this one": Path(demur.__file__).parents[1]}
    found: dict[str, list[tuple[float, float, float]]] = {name: [] for name in versions}
    with TemporaryDirectory() as cache:
        for name, source in list(versions.items()) * rounds:
            environment = {"PYTHONPATH": str(source), "DEMUR_CACHE": str(Path(cache, name))}
            warm = run(sys.executable, "-c", _ASK, documents, *asked, **environment)
            cold = run(*DEMUR, "ask", asked[0], documents, **environment)
            found[name].append((float(warm.output), cold.seconds, warm.megabytes))
    means = {name: list(map(statistics.mean, zip(*own, strict=True))) for name, own in found.items()}
    lines = [
        [name, f"{1000 * warm:.0f} ms", f"{warm / means['the other'][0]:.2f}", f"{cold:.1f} s", f"{memory:.0f} MB"]
        for name, (warm, cold, memory) in means.items()
    ]
    print(f"{machine()}\n\n{table(['version', 'a warm question', 'ratio', 'cold start', 'peak memory'], lines)}")


if __name__ == "__main__":
    typer.run(main)
