"""The fields of a table that `extract` wrote. It does not record them, but its rows show what they were."""

from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from msgspec.structs import replace

from demur.answering.fields import Field
from demur.answering.schema import read_fields
from demur.errors import DemurError
from demur.labels.judged.judgements import Judgement, table_rows
from demur.spreadsheets.sheets import cell_text
from demur.values.finding import values_in
from demur.values.found import DateOrder, Type


def fields_shown_by(rows: Sequence[Judgement]) -> list[Field]:
    """Values show a type or choices, and repeated rows show `many`. A pattern does not show, and is lost."""
    by_name: dict[str, list[Judgement]] = {}
    for one in (one for one in rows if one.field):
        by_name.setdefault(one.field, []).append(one)
    fields, columns = list[Field](), dict[str, list[Field]]()
    for name, own in by_name.items():
        if any(one.record for one in own):
            columns.setdefault(name.rpartition(".")[0], []).append(replace(_field(own), many=False, is_column=True))
        else:
            fields.append(_field(own))
    return fields + [Field(name=name, columns=tuple(own)) for name, own in columns.items()]


def fields_by_name(rows: Sequence[Judgement], written: Path | None) -> dict[str, Field]:
    """By the name in a row. `written` is the table's TOML file, which is surer than what the rows show."""
    known = [*fields_shown_by(rows), *(read_fields(written) if written else ())]
    return {one.name: field for field in known for one in field.asked}


def require_a_table_for(written: Path | None, data: Path) -> None:
    if written and data.is_file() and not table_rows(data):
        raise DemurError(f"--fields is for a table that demur extract wrote, and {data} is none. Leave it out.")


def _field(rows: Sequence[Judgement]) -> Field:
    given = [one for one in rows if one.answer]
    pairs = [(" ".join(one.answer.split()), cell_text(one.entry.values.get("value"))) for one in given]

    def fits(kind: Type) -> tuple[int, int]:
        same = [
            value == text
            if kind == "text"
            else any(at.value == value for order in get_args(DateOrder) for at in values_in(text, kind, order))
            for text, value in pairs
        ]
        return sum(same), -get_args(Type).index(kind)

    kind, values = max(get_args(Type), key=fits), sorted({value for _, value in pairs if value})
    # A wrapped cell's value also differs from its quote, but is longer.
    are_choices = kind == "text" and any(0 < len(value) <= len(text) and value != text for text, value in pairs)
    return Field(
        name=rows[0].field,
        wordings=(rows[0].question,),
        type=kind,
        many=len({one.source for one in given}) < len(given),
        choices=tuple(values) if are_choices else (),
    )
