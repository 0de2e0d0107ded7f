"""Training speed and memory on one core: `demur train` beside a plain loop, and the cost of edits and mixing."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import torch
import typer
from torch.nn import functional as F

from benchmarks.common import DEMUR, Stopwatch, Train, machine, questions, run, table
from benchmarks.plain import PlainNetwork
from demur.labels.example import Example
from demur.labels.squad import write_squad
from demur.readers.folder import read_manifest
from demur.text.words import word_spans
from demur.training.batches import Batches, label_windows
from demur.training.models import has_bf16, lengths_of, mask_padding
from demur.training.optimising import make_optimiser
from demur.training.preparation import starting_point
from demur.training.recipes import choose_recipe

_LONG_CONTEXT = 400


def plain_rate(name: str, examples: Sequence[Example], vectors: str, count: int, same_batches: bool) -> float:
    """Examples a second in fp32, on random batches or on those that demur would take."""
    recipe = choose_recipe(name, vectors=vectors)
    model = starting_point(recipe, examples).model
    model, tokenizer = replace(model, network=PlainNetwork(model.network)), model.tokenizer
    optimiser, steps = make_optimiser(model, recipe), count // recipe.batch
    at_random = [Random(step).sample(range(len(examples)), recipe.batch) for step in range(steps)]
    plan = Batches(examples, tokenizer, recipe, None).plan(0)[:steps] if same_batches else at_random
    batches = []
    for chosen in ([examples[index] for index in indices] for indices in plan):
        windows = [next(tokenizer.windows(tokenizer.units(e.question), tokenizer.tokenize(e.context))) for e in chosen]
        labels = [label_windows(example, [window])[0] for example, window in zip(chosen, windows, strict=True)]
        batches.append((windows, model.inputs(windows, 1), torch.tensor(labels)))
    torch.set_num_threads(1)
    with Stopwatch() as watch:
        for windows, words, labels in batches:
            logits = mask_padding(model.network(words), lengths_of(windows))
            (2 * F.cross_entropy(logits.transpose(1, 2), labels)).backward()
            torch.nn.utils.clip_grad_norm_(model.network.parameters(), recipe.clip)
            optimiser.step()
            optimiser.zero_grad()
    return sum(map(len, plan)) / watch.seconds


def demur_run(name: str, train: Path, dev: list[Example], vectors: str, *settings: str) -> tuple[float, float]:
    """Examples a second, and peak megabytes."""
    with TemporaryDirectory() as scratch:
        out, dev_file = Path(scratch, "reader"), Path(scratch, "dev.json")
        write_squad(dev_file, dev)
        options = [f"--set={setting}" for setting in ("validations=1", *settings)]
        data = ["--train", train, "--dev", dev_file, "--vectors", vectors]
        memory = run(*DEMUR, "train", name, "--out", out, *data, *options, OMP_NUM_THREADS="1").megabytes
        trained = read_manifest(out).trained_on
    return trained["examples_in_run"] / max(1, trained["seconds"]), memory


def self_matching_memory(examples: Sequence[Example], vectors: str) -> float:
    """Of one step on a whole batch of the longest windows."""
    text = " ".join(dict.fromkeys(example.context for example in examples[:200]))
    text = text[: list(word_spans(text))[_LONG_CONTEXT - 1][1]]
    long = [replace(example, context=text, answers=()) for example in examples[:64]]
    with TemporaryDirectory() as scratch:
        write_squad(train := Path(scratch, "long.json"), long)
        return demur_run("bidaf-char-selfmatch", train, long[:1], vectors, "examples=64", "precision=fp32")[1]


def main(
    train: Train,
    vectors: Annotated[str, typer.Option(help="As for demur train.")],
    bidaf_examples: int = 2560,
    qanet_examples: int = 720,
) -> None:
    """Prints examples a second for bidaf-char and qanet-relative, and self-matching's memory."""
    examples, rows = questions(train), []
    ways = {"demur train": "precision=auto"}
    if has_bf16(torch.device("cpu")):
        ways["demur train, fp32"] = "precision=fp32"
    extras = {"demur train, edits": "edits=on", "demur train, mixing": "mixing=semi"}
    for name, count, own in (("bidaf-char", bidaf_examples, ways | extras), ("qanet-relative", qanet_examples, ways)):
        plain = plain_rate(name, examples, vectors, count, same_batches=name.startswith("qanet"))
        rows.append([name, "plain loop, fp32", f"{plain:.1f}", "1.00", ""])
        for way, setting in own.items():
            rate, memory = demur_run(name, train, examples[:4], vectors, f"examples={count}", setting)
            rows.append([name, way, f"{rate:.1f}", f"{rate / plain:.2f}", f"{memory:,.0f} MB"])
    print(f"One thread of: {machine(cores=False)}\n")
    print(table(["recipe", "loop", "examples a second", "ratio", "peak memory"], rows), flush=True)
    print(f"Self-matching, batch 64, {_LONG_CONTEXT} words: {self_matching_memory(examples, vectors):,.0f} MB")


if __name__ == "__main__":
    typer.run(main)
