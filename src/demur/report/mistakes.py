"""One wrong answer in its context, as HTML."""

from html import escape
from itertools import pairwise

from demur.labels.example import Example
from demur.labels.predictions import Prediction

_AROUND = 250


def mistake_html(example: Example, prediction: Prediction) -> str:
    """Each text stands in its own <bdi>, so that right-to-left words do not reorder what is beside them."""
    said, context = prediction.text or "", example.context or prediction.context
    remarks = [] if prediction.confidence is None else [f"confidence {prediction.confidence:.2f}"]
    remarks += [f"in <bdi>{escape(prediction.source)}</bdi>"] * bool(prediction.source)
    start = prediction.start if example.context else prediction.start_in_context
    if start is None or not context.startswith(said, start):
        start = context.find(said)
        remarks += [f"the first of its {context.count(said)} places is shaded"] * (context.count(said) > 1)
    golds = [(gold.start, gold.end) for gold in example.answers]
    golds = golds or [(at, at + len(text)) for text in example.unplaced if (at := context.find(text)) >= 0]
    quote = _marked(context, [(start, start + len(said))] * (start >= 0), golds[:1])
    gold = "; ".join(f"<bdi>{escape(text)}</bdi>" for text in dict.fromkeys(example.gold_texts)) or "no answer"
    remark = f" ({', '.join(remarks)})" if remarks else ""
    return (
        f"<article><p><b><bdi>{escape(example.question)}</bdi></b> <small><bdi>{escape(example.id)}</bdi></small></p>"
        f"<p>Said: <mark><bdi>{escape(said)}</bdi></mark>{remark}. Gold: {gold}</p>"
        f'<p class="note" dir="auto">{quote}</p></article>'
    )


def _marked(context: str, said: list[tuple[int, int]], gold: list[tuple[int, int]]) -> str:
    """The two may overlap. What is far from both is left out."""
    parts, edges = [], sorted({0, len(context), *(edge for span in said + gold for edge in span)})
    for start, end in pairwise(edges):
        is_said, is_gold = (any(low <= start < high for low, high in spans) for spans in (said, gold))
        text = context[start:end]
        if not (is_said or is_gold) and len(text) > 2 * _AROUND:
            head, tail = text[:_AROUND] * (start > 0 or len(edges) == 2), text[-_AROUND:] * (end < len(context))
            text = f"{head} \u2026 {tail}"
        html = f'<span class="gold">{escape(text)}</span>' if is_gold else escape(text)
        parts.append(f"<mark>{html}</mark>" if is_said else html)
    return "".join(parts)
