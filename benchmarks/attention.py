"""Whether a reader's self-attention does any work: its F1 with the layers' weights replaced, or the layers removed."""

from collections.abc import Callable

import torch
import typer
from torch import Tensor

from benchmarks.common import Dev, questions, table
from benchmarks.studies.scores import cells
from demur.data.example import Example
from demur.inference.decoding import decode_window
from demur.metrics import judge_all
from demur.networks.attention import SelfAttention
from demur.training.origins import Origin, open_origin

Weights = Callable[[Tensor], Tensor]
"""From the mask, [batch, length], to the weight of each position."""

_REPLACED: dict[str, Weights] = {
    "all weight on the no-answer position": lambda mask: torch.eye(mask.shape[1])[:1].expand(len(mask), -1),
    "the same weight on every word": lambda mask: mask / mask.sum(1, keepdim=True),
}


def with_weights(layer: SelfAttention, weights: Weights) -> Callable[..., Tensor]:
    def output(_: object, inputs: tuple[Tensor, Tensor, object], __: Tensor) -> Tensor:
        values = layer.inward(inputs[0]).chunk(3, -1)[2]
        return layer.outward(weights(inputs[1])[:, None] @ values).expand_as(inputs[0])

    return output


@torch.inference_mode()
def answers(origin: Origin, examples: list[Example]) -> list[str | None]:
    model, tokenizer, found = origin.model, origin.model.tokenizer, []
    for one in examples:
        windows = tokenizer.windows(tokenizer.units(one.question), tokenizer.tokenize(one.context))
        scored = ((window, model.logits([window])[0, :, : 1 + len(window.context)].numpy()) for window in windows)
        spans = [span for pair in scored for span in decode_window(*pair, origin.max_answer_words, 1)]
        best = max(spans, key=lambda span: span.margin)
        found.append(one.context[best.start : best.end] if best.margin >= 0 else None)
    return found


def main(dev: Dev, model: str = "tiny", count: int = 1500) -> None:
    """Prints each variant's F1 and FPR, with its difference from the trained network and a paired 95% interval."""
    examples, origin = questions(dev, count), open_origin(model, 0)
    layer = origin.model.network.eval().passage_attention
    hooks = {"as trained": lambda *_: None, "without the layer": lambda _, __, output: 0 * output}
    rows, trained = [], None
    for name, hook in (hooks | {name: with_weights(layer, one) for name, one in _REPLACED.items()}).items():
        with layer.register_forward_hook(hook):
            outcomes = judge_all(examples, answers(origin, examples))
        rows.append([name, *cells(examples, outcomes, ["f1", "fpr"], trained)])
        trained = trained or outcomes
    print(table([f"{model}'s self-attention", "F1", "FPR"], rows))


if __name__ == "__main__":
    typer.run(main)
