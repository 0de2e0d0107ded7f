"""A field, and reading a set of them from a TOML file or a dictionary."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import Struct

from demur.errors import DemurError, first_line, unknown_name
from demur.files import MEGABYTE, decode, read_bytes, users_path
from demur.values.found import DateOrder, DecimalMark, Type

Fields = Mapping[str, object] | str | os.PathLike[str]

RESERVED = ("source", "note", "check", "evidence", "correct", "correction")
"""The table's own columns."""

_KEYS = ("question", "type", "many", "date_order")
_EXAMPLE = 'law = { question = "Which law applies?" }'


class Field(Struct, frozen=True, kw_only=True):
    name: str
    wordings: tuple[str, ...]
    type: Type = "text"
    many: bool = False
    date_order: DateOrder | None = None
    """How to read 3/4/2024 where the document does not show it."""
    decimal_mark: DecimalMark | None = None
    """How to read 1.125. Only a document's other numbers set it."""

    @property
    def is_plain(self) -> bool:
        """Whether it asks just what a question does: for one quote, of any type."""
        return self.type == "text" and not self.many

    def in_document(self, order: DateOrder | None, mark: DecimalMark | None) -> "Field":
        """With the ways of writing that a document shows. The field's own date order comes first."""
        return msgspec.structs.replace(self, date_order=self.date_order or order, decimal_mark=mark)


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
        repeated = re.search(r"(?i)overwrite|twice|duplicate", str(error))
        cause = (
            "this name is repeated. Give each field a name of its own."
            if repeated
            else f"not valid TOML ({first_line(error)}). Put each question in straight quotes, as in: {_EXAMPLE}"
        )
        raise DemurError(f"{path}, line {line[1] if line else len(text.splitlines())}: {cause}") from error
    return _checked(tables, str(path), text)


def _checked(tables: Mapping[str, object], origin: str, text: str) -> list[Field]:
    if not tables:
        raise DemurError(f"{origin}: there is no field. Add one such as: {_EXAMPLE}")
    fields: dict[str, Field] = {}
    for name, table in tables.items():
        try:
            if not isinstance(name, str) or not name.strip() or name.strip().lower() in RESERVED:
                raise _Fault(f"Give it another name. The table uses these itself: {', '.join(RESERVED)}.")
            if name.strip().lower() in fields:
                raise _Fault("This name is repeated. Give each field its own.")
            fields[name.strip().lower()] = _field(name, table)
        except _Fault as fault:
            raise DemurError(f"{origin}{_line(text, str(name), fault.key)}, field {name}: {fault.cause}") from None
    return list(fields.values())


class _Fault(Exception):
    def __init__(self, cause: object, key: str = "") -> None:
        self.cause, self.key = cause, key


def _field(name: str, table: object) -> Field:
    given = (
        {str(key).lower(): value for key, value in table.items()} if isinstance(table, Mapping) else {"question": table}
    )
    for key in given:
        if isinstance(given[key], Mapping):
            raise _Fault(f"Fields stand at the top of the file, not in a group. Write [{key}], not [{name}.{key}].")
        if key not in _KEYS:
            raise _Fault(unknown_name("key", key, _KEYS), key)
    question = given.pop("question", None)
    wordings = question if isinstance(question, list | tuple) else [question]
    if not wordings or not all(isinstance(one, str) and one.strip() for one in wordings):
        raise _Fault("The question is empty, or is no text. Give one in quotes, or a list of them.", "question")
    for key, choices in (("type", get_args(Type)), ("date_order", get_args(DateOrder))):
        if key in given:
            given[key] = chosen = str(given[key]).strip().lower()
            if chosen not in choices:
                raise _Fault(unknown_name(key, chosen, choices), key)
    if "date_order" in given and given.get("type") != "date":
        raise _Fault('date_order is for dates. Add type = "date".', "date_order")
    if not isinstance(given.get("many", False), bool):
        raise _Fault("many must be true or false, without quotes.", "many")
    return msgspec.convert({"name": name, "wordings": [str(one).strip() for one in wordings], **given}, Field)


def _line(text: str, name: str, key: str) -> str:
    """tomllib keeps no positions, so the name and then the key are looked for."""
    if not (found := re.search(rf"""(?m)^[ \t]*\[?[ \t]*["']?{re.escape(name)}["']?[ \t]*[\]=.]""", text)):
        return ""
    own = key and re.compile(rf"""(?i)(?:^|[\s{{,.])["']?({re.escape(key)})["']?[ \t]*=""").search(
        text, found.end() - 1
    )
    return f", line {text.count(chr(10), 0, own.start(1) if own else found.start()) + 1}"
