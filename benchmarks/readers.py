"""demur's readers beside the transformers 4.57 pipeline, optimum and OpenVINO, on the same questions and cores."""

import json
import os
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import torch
import typer
from matplotlib.figure import Figure

from benchmarks.common import RUNS, TINYROBERTA, Dev, machine, questions, run, table
from demur.hub import fetch_checkpoint
from demur.labels.example import Example
from demur.loading import reader_folder
from demur.metrics import judge_all, summarise
from demur.readers.folder import SHIPPED

_CONTESTANT = Path(__file__).with_name("contestant.py")
_COLD_STARTS = 3
_RIVALS = ("transformers==4.57.*", "optimum-onnx[onnxruntime]", "optimum-intel", "openvino", "nncf")


@dataclass(frozen=True, kw_only=True)
class Measured:
    name: str
    answers: list[str | None]
    f1: float
    rate: float
    alone: float
    cold_start: float
    memory: float
    size: float


def transformers_4() -> Path:
    """The Python of an environment with transformers 4.57, optimum, OpenVINO and this one's version of PyTorch."""
    home = RUNS / "transformers-4.57"
    if not (home / "installed").exists():
        run(sys.executable, "-m", "venv", home)
        run(home / "bin/pip", "install", *_RIVALS, f"torch=={torch.__version__.partition('+')[0]}")
        (home / "installed").touch()
    return home / "bin/python"


def write_pairs(path: Path, examples: list[Example]) -> Path:
    path.write_text(json.dumps([(example.question, example.context) for example in examples]))
    return path


def rival_forms(examples: list[Example]) -> Path:
    """OpenVINO's int8 takes its ranges from the very questions that it is timed on, which can only favour it."""
    home = RUNS / "rivals"
    if not (home / "written").exists():
        home.mkdir(parents=True, exist_ok=True)
        pairs = write_pairs(home / "pairs.json", examples)
        run(transformers_4(), "-P", _CONTESTANT.with_name("rivals.py"), TINYROBERTA, pairs, home)
        (home / "written").touch()
    return home


def measure(name: str, command: list[object], folder: Path, examples: list[Example], scratch: Path) -> Measured:
    python, *system = command
    one, many = write_pairs(scratch / "one.json", examples[:1]), write_pairs(scratch / "many.json", examples)
    starts = [run(python, "-P", _CONTESTANT, one, *system).seconds for _ in range(_COLD_STARTS)]
    finished = run(python, "-P", _CONTESTANT, many, *system)
    found = json.loads(finished.output)
    return Measured(
        name=name,
        answers=found["answers"],
        f1=summarise(judge_all(examples, found["answers"]))["f1"] or 0,
        rate=len(examples) / found["seconds"],
        alone=statistics.median(found["alone"]),
        cold_start=statistics.median(starts),
        memory=finished.megabytes,
        size=sum(path.stat().st_size for path in folder.iterdir() if path.is_file()) / 1e6,
    )


def draw(results: list[Measured], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.2), dpi=120, layout="constrained")
    axes = figure.subplots()
    for result in results:
        theirs = ", " in result.name and "demur" not in result.name
        axes.scatter(result.rate, result.f1, s=60, color="#777" if theirs else "#1f5fa8", zorder=2)
        axes.annotate(result.name, (result.rate, result.f1), (8, 0), textcoords="offset points", va="center")
    axes.set(xscale="log", xlabel="questions a second", ylabel="F1")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(x=0.15, y=0.2)
    axes.grid(alpha=0.3)
    figure.savefig(path)


def main(
    dev: Dev,
    count: int = 1000,
    plot: Annotated[Path | None, typer.Option(help="Draws F1 against speed.")] = None,
    parity: Annotated[bool, typer.Option(help="Also compares demur.pipeline's answers with the pipeline's.")] = True,
) -> None:
    """Prints F1, speed, cold start, memory and size of each system."""
    os.environ["CI"] = "true"  # OpenVINO then sends no telemetry.
    examples = questions(dev, count)
    systems = {
        "tinyroberta, transformers 4.57": (
            [transformers_4(), "transformers", TINYROBERTA, "fp32"],
            fetch_checkpoint(TINYROBERTA),
        )
    }
    for name, form in {"optimum int8": "optimum", "OpenVINO": "openvino", "OpenVINO int8": "openvino-int8"}.items():
        home = rival_forms(examples) / form
        systems[f"tinyroberta, {name}"] = [transformers_4(), form.partition("-")[0], home, ""], home
    ours = {"tinyroberta, demur": TINYROBERTA} | {name: name for name in SHIPPED}
    for name, model in ours.items():
        systems[name] = [sys.executable, "demur", model, "int8"], reader_folder(model)
    with TemporaryDirectory() as scratch:
        results = [measure(name, *system, examples, Path(scratch)) for name, system in systems.items()]
        theirs = results[0]
        print(f"{len(examples):,} questions; {machine()}\n")
        header = ["system", "F1", "questions a second", "ratio", "one question", "cold start", "peak memory", "size"]
        print(table(header, (_row(result, theirs) for result in results)), flush=True)
        if plot:
            # The other rivals would stand on top of these.
            draw([theirs, *(result for result in results if result.name in ours)], plot)
        for precision in ("int8", "fp32") if parity else ():
            reader_folder(TINYROBERTA, precision)
            many = Path(scratch, "many.json")
            found = json.loads(run(sys.executable, "-P", _CONTESTANT, many, "pipeline", TINYROBERTA, precision).output)
            same = statistics.mean(one == other for one, other in zip(found["answers"], theirs.answers, strict=True))
            ratio = len(examples) / found["seconds"] / theirs.rate
            print(f"demur.pipeline in {precision}: the same answer on {same:.1%}, at {ratio:.1f} times the rate")


def _row(result: Measured, theirs: Measured) -> list[str]:
    return [
        result.name,
        f"{result.f1:.1f}",
        f"{result.rate:.1f}",
        f"{result.rate / theirs.rate:.1f}",
        f"{1000 * result.alone:.0f} ms",
        f"{result.cold_start:.2f} s",
        f"{result.memory:,.0f} MB",
        f"{result.size:.0f} MB",
    ]


if __name__ == "__main__":
    typer.run(main)
