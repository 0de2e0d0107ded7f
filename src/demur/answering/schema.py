"""Reading a set of fields from a TOML file or a dictionary, and refusing one that cannot work."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import msgspec

from demur.answering.field_values import fault_of_pattern
from demur.answering.fields import Field
from demur.errors import DemurError, first_line, unknown_name
from demur.files import MEGABYTE, decode, read_bytes, users_path
from demur.values.found import DateOrder, Type

Fields = Mapping[str, object] | str | os.PathLike[str]

RESERVED = ("source", "note", "check", "evidence", "correct", "correction")
"""The table's own columns."""

_RESERVED_IN_RECORDS = ("source", "record")
_KEYS = ("question", "type", "many", "date_order", "choices", "pattern", "columns")
_EXAMPLE = 'law = { question = "Which law applies?" }'


class FaultyField(DemurError):
    """With its parts, for a form that marks the field."""

    cause: str = ""
    names: Sequence[str] = ()
    """The field's, and then a column's."""
    key: str = ""


class _Fault(Exception):
    def __init__(self, cause: object, *keys: str) -> None:
        """`keys`: the way to the faulty value, from the outside in."""
        self.cause, self.keys, self.names = cause, list(keys), list[str]()


def fields_from(given: Fields) -> list[Field]:
    """From a TOML file's path, or from what such a file holds."""
    if isinstance(given, str | os.PathLike):
        return read_fields(users_path(given))
    if not isinstance(given, Mapping):
        raise DemurError(
            f'The fields are a {type(given).__name__}. Give a dict such as {{"law": "Which law applies?"}}.'
        )
    return _checked(given, "The fields", "")


def read_fields(path: Path) -> list[Field]:
    text = decode(read_bytes(path, MEGABYTE), path)
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"line (\d+)", str(error))
        if re.search(r"(?i)overwrite|twice|duplicate", str(error)):
            cause = "this name is repeated. Give each field a name of its own."
        elif "\\" in str(error):
            cause = r"TOML reads a backslash only in single quotes. Write, for example: pattern = '\d{5}'"
        else:
            cause = f"not valid TOML ({first_line(error)}). Put each question in straight quotes, as in: {_EXAMPLE}"
        raise DemurError(f"{path}, line {line[1] if line else len(text.splitlines())}: {cause}") from error
    return _checked(tables, str(path), text)


def _checked(tables: Mapping[str, object], origin: str, text: str) -> list[Field]:
    if not tables:
        raise DemurError(f"{origin}: there is no field. Add one such as: {_EXAMPLE}")
    try:
        return _fields(tables, "", RESERVED)
    except _Fault as fault:
        error = FaultyField(f"{origin}{_line(text, fault.keys)}, field {'.'.join(fault.names)}: {fault.cause}")
        error.cause, error.names, error.key = str(fault.cause), fault.names, fault.keys[-1]
        raise error from None


@contextmanager
def _within(name: str) -> Iterator[None]:
    try:
        yield
    except _Fault as fault:
        fault.keys.insert(0, name)
        fault.names.insert(0, name)
        raise


def _fields(tables: Mapping[str, object], prefix: str, reserved: Sequence[str]) -> list[Field]:
    fields, taken = list[Field](), set[str]()
    for name, table in tables.items():
        with _within(str(name)):
            if not isinstance(name, str) or not name.strip() or name.strip().lower() in reserved:
                raise _Fault(f"Give it another name. The table uses these itself: {', '.join(reserved)}.")
            fields.append(field := _field(prefix + name, table, is_column=bool(prefix)))
            if not taken.isdisjoint(names := {one.name.strip().lower() for one in (field, *field.columns)}):
                raise _Fault("This name is repeated. Give each field its own.")
            taken |= names
    return fields


