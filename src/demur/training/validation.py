"""Scoring a network in PyTorch, while it trains."""

from collections.abc import Iterator, Sequence
from functools import cache

import torch

from demur.inference.decoding import Span, decode_window, log_softmax
from demur.inference.windows import Window
from demur.labels.example import Example
from demur.metrics import judge_all, summarise
from demur.training.batches import label_windows
from demur.training.models import Model
from demur.vectors.word_vectors import Floats

_WINDOWS_AT_ONCE = {"cpu": 16, "cuda": 128}


def batched_logits(model: Model, examples: Sequence[Example]) -> Iterator[tuple[int, Window, Floats]]:
    """Each window, shortest first, with its example's index and its logits: [2, 1 + its context's length]."""
    tokenizer, tokenize = model.tokenizer, cache(model.tokenizer.tokenize)
    entries = [
        (index, window)
        for index, example in enumerate(examples)
        for window in tokenizer.windows(tokenizer.units(example.question), tokenize(example.context))
    ]
    entries.sort(key=lambda entry: len(entry[1].context))
    was_training, at_once = model.network.training, _WINDOWS_AT_ONCE[model.device.type]
    model.network.eval()
    for some in (entries[first : first + at_once] for first in range(0, len(entries), at_once)):
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):  # Compiling would take longer than this.
            logits = model.logits([window for _, window in some]).cpu().numpy()
        for (index, window), row in zip(some, logits, strict=True):
            yield index, window, row[:, : 1 + len(window.context)]
    model.network.train(was_training)


def validate(model: Model, examples: Sequence[Example], max_words: int) -> dict[str, float | None]:
    """`forced_f1` is the F1 on answerable questions when made to answer; it shows learning that declining hides."""
    best: dict[int, Span] = {}
    losses = []
    for index, window, logits in batched_logits(model, examples):
        losses.append(-float(log_softmax(logits)[(0, 1), label_windows(examples[index], [window])[0]].sum()))
        for span in decode_window(window, logits, max_words, 1):
            if index not in best or span.margin > best[index].margin:
                best[index] = span

    spans = [best.get(index) for index in range(len(examples))]
    forced = [one.context[span.start : span.end] if span else None for one, span in zip(examples, spans, strict=True)]
    given = [text if span and span.margin >= 0 else None for text, span in zip(forced, spans, strict=True)]
    metrics = summarise(judge_all(examples, given))
    return {name: metrics[name] for name in ("exact", "f1", "avna", "f1_tp", "fpr")} | {
        "loss": sum(losses) / len(losses),
        "forced_f1": summarise(judge_all(examples, forced))["HasAns_f1"],
        "answered": sum(map(bool, given)) / len(given),
    }
