"""The Haystack component beside Haystack's own reader, behind the same retriever. Install transformers-haystack."""

import statistics
from typing import Any

import typer
from haystack import Document
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

from benchmarks.common import TINYROBERTA, Dev, Stopwatch, machine, questions, table
from demur.integrations.haystack import ExtractiveReader


def main(dev: Dev, model: str = TINYROBERTA, count: int = 200, retrieved: int = 3) -> None:
    """Prints how often the best answer is the same, and the speed."""
    store = InMemoryDocumentStore()
    store.write_documents([Document(content=text) for text in dict.fromkeys(one.context for one in questions(dev))])
    asked = [(one.question, store.bm25_retrieval(one.question, top_k=retrieved)) for one in questions(dev, count)]
    readers: dict[str, Any] = {
        "Haystack": TransformersExtractiveReader(model),
        **{f"demur, {precision}": ExtractiveReader(model, precision=precision) for precision in ("fp32", "int8")},
    }
    results = {}
    for name, reader in readers.items():
        reader.warm_up()
        with Stopwatch() as watch:
            found = [reader.run(question, documents)["answers"] for question, documents in asked]
        results[name] = [next(one.data for one in own if one.data) for own in found], count / watch.seconds
    theirs, their_rate = results["Haystack"]
    rows = [
        [name, f"{statistics.mean(map(str.__eq__, best, theirs)):.1%}", f"{rate:.1f}", f"{rate / their_rate:.1f}"]
        for name, (best, rate) in results.items()
    ]
    print(f"{count} questions on {retrieved} paragraphs each; {machine()}\n")
    print(table(["reader", "the same best answer", "questions a second", "ratio"], rows))


if __name__ == "__main__":
    typer.run(main)
