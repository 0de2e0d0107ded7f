"""Scoring a network in PyTorch, while it trains."""

from collections.abc import Sequence
from functools import cache

import torch

from demur.data.example import Example
from demur.inference.decoding import Span, decode_window
from demur.metrics import judge_all, summarise
from demur.training import losses
from demur.training.batches import label_windows
from demur.training.models import Model

_WINDOWS_AT_ONCE = 16


@torch.no_grad()
def validate(model: Model, examples: Sequence[Example], max_words: int) -> dict[str, float | None]:
    """`forced_f1` is the F1 on answerable questions when made to answer; it shows learning that declining hides."""
    tokenizer, tokenize = model.tokenizer, cache(model.tokenizer.tokenize)
    entries = []
    for index, example in enumerate(examples):
        windows = list(tokenizer.windows(tokenizer.units(example.question), tokenize(example.context)))
        entries += [(index, *pair) for pair in zip(windows, label_windows(example, windows), strict=True)]
    entries.sort(key=lambda entry: len(entry[1].context))

    was_training = model.network.training
    model.network.eval()
    best: dict[int, Span] = {}
    loss = 0.0
    for first in range(0, len(entries), _WINDOWS_AT_ONCE):
        indices, batch, labels = zip(*entries[first : first + _WINDOWS_AT_ONCE], strict=True)
        logits = model.logits(batch)
        loss += float(losses.cross_entropy(logits, losses.one_hot(list(labels), logits)).sum())
        for index, window, row in zip(indices, batch, logits.cpu().numpy(), strict=True):
            for span in decode_window(window, row[:, : 1 + len(window.context)], max_words, 1):
                if index not in best or span.margin > best[index].margin:
                    best[index] = span
    model.network.train(was_training)

    spans = [best.get(index) for index in range(len(examples))]
    forced = [one.context[span.start : span.end] if span else None for one, span in zip(examples, spans, strict=True)]
    given = [text if span and span.margin >= 0 else None for text, span in zip(forced, spans, strict=True)]
    metrics = summarise(judge_all(examples, given))
    return {name: metrics[name] for name in ("exact", "f1", "avna", "f1_tp", "fpr")} | {
        "loss": loss / len(entries),
        "forced_f1": summarise(judge_all(examples, forced))["HasAns_f1"],
        "answered": sum(map(bool, given)) / len(given),
    }
