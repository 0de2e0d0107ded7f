"""Every published recipe for the same short budget: its size, its cost, and whether it has begun to learn."""

from matplotlib.figure import Figure

from benchmarks.common import table
from benchmarks.studies.drawing import panels
from benchmarks.studies.runs import Bench, Run, hardware
from demur.data.example import split_by_paragraph
from demur.networks.settings import QanetSettings
from demur.training.recipes import RECIPES

_PUBLISHED_MILLIONS = {
    "bidaf": 1.4,
    "bidaf-char": 1.7,
    "bidaf-char-attn": 2,
    "qanet-absolute": 1,
    "qanet-relative": 1.4,
    "qanet-semi": 1.4,
    "qanet-semi-w": 1.4,
}
_SHARED = {"vectors": RECIPES["tiny"].vectors, "vector_size": 300, "examples": 1920, "validations": 1}
_WARM_UP = {"warmup_steps": 10}
"""QANet's own would outlast the run."""
_VALIDATION_QUESTIONS = 300


def study(bench: Bench) -> tuple[str, Figure]:
    validation = bench.written("validation", split_by_paragraph(bench.dev, _VALIDATION_QUESTIONS, 0)[0])
    runs = [
        Run(
            name=name,
            recipe=name,
            train=bench.train,
            validation=validation,
            settings=_SHARED | (_WARM_UP if isinstance(recipe.network, QanetSettings) else {}),
        )
        for name, recipe in reversed(RECIPES.items())
        if name.startswith(("bidaf", "qanet"))
    ]
    results, rows = dict(reversed(bench.finish(runs).items())), []
    last = {name: one.manifest.curves["validation"][-1] for name, one in results.items()}
    for name, one in results.items():
        published = f"{_PUBLISHED_MILLIONS[name]}M" if name in _PUBLISHED_MILLIONS else ""
        size = f"{one.manifest.trained_on['parameters'] / 1e6:.2f}M"
        cost = f"{one.rate:.1f}", f"{one.megabytes:,.0f} MB"
        rows.append([name, size, published, *cost, f"{last[name]['loss']:.2f}", f"{last[name]['forced_f1']:.1f}"])
    header = ["recipe", "parameters", "published", "examples a second", "peak memory", "loss", "F1, made to answer"]
    seen = results["bidaf"].manifest.trained_on["examples_seen"]

    figure, (speeds, losses) = panels("Examples a second", "Validation loss")
    speeds.barh(list(results), [one.rate for one in results.values()])
    losses.barh(list(results), [point["loss"] for point in last.values()])
    losses.set_yticks([])
    for panel in (speeds, losses):
        panel.invert_yaxis()
    return "\n".join([f"About {seen:,} examples each.\n", table(header, rows), hardware(results)]), figure
