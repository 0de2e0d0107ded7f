"""Writing SQuAD 2.0 JSON."""

import json
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from demur.errors import DemurError
from demur.files import encoded, reading
from demur.labels.example import Example
from demur.saving import write_text


def write_squad(path: Path, examples: Sequence[Example], overwrite: bool = True) -> None:
    """The examples keep their order. A gold text without a place in its context gets the offset -1."""
    articles = [
        {
            "title": title,
            "paragraphs": [
                {"context": context, "qas": [_question(example) for example in on_context]}
                for context, on_context in groupby(in_article, key=lambda example: example.context)
            ],
        }
        for title, in_article in groupby(examples, key=lambda example: example.article)
    ]
    text = json.dumps({"version": "v2.0", "data": articles}, ensure_ascii=False)
    with reading(path):
        if not overwrite and path.exists() and path.read_bytes() != encoded(text):
            raise DemurError(f"{path} already holds other work. Choose another --out, or remove it first.")
    write_text(path, text, is_output=True)


def _question(example: Example) -> dict[str, object]:
    answers = [{"text": gold.text, "answer_start": gold.start} for gold in example.answers]
    answers += [{"text": text, "answer_start": -1} for text in example.unplaced]
    return {"id": example.id, "question": example.question, "answers": answers, "is_impossible": not answers}
