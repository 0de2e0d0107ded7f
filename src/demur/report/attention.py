"""Attention maps of the BiDAF and QANet readers, on one example."""

from collections.abc import Iterator, Sequence
from html import escape

from demur.inference.tokens import WordTokenizer
from demur.labels.example import Example
from demur.report.plots import attention_plot
from demur.report.systems import System

_MOST_WORDS = 60
_IDLE = 0.95
_MAPS = {"context_query_attention": "context-query attention", "self_attention": "self-attention"}


def example_for_maps(examples: Sequence[Example]) -> Example | None:
    """An answerable one whose context is short enough to draw."""
    with_context = (example for example in examples if example.context.strip())
    return min(with_context, key=lambda one: (not one.answers, abs(len(one.context.split()) - 35)), default=None)


def attention_maps(systems: Sequence[System], example: Example) -> Iterator[str]:
    for output, label in _MAPS.items():
        for system in systems:
            scanners = system.reader.parts.finder.scanners() if system.reader else []
            for number, scanner in enumerate(scanners, 1):
                tokenizer = scanner.tokenizer
                if isinstance(tokenizer, WordTokenizer) and output in scanner.session.outputs:
                    window = next(
                        tokenizer.windows(tokenizer.units(example.question), tokenizer.tokenize(example.context))
                    )
                    context = ["(no answer)", *window.context[:_MOST_WORDS]]
                    name = f"{system.name}, member {number}" if scanners[1:] else system.name
                    weights = scanner.session.run(tokenizer.arrays([window]), output)
                    if output == "self_attention" and (idle := weights[:, 0].mean()) > _IDLE:
                        yield (
                            f"<p>The self-attention of {escape(name)} is not drawn. It puts {idle:.1%} of its weight "
                            "on the no-answer position, which is how such a layer switches itself off.</p>"
                        )
                        continue
                    yield attention_plot(
                        f"{name}: {label}",
                        weights,
                        context,
                        context if output == "self_attention" else window.question,
                    )
