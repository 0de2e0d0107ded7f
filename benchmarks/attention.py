"""Whether a reader's self-attention does any work: its F1 with the layers' weights replaced, or the layers removed."""

from collections.abc import Callable
from contextlib import ExitStack

import torch
import typer
from torch import Tensor

from benchmarks.common import Dev, questions, table
from benchmarks.studies.runs import Guess
from benchmarks.studies.scores import FORCED, cells, outcomes
from demur.inference.decoding import decode_window
from demur.labels.example import Example
from demur.networks.attention import SelfAttention
from demur.training.origins import Origin, open_origin

Weights = Callable[[Tensor], Tensor]
"""From the mask, [batch, length], to the weight of each position."""

_REPLACED: dict[str, Weights] = {
    "all weight on the no-answer position": lambda mask: torch.eye(mask.shape[1])[:1].expand(len(mask), -1),
    "the same weight on every word": lambda mask: mask / mask.sum(1, keepdim=True),
}


def with_weights(weights: Weights) -> Callable[..., Tensor]:
    def output(layer: SelfAttention, inputs: tuple[Tensor, Tensor, object], _: Tensor) -> Tensor:
        values = layer.inward(inputs[0]).chunk(3, -1)[2]
        return layer.outward(weights(inputs[1])[:, None] @ values).expand_as(inputs[0])

    return output


@torch.inference_mode()
def guesses(origin: Origin, examples: list[Example]) -> list[Guess]:
    model, tokenizer, found = origin.model, origin.model.tokenizer, []
    for one in examples:
        windows = tokenizer.windows(tokenizer.units(one.question), tokenizer.tokenize(one.context))
        scored = ((window, model.logits([window])[0, :, : 1 + len(window.context)].numpy()) for window in windows)
        spans = [span for pair in scored for span in decode_window(*pair, origin.max_answer_words, 1)]
        best = max(spans, key=lambda span: span.margin)
        found.append((one.context[best.start : best.end], best.margin))
    return found


def main(dev: Dev, model: str = "tiny", count: int = 1500) -> None:
    """Prints each variant's scores, with their differences from the trained network and paired 95% intervals."""
    examples, origin = questions(dev, count), open_origin(model, 0)
    layers = [layer for layer in origin.model.network.eval().modules() if isinstance(layer, SelfAttention)]
    if not layers:
        raise typer.BadParameter(f"{model} is neither a QANet nor a BiDAF with self-attention.")
    hooks = {"as trained": lambda *_: None, "removed": lambda _, __, output: 0 * output}
    rows, trained = [], None
    for name, hook in (hooks | {name: with_weights(one) for name, one in _REPLACED.items()}).items():
        with ExitStack() as hooked:
            for layer in layers:
                hooked.enter_context(layer.register_forward_hook(hook))
            found = guesses(origin, examples)
        free, forced = outcomes(examples, found), outcomes(examples, found, FORCED)
        trained = trained or (free, forced)
        scores = cells(examples, free, ["f1", "fpr"], trained[0]) + cells(examples, forced, ["HasAns_f1"], trained[1])
        rows.append([name, *scores])
    print(table([f"{model}'s self-attention", "F1", "FPR", "F1, made to answer"], rows))


if __name__ == "__main__":
    typer.run(main)