def _field(name: str, table: object, is_column: bool) -> Field:
    given = (
        {str(key).lower(): value for key, value in table.items()} if isinstance(table, Mapping) else {"question": table}
    )
    if is_column and (key := next((key for key in ("columns", "many") if given.get(key)), "")):
        raise _Fault(f"A column has one value in each record, so it cannot have {key}. Remove that.", key)
    if "columns" in given:
        return _with_columns(name, given)
    for key in given:
        if isinstance(given[key], Mapping):
            raise _Fault(
                f"Fields stand at the top of the file, not in a group. Write [{key}], not [{name}.{key}]. "
                f"For a record of each line of a table, write [{name}.columns]."
            )
        if key not in _KEYS:
            raise _Fault(unknown_name("key", key, _KEYS), key)
    question = given.pop("question", None)
    wordings = question if isinstance(question, list | tuple) else [question]
    if not wordings or not all(isinstance(one, str) and one.strip() for one in wordings):
        raise _Fault("The question is empty, or is no text. Give one in quotes, or a list of them.", "question")
    if not isinstance(given.get("many", False), bool):
        raise _Fault("many must be true or false, without quotes.", "many")
    values = (
        given
        | _what_answers(given)
        | {"name": name, "is_column": is_column, "wordings": [str(one).strip() for one in wordings]}
    )
    return msgspec.convert(values, Field)


def _with_columns(name: str, given: Mapping[str, object]) -> Field:
    if other := next((key for key in given if key != "columns"), ""):
        raise _Fault(f"A field with columns has no {other} of its own. Remove it, or give it to a column.", other)
    if not (isinstance(columns := given["columns"], Mapping) and columns):
        raise _Fault(f'Under [{name}.columns], give each column a line such as: name = "What is the item?"', "columns")
    return Field(name=name, columns=tuple(_fields(columns, f"{name}.", _RESERVED_IN_RECORDS)))


def _what_answers(given: Mapping[str, object]) -> dict[str, object]:
    """The type, the choices or the pattern."""
    values: dict[str, object] = {}
    for key, known in (("type", get_args(Type)), ("date_order", get_args(DateOrder))):
        if key in given:
            values[key] = chosen = str(given[key]).strip().lower()
            if chosen not in known:
                raise _Fault(unknown_name(key, chosen, known), key)
    if "date_order" in given and values.get("type") != "date":
        raise _Fault('date_order is for dates. Add type = "date".', "date_order")
    limits = [key for key in ("choices", "pattern") if key in given] + ["type"] * (values.get("type", "text") != "text")
    if limits[1:]:
        raise _Fault(f"Both {limits[0]} and {limits[1]} say what its value is. Keep one.", limits[0])
    if "pattern" in given and (cause := fault_of_pattern(given["pattern"])):
        raise _Fault(cause, "pattern")
    return values | ({"choices": _choices(given["choices"])} if "choices" in given else {})


def _choices(given: object) -> list[str]:
    listed = given if isinstance(given, list | tuple) else []
    choices = [str(one).strip() if type(one) in (str, int, float) else "" for one in listed]
    if not choices or not all(choices):
        raise _Fault('choices must be a list of texts, none of them empty, as in ["Cash", "Card"].', "choices")
    seen = set[str]()
    for choice in choices:
        if (folded := " ".join(choice.casefold().split())) in seen:
            raise _Fault(f"The choice {choice!r} is repeated. Letter case does not tell choices apart.", "choices")
        seen.add(folded)
    return choices


def _line(text: str, keys: Sequence[str]) -> str:
    """tomllib keeps no positions, so the field's name and then each key are looked for in turn."""
    name, *inner = map(re.escape, keys)
    if not (found := re.search(rf"""(?m)^[ \t]*\[?[ \t]*["']?({name})["']?[ \t]*[\]=.]""", text)):
        return ""
    for key in inner:
        found = re.compile(rf"""(?i)[\s{{,.]["']?({key})["']?[ \t]*[\]=.]""").search(text, found.end() - 1) or found
    return f", line {text.count(chr(10), 0, found.start(1)) + 1}"
