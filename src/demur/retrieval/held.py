"""A document that a program holds in memory."""

import json
from collections.abc import Mapping
from typing import Any

from demur.documents.extraction import is_document, is_plain, not_a_document
from demur.documents.limits import FILE_LIMIT
from demur.errors import DemurError, first_line
from demur.files import too_large


class Document:
    """A text, or a file's bytes, for `demur.Documents`. It is never written to the disk.

    `name` becomes the `source` of its answers. For bytes, its suffix tells the format. A `str` is read as it is, so an
    answer's offsets count in it. `metadata` is any JSON object, and comes back with each answer.
    """

    __slots__ = ("content", "metadata_as_json", "name")

    def __init__(self, content: str | bytes, name: str = "", metadata: Mapping[str, Any] | None = None) -> None:
        if not (isinstance(name, str) and name.strip()):
            raise DemurError('A Document needs a name, as text. Give one such as name="chunk-7" or name="lease.pdf".')
        if not isinstance(content, str | bytes | bytearray | memoryview):
            raise DemurError(f"{name} is a {type(content).__name__}. Give its text, or its bytes, as from read().")
        if len(content) > FILE_LIMIT:
            raise too_large(name, FILE_LIMIT)
        self.name, self.content = name, content if isinstance(content, str) else bytes(content)
        if isinstance(self.content, bytes) and not _is_of_a_known_kind(self.content, name):
            raise DemurError(f"{not_a_document(name)} The name's suffix tells the kind, as in lease.pdf.")
        self.metadata_as_json = _as_json(metadata, name)

    def __repr__(self) -> str:
        return f"<demur.Document {self.name!r}>"

    @property
    def metadata(self) -> dict[str, Any]:
        return json.loads(self.metadata_as_json or "{}")


def _is_of_a_known_kind(content: bytes, name: str) -> bool:
    return is_document(name) and not (is_plain(name) and content.startswith((b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11")))


def _as_json(metadata: object, name: str) -> str:
    try:
        if not isinstance(metadata, Mapping | None):
            raise TypeError(f"it is a {type(metadata).__name__}")
        text = json.dumps(dict(metadata or {}), allow_nan=False)
        _require_text_keys(metadata)
    except (TypeError, ValueError, RecursionError) as error:
        raise DemurError(
            f"The metadata of {name} is no JSON object ({first_line(error)}). "
            "Give a dict of texts, numbers, booleans, None, lists and such dicts."
        ) from error
    return text if metadata else ""


def _require_text_keys(value: object) -> None:
    """JSON would turn the key 7 into "7" without a word."""
    if isinstance(value, Mapping) and not all(isinstance(key, str) for key in value):
        raise TypeError("a key is no text")
    for inner in value.values() if isinstance(value, Mapping) else value if isinstance(value, list | tuple) else ():
        _require_text_keys(inner)
