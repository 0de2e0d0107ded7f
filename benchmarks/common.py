"""What the benchmarks share: their arguments, measuring a process, and printing a table."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from tempfile import TemporaryFile
from typing import Annotated

from typer import Argument

from demur.cores import usable_cores
from demur.labels.example import Example
from demur.labels.labelled.loading import read_labelled

Dev = Annotated[Path, Argument(help="SQuAD 2.0 dev questions.")]
Train = Annotated[Path, Argument(help="SQuAD 2.0 training questions.")]

DEMUR = (sys.executable, "-m", "demur")
TINYROBERTA = "deepset/tinyroberta-squad2"
RUNS = Path("runs")

# Linux counts a parent's memory into its child's peak, so a bare interpreter stands between the two.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
code = subprocess.call(sys.argv[1:])
print("\\n", time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, end="")
sys.exit(code)
"""


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    megabytes: float


def run(*command: object, log: Path | None = None, **environment: str) -> Finished:
    """Runs a command to its end, and measures its time and its peak memory. Its messages are added to `log`."""
    environment["PYTHONDONTWRITEBYTECODE"] = ""  # An ordinary install has its bytecode.
    with log.open("a+") if log else TemporaryFile("w+") as messages:
        arguments = [sys.executable, "-S", "-c", _MEASURE, *map(str, command)]
        done = subprocess.run(
            arguments, stdout=subprocess.PIPE, stderr=messages, text=True, env=os.environ | environment
        )
        if done.returncode:
            messages.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{messages.read()[-3000:]}")
    output, _, measured = done.stdout.rpartition("\n")
    seconds, peak = map(float, measured.split())
    return Finished(output, seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


class Stopwatch:
    seconds: float

    def __enter__(self) -> "Stopwatch":
        self._began = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._began


def questions(path: Path, count: int | None = None) -> list[Example]:
    """The same random `count` in every run, in the file's order."""
    examples = read_labelled(path).examples
    if count is None or count >= len(examples):
        return examples
    return [examples[index] for index in sorted(Random(0).sample(range(len(examples)), count))]


def machine(cores: bool = True) -> str:
    cpu = Path("/proc/cpuinfo")
    lines = cpu.read_text().splitlines() if cpu.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx512_bf16") if flag in facts.get("flags", "").split()]
    return ", ".join(
        [facts.get("model name", platform.machine()), *([f"{usable_cores()} cores"] if cores else []), *flags]
    )


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown."""
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
