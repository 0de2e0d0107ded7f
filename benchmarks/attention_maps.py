"""Several QANets side by side: where their attention looks on one example, and over how many words it spreads."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure
from scipy import stats

import demur
from benchmarks.common import Dev, questions, table
from demur.inference.scanner import Scanner
from demur.labels.example import Example
from demur.report.attention import MAPS, map_of
from demur.report.intervals import sampling_units
from demur.vectors.word_vectors import Floats

_QUESTION = "In what year did Marta Lind open the bakery?"
_CONTEXT = "The mill was built in 1902. Marta Lind opened the bakery in 1931, and her son sold it in 1968."


def words_attended(weights: Floats) -> float:
    """The mean of the rows' perplexities. A row that spreads evenly over n words has a perplexity of n."""
    return float(np.exp(stats.entropy(weights, axis=1)).mean())


def spread_table(scanners: dict[str, Scanner], examples: list[Example]) -> str:
    groups, rows = sampling_units(examples)[1], {name: [name] for name in scanners}
    for output in MAPS:
        first = None
        for name, scanner in scanners.items():
            maps = (map_of(scanner, one.question, one.context, output) for one in examples)
            spread = np.array([words_attended(weights) for weights, _, _ in maps])
            rows[name].append(f"{spread.mean():.2f}" + ("" if first is None else _difference(spread - first, groups)))
            first = spread if first is None else first
    return table(["words attended to", *MAPS.values()], rows.values())


def _difference(gaps: Floats, groups: list[list[int]]) -> str:
    sums_and_sizes = [gaps[group].sum() for group in groups], list(map(len, groups))
    low, high = stats.bootstrap(
        sums_and_sizes, lambda sums, sizes: sums.sum() / sizes.sum(), paired=True, method="percentile", rng=0
    ).confidence_interval
    return f" ({gaps.mean():+.2f}; {low:+.2f} to {high:+.2f})"


def drawn(scanners: dict[str, Scanner]) -> Figure:
    """The maps in a row share one scale of colours."""
    figure = Figure((3.8 * len(scanners), 7.6), layout="constrained")
    for panels, (output, label) in zip(figure.subplots(2, len(scanners), squeeze=False), MAPS.items(), strict=True):
        maps = {name: map_of(scanner, _QUESTION, _CONTEXT, output) for name, scanner in scanners.items()}
        darkest = max(weights.max() for weights, _, _ in maps.values())
        for panel, (name, (weights, rows, columns)) in zip(panels, maps.items(), strict=True):
            panel.imshow(weights, cmap="Blues", vmin=0, vmax=darkest, aspect="auto")
            panel.set_title(f"{name}: {label}", size=9)
            panel.set_yticks(range(len(rows)), rows, size=7)
            panel.set_xticks(range(len(columns)), columns, size=7, rotation=90)
    return figure


def main(
    dev: Dev,
    models: Annotated[list[str], typer.Option("--model", help="A QANet's folder. Repeatable.")],
    out: Annotated[Path, typer.Option(help="The picture of the maps.")],
    count: int = 1000,
) -> None:
    """In brackets: the difference from the first reader, and its paired 95% interval."""
    scanners = {Path(model).name: demur.load(model).parts.finder.scanners()[0] for model in models}
    if lacking := [name for name, scanner in scanners.items() if not set(MAPS) <= set(scanner.session.outputs)]:
        raise typer.BadParameter(f"{lacking[0]} is neither a QANet nor a BiDAF with self-attention.")
    drawn(scanners).savefig(out, dpi=110, metadata={"Software": None})
    print(spread_table(scanners, questions(dev, count)))


if __name__ == "__main__":
    typer.run(main)
