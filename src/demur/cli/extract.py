"""demur extract"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import demur
from demur.cli import options as shared
from demur.cli.terminal import say, with_progress
from demur.errors import DemurError, count_of, warn


def extract(
    paths: Annotated[
        list[Path], Argument(metavar="FIELDS PATH...", help="A TOML file of fields, then documents or folders.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help=".xlsx or .csv: a row for each document. .jsonl: each answer.")],
    quick: Annotated[
        list[str] | None, Option("--field", metavar="NAME=QUESTION", help="Stands in for FIELDS. Repeatable.")
    ] = None,
    model: shared.Model = None,
    max_error: shared.MaxError = None,
    ray: shared.Ray = None,
    precision: shared.Precision = None,
    include: shared.Include = None,
    exclude: shared.Exclude = None,
) -> None:
    """Put the same questions to every document, and write a table. The same command resumes."""
    from demur.answering.options import Options
    from demur.answering.schema import fields_from, read_fields
    from demur.retrieval.skipping import reasons_for
    from demur.tasks.extract import extract_into
    from demur.tasks.extracted import require_table_path
    from demur.tasks.outputs import require_output_file
    from demur.tasks.workers import workers_at

    Options(max_error=max_error)
    field_files, documents = ([], paths) if quick else (paths[:1], paths[1:])
    if not documents or any(path.is_dir() for path in field_files):
        raise DemurError("Name a TOML file of fields and then the documents, or give each field with --field.")
    if quick and paths[0].suffix.lower() == ".toml":
        raise DemurError(f"--field stands in for {paths[0]}. Give one or the other.")
    fields = fields_from(_quick_fields(quick)) if quick else read_fields(paths[0])
    require_table_path(out)
    require_output_file(out, *field_files, documents=documents, models=[model])
    workers, reader = workers_at(ray), demur.load(model, precision=precision)
    tally = extract_into(
        out,
        reader,
        fields,
        shared.scope_of(documents, include, exclude),
        max_error,
        watch=with_progress,
        workers=workers,
        not_documents=field_files,
    )
    if tally.skipped:
        warn(
            f"Skipped {count_of(len(tally.skipped), 'file')}. Each has a row that says why:{reasons_for(tally.skipped)}"
        )
    found = ", ".join(f"{field.name} in {tally.answered[field.name]:,}" for field in fields)
    say(f"{out}: {count_of(tally.files, 'file')}, {tally.new:,} of them new or changed. Found {found}.")


def _quick_fields(assignments: list[str]) -> dict[str, object]:
    fields: dict[str, object] = {}
    for assignment in assignments:
        name, equals, question = (part.strip() for part in assignment.partition("="))
        if not equals or name in fields:
            raise DemurError(f"--field {assignment}: write NAME=QUESTION, and give each field a name of its own.")
        fields[name] = question
    return fields
