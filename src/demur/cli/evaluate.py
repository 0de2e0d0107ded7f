"""demur evaluate"""

from pathlib import Path
from typing import Annotated

from typer import Option

import demur
from demur.cli import options as shared
from demur.cli.terminal import say, show_json, show_table, with_progress
from demur.errors import DemurError, count_of


def evaluate(
    data: shared.Data,
    models: Annotated[list[str] | None, Option("--model", metavar="M", help=f"{shared.MODEL_HELP} Repeatable.")] = None,
    files: Annotated[
        list[Path] | None, Option("--predictions", metavar="FILE", help="From demur predict. Repeatable.")
    ] = None,
    document_paths: shared.DocumentPaths = None,
    fields: shared.FieldsFile = None,
    max_error: shared.MaxError = None,
    max_answer_words: shared.MaxAnswerWords = None,
    precision: shared.Precision = None,
    json: shared.Json = False,
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Also write a report with intervals and plots.")
    ] = None,
    include: shared.Include = None,
    exclude: shared.Exclude = None,
) -> None:
    """Score readers or prediction files against labelled questions."""
    from demur.answering.options import Options
    from demur.labels.judged.judgements import table_rows
    from demur.labels.predictions import predictions_for
    from demur.metrics import LABELS, shown
    from demur.readers.folder import DEFAULT
    from demur.readers.overlap import warn_of_overlap
    from demur.report.systems import System
    from demur.saving import write_text
    from demur.tasks.evaluate import predictions_of
    from demur.tasks.files_named import read_questions
    from demur.tasks.outputs import require_no_named_document, require_output_file
    from demur.tasks.shown_fields import fields_by_name, require_a_table_for

    files, options = files or [], Options(max_error=max_error, max_answer_words=max_answer_words)
    models = models or ([] if files else [DEFAULT])
    if not models and options != Options():
        raise DemurError("--max-error and --max-answer-words need a --model. For a file, give them to demur predict.")
    require_a_table_for(fields, data)
    if report:
        require_output_file(report, data, *files, documents=document_paths, models=models)
    labelled, documents = read_questions(
        data, shared.scope_of(document_paths, include, exclude), outputs=[*files, *filter(None, [report])]
    )
    require_no_named_document(report, documents)
    examples = labelled.examples
    from_files = [System(str(path), examples, predictions_for(examples, path)) for path in files]
    named = fields_by_name(cells := table_rows(data), fields)
    asked_as = {one.id: named[one.field] for one in cells if one.field}
    systems = []
    for name, reader in [(name, demur.load(name, precision=precision)) for name in models]:
        warn_of_overlap(reader.parts, examples)
        found = predictions_of(reader.parts, examples, documents, asked_as, options)
        predictions = dict(with_progress(found, len(examples)))
        systems.append(System(name, examples, predictions, reader))
    systems += from_files

    if report:
        from demur.report.page import report_html

        remarks = [f"Checkpoints ran in {precision}."] if precision else []
        remarks += [f"The questions were asked of {', '.join(map(str, document_paths))}."] if document_paths else []
        write_text(report, report_html(data.name, systems, options, remarks), is_output=True)
        say(f"Wrote {report}.")
    if json:
        results = [system.metrics | system.best_scores | {"system": system.name} for system in systems]
        show_json(results if results[1:] else results[0])
    else:
        rows = [[label, *(shown(name, system.metrics[name]) for system in systems)] for name, label in LABELS.items()]
        rows += [
            [f"{label} at the best threshold", *(shown(name, system.best_scores[f"best_{name}"]) for system in systems)]
            for name, label in (("exact", "EM"), ("f1", "F1"))
        ]
        show_table([count_of(len(examples), "question"), *(system.name for system in systems)], rows)
