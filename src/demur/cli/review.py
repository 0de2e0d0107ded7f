"""demur review"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from demur.cli.calibrate import reader_of
from demur.cli.options import DocumentPaths, Exclude, FieldsFile, Include, Precision, scope_of
from demur.cli.terminal import with_progress
from demur.errors import needs_extra


def review(
    file: Annotated[Path, Argument(metavar="FILE", help="A .jsonl, .csv or .xlsx that predict or extract wrote.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="The calibrated reader. Default: beside FILE.")] = None,
    model: Annotated[str | None, Option(metavar="M", help="The reader that answered, if it is no shipped one.")] = None,
    size: Annotated[int, Option(metavar="N", min=1, help="How many answers to judge. Choose it beforehand.")] = 200,
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="Default: any free port.")] = 0,
    document_paths: DocumentPaths = None,
    fields: FieldsFile = None,
    precision: Precision = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Judge a sample of answers in your browser, and get a reader with a certified error rate."""
    with needs_extra("serve", "Reviewing"):
        from demur.server.running import run_review
    from demur.answering.options import Options
    from demur.tasks.renewal import with_todays_answers
    from demur.tasks.review import Review, answers_in

    reader = reader_of(answers_in(file)[1], model, precision)
    out = out or file.with_name(f"{file.stem}-reader")
    file = with_todays_answers(
        reader.parts, file, scope := scope_of(document_paths, include, exclude), fields, Options(), with_progress
    )
    run_review(Review(file, reader.parts, size, out, scope), port)
