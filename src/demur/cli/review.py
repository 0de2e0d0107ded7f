"""demur review"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from demur.cli.calibrate import reader_of
from demur.cli.options import DocumentPaths, Exclude, FieldsFile, Include, Precision, scope_of
from demur.cli.terminal import with_progress
from demur.errors import DemurError, needs_extra


def review(
    file: Annotated[Path, Argument(metavar="FILE", help="A .jsonl, .csv or .xlsx that predict or extract wrote.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="The calibrated reader. Default: beside FILE.")] = None,
    model: Annotated[str | None, Option(metavar="M", help="The reader that answered, if it is no shipped one.")] = None,
    size: Annotated[
        int | None, Option(metavar="N", min=1, help="Choose it beforehand. Default: 200 answers, or 20 documents.")
    ] = None,
    by_document: Annotated[
        bool, Option("--by-document", help="Correct all the fields of some documents, to train a reader on them.")
    ] = False,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="Default: any free port.")] = 0,
    document_paths: DocumentPaths = None,
    fields: FieldsFile = None,
    precision: Precision = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Judge a sample of answers in your browser, and get a reader with a certified error rate. Or correct a table."""
    with needs_extra("serve", "Reviewing"):
        from demur.server.running import run_correcting, run_review
    from demur.answering.options import Options
    from demur.calibration.judging import USUAL_SIZE
    from demur.tasks.correcting import USUAL_DOCUMENTS, Correcting
    from demur.tasks.renewal import with_todays_answers
    from demur.tasks.review import Review, answers_in
    from demur.tasks.shown_fields import require_a_table_for

    if fields and by_document:
        raise DemurError("--by-document asks no field again, so it has no use for --fields. Leave that out.")
    require_a_table_for(fields, file)
    scope = scope_of(document_paths, include, exclude)
    if by_document:
        correcting = Correcting(file, size or USUAL_DOCUMENTS, scope)
        out = out or file.with_name(f"{file.stem}-adapted")
        places = [part for path in document_paths or () for part in ("--documents", path)]
        words = ["demur", "train", "adapt", "--init", model or "base", "--train", file, *places, "--out", out]
        return run_correcting(correcting, shlex.join(map(str, words)), port)
    reader = reader_of(answers_in(file)[1], model, precision)
    out = out or file.with_name(f"{file.stem}-reader")
    file = with_todays_answers(reader.parts, file, scope, fields, Options(), with_progress)
    run_review(Review(file, reader.parts, size or USUAL_SIZE, out, scope), port)
