"""demur predict"""

from pathlib import Path
from typing import Annotated

from typer import Option

import demur
from demur.cli import options as shared
from demur.cli.terminal import say, with_progress
from demur.errors import count_of


def predict(
    data: shared.Data,
    out: Annotated[Path, Option(metavar="FILE", help=".json: {id: text}. .jsonl, .csv or .xlsx: every field.")],
    model: shared.Model = None,
    document_paths: shared.DocumentPaths = None,
    top_k: shared.TopK = 1,
    max_error: shared.MaxError = None,
    max_answer_words: shared.MaxAnswerWords = None,
    na_prob_file: Annotated[
        Path | None, Option(metavar="FILE", help="Also write {id: chance of no answer}, for the SQuAD 2.0 script.")
    ] = None,
    ray: shared.Ray = None,
    precision: shared.Precision = None,
    include: shared.Include = None,
    exclude: shared.Exclude = None,
) -> None:
    """Answer every question in a file. The same command resumes."""
    from demur.answering.options import Options
    from demur.labels.predictions import require_predictions_path, write_no_answer_chances
    from demur.tasks.files_named import read_questions
    from demur.tasks.outputs import require_no_named_document, require_output_file
    from demur.tasks.predict import predict_into
    from demur.tasks.workers import workers_at

    options = Options(max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)
    outputs = [out, *filter(None, [na_prob_file])]
    for number, path in enumerate(outputs):
        require_output_file(path, data, *outputs[:number], documents=document_paths, models=[model])
    require_predictions_path(out)
    workers = workers_at(ray)
    labelled, documents = read_questions(
        data, shared.scope_of(document_paths, include, exclude), answers=False, outputs=outputs
    )
    for path in outputs:
        require_no_named_document(path, documents)
    reader = demur.load(model, precision=precision)
    rows = predict_into(
        out, reader, labelled.examples, documents, options, data=data, watch=with_progress, workers=workers
    )
    if na_prob_file:
        write_no_answer_chances(na_prob_file, rows)
    answered = sum(row["answer"] is not None for row in rows)
    say(f"{out}: answered {answered:,} of {count_of(len(rows), 'question')}.")
