"""Attention maps of the BiDAF and QANet readers, on one example."""

from collections.abc import Iterator, Sequence
from html import escape

from demur.inference.scanner import Scanner
from demur.inference.tokens import WordTokenizer
from demur.labels.example import Example
from demur.report.plots import attention_plot
from demur.report.systems import System
from demur.vectors.word_vectors import Floats

_MOST_DRAWN = 1 + 60
"""The no-answer position, and the first words."""
_IDLE = 0.95
MAPS = {"context_query_attention": "context-query attention", "self_attention": "self-attention"}


def example_for_maps(examples: Sequence[Example]) -> Example | None:
    """An answerable one whose context is short enough to draw."""
    with_context = (example for example in examples if example.context.strip())
    return min(with_context, key=lambda one: (not one.answers, abs(len(one.context.split()) - 35)), default=None)


def map_of(scanner: Scanner, question: str, context: str, output: str) -> tuple[Floats, list[str], list[str]]:
    """The weights in the first window, with the words of their rows and of their columns."""
    tokenizer = scanner.tokenizer
    assert isinstance(tokenizer, WordTokenizer)
    window = next(tokenizer.windows(tokenizer.units(question), tokenizer.tokenize(context)))
    rows = ["(no answer)", *window.context]
    columns = rows if output == "self_attention" else list(window.question)
    return scanner.session.run(tokenizer.arrays([window]), output)[: len(rows), : len(columns)], rows, columns


def attention_maps(systems: Sequence[System], example: Example) -> Iterator[str]:
    for output, label in MAPS.items():
        for system in systems:
            scanners = system.reader.parts.finder.scanners() if system.reader else []
            for number, scanner in enumerate(scanners, 1):
                if output not in scanner.session.outputs:
                    continue
                name = f"{system.name}, member {number}" if scanners[1:] else system.name
                weights, rows, columns = map_of(scanner, example.question, example.context, output)
                if output == "self_attention" and (idle := weights[:, 0].mean()) > _IDLE:
                    yield (
                        f"<p>The self-attention of {escape(name)} is not drawn. It puts {idle:.1%} of its weight "
                        "on the no-answer position, which is how such a layer switches itself off.</p>"
                    )
                else:
                    yield attention_plot(f"{name}: {label}", weights, rows[:_MOST_DRAWN], columns[:_MOST_DRAWN])
