"""demur predict"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import demur
from demur.cli import options as shared
from demur.cli.terminal import say, with_progress

if TYPE_CHECKING:
    from demur.data.example import Example
    from demur.readers.options import Options


def answer_all(
    reader: "demur.Reader", examples: Sequence["Example"], documents: "demur.Documents | None", options: "Options"
) -> list["demur.Answer"]:
    from demur.readers.answering import answers
    from demur.readers.reader import parts_of

    pairs = ((example.question, documents or example.context) for example in examples)
    return list(with_progress(answers(parts_of(reader), pairs, options), len(examples)))


def predict(
    data: shared.Data,
    out: Annotated[Path, Option(metavar="FILE", help=".json: {id: text}. .jsonl or .csv: every field.")],
    model: shared.Model = None,
    document_paths: shared.DocumentPaths = None,
    top_k: shared.TopK = 1,
    max_error: shared.MaxError = None,
    max_answer_words: shared.MaxAnswerWords = None,
    precision: shared.Precision = None,
) -> None:
    """Answer every question in a file."""
    from demur.data.labelled.loading import read_labelled
    from demur.data.predictions import require_predictions_path, write_predictions
    from demur.readers.answer import as_json
    from demur.readers.options import Options

    options = Options(max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)
    shared.require_output_file(out, data, *document_paths or ())
    require_predictions_path(out)
    examples = read_labelled(data, answers=False, contexts=not document_paths).examples
    documents = demur.Documents(document_paths) if document_paths else None
    answers = answer_all(demur.load(model, precision=precision), examples, documents, options)
    rows = [
        {"id": one.id, "question": one.question} | as_json(answer)
        for one, answer in zip(examples, answers, strict=True)
    ]
    write_predictions(out, rows)
    say(f"{out}: answered {sum(answer.text is not None for answer in answers):,} of {len(answers):,} questions.")
