"""What a second look at BM25's passages is worth: by a cross-encoder in int8, and by `search`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from safetensors.numpy import load_file

import demur
from benchmarks.common import Stopwatch, machine, table
from benchmarks.manuals import holds
from demur.cores import on_all_cores
from demur.export.fused import fused_graph
from demur.export.weights import in_int8, serialised
from demur.hub import fetch_checkpoint
from demur.inference.runtime import open_session
from demur.labels.example import Example
from demur.readers.search import hits, own_words
from demur.retrieval.passage import Passage
from demur.training.origins import from_checkpoint
from recipes.scorer.folders import collection_of, labelled

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"


class CrossEncoder:
    """Through demur's own export. Its pooling layer stands where a reader has its span head."""

    def __init__(self) -> None:
        folder = fetch_checkpoint(CROSS_ENCODER)
        model, self._own = from_checkpoint(folder, CROSS_ENCODER).model, load_file(folder / "model.safetensors")
        weights = {name: tensor.numpy() for name, tensor in model.network.state_dict().items()}
        weights |= {f"head.{part}": self._own[f"bert.pooler.dense.{part}"] for part in ("weight", "bias")}
        graph = fused_graph(model.settings, weights)
        graph.output[0].type.tensor_type.shape.dim[1].dim_value = model.settings.hidden
        content = serialised(in_int8(graph))
        self._tokenizer, self._session, self.megabytes = model.tokenizer, open_session(content), len(content) / 1e6

    def ordered(self, question: str, passages: Sequence[Passage]) -> list[Passage]:
        def score(passage: Passage) -> float:
            window = next(tokenizer.windows(tokenizer.units(question), tokenizer.tokenize(passage.text)))
            return float(
                self._own["classifier.weight"][0] @ np.tanh(self._session.run(tokenizer.arrays([window]))[:, 0])
            )

        tokenizer = self._tokenizer
        return [passages[at] for at in np.argsort(list(on_all_cores(score, passages)))[::-1]]


def main(
    folder: Annotated[Path, typer.Argument(help="Holds documents/ and questions.jsonl.")],
    count: int = 150,
    looked_at: Annotated[int, typer.Option(help="How many of BM25's passages the cross-encoder orders.")] = 12,
) -> None:
    """Prints how often the first passage, the first three and the first six hold the answer."""
    examples = [one for one in labelled(folder / "documents", folder / "questions.jsonl") if one.answerable]
    examples, documents = examples[:: max(1, len(examples) // count)], collection_of(folder / "documents")
    encoder, parts = CrossEncoder(), demur.load().parts

    def by_bm25(one: Example) -> Sequence[Passage]:
        return documents.search(one.question, looked_at).passages

    ways: dict[str, Callable[[Example], list[str]]] = {
        "BM25": lambda one: list(map(own_words, by_bm25(one))),
        f"the cross-encoder, {encoder.megabytes:.0f} MB": lambda one: [
            own_words(passage) for passage in encoder.ordered(one.question, by_bm25(one))
        ],
        "search": lambda one: [hit.context for hit in hits(parts, one.question, documents, 6)],
    }
    rows = []
    for name, way in ways.items():
        with Stopwatch() as watch:
            found = [(one, way(one)) for one in examples]
        counts = [sum(holds(texts[:top], one) for one, texts in found) for top in (1, 3, 6)]
        rows.append([name, *counts, f"{1000 * watch.seconds / len(examples):.0f} ms"])
    print(f"{machine()}\n\n{table([f'of {len(examples)}', 'first', 'first three', 'first six', 'time'], rows)}")


if __name__ == "__main__":
    typer.run(main)
