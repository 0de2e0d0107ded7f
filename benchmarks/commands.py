"""The commands as a user meets them: the cold start of `demur ask`, and `demur predict` beside eager PyTorch."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import typer

from benchmarks.common import DEMUR, Dev, Stopwatch, machine, questions, run, table
from demur.cores import usable_cores
from demur.inference.decoding import decode_window
from demur.labels.example import Example
from demur.readers.folder import SHIPPED
from demur.training.origins import open_origin

_STARTS = 7
_BATCHES = (1, 32)


@torch.inference_mode()
def eager_seconds(model_name: str, examples: list[Example], size: int) -> float:
    """In batches of like length, with no time counted for imports or for loading."""
    origin = open_origin(model_name, 0)
    model, tokenizer = origin.model, origin.model.tokenizer
    model.network.eval()
    torch.set_num_threads(usable_cores())
    with Stopwatch() as watch:
        tokens = {text: tokenizer.tokenize(text) for text in {example.context for example in examples}}
        windows = [w for one in examples for w in tokenizer.windows(tokenizer.units(one.question), tokens[one.context])]
        windows.sort(key=lambda window: len(window.context))
        for first in range(0, len(windows), size):
            batch = windows[first : first + size]
            for window, logits in zip(batch, model.logits(batch).numpy(), strict=True):
                decode_window(window, logits[:, : 1 + len(window.context)], origin.max_answer_words, 1)
    return watch.seconds


def main(dev: Dev) -> None:
    """Prints the time and memory of `demur ask`, and the rate of `demur predict --model tiny`."""
    rows = []
    for model in SHIPPED:
        command = [*DEMUR, "ask", "Who built the lighthouse?", "examples/lighthouse.txt", "--model", model]
        starts = [run(*command) for _ in range(_STARTS)]
        seconds, memory = statistics.median(one.seconds for one in starts), max(one.megabytes for one in starts)
        rows.append([model, f"{seconds:.2f} s", f"{memory:.0f} MB"])
    print(f"{machine()}\n\n{table(['demur ask', 'start to answer', 'peak memory'], rows)}")

    examples = questions(dev)
    with TemporaryDirectory() as scratch:
        ours = run(*DEMUR, "predict", dev, "--model", "tiny", "--out", Path(scratch, "predictions.json")).seconds
    print(f"demur predict with tiny, start to end: {len(examples) / ours:.0f} questions a second")
    for size in _BATCHES:
        eager = eager_seconds("tiny", examples, size)
        print(f"Eager PyTorch, {size} at a time: {len(examples) / eager:.0f}. Ratio: {eager / ours:.2f}")


if __name__ == "__main__":
    typer.run(main)
