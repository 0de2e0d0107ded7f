"""A mail's attachments, as documents of their own. One is named as if the mail were its folder: `a.eml/offer.pdf`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from demur.documents.blocks import ParsedDocument
from demur.documents.extraction import is_document
from demur.documents.limits import ATTACHMENT_DEPTH, UNPACKED_LIMIT
from demur.errors import DemurError, some_of
from demur.files import free_name, too_large

Parse = Callable[[bytes, str], ParsedDocument]
Part = tuple[str, ParsedDocument, bytes]
"""What follows the file's own name, the document, and its bytes."""


def with_attachments(content: bytes, name: str, parse: Parse) -> list[Part]:
    """The file itself comes first. An attachment that cannot be read is named in a notice."""
    room = UNPACKED_LIMIT

    def parts(content: bytes, inside: str) -> Iterator[Part]:
        nonlocal room
        document, found, faults, foreign = parse(content, name + inside), list[Part](), list[str](), list[str]()
        for own, attached in _named_apart(document):
            try:
                if not is_document(own):
                    foreign.append(own)
                elif inside.count("/") >= ATTACHMENT_DEPTH:
                    raise DemurError(
                        f"{name}{inside}/{own} is attached over {ATTACHMENT_DEPTH} deep. Save it as a file."
                    )
                elif (room := room - len(attached)) < 0:
                    raise too_large(f"{name}, with its attachments up to {own},", UNPACKED_LIMIT)
                else:
                    found += list(parts(attached, f"{inside}/{own}"))
            except DemurError as error:
                faults.append(str(error))
        faults += [f"{name}{inside} has attachments of kinds that demur does not read: {some_of(foreign)}."] * bool(
            foreign
        )
        yield inside, replace(document, attachments=[], notices=document.notices + faults), content
        yield from found

    return list(parts(content, ""))


def file_behind(source: Path) -> Path | None:
    """The file of that name, or the mail that has such an attachment."""
    return next((path for path in (source, *source.parents)[: ATTACHMENT_DEPTH + 1] if os.path.isfile(path)), None)  # noqa: PTH113


def _named_apart(document: ParsedDocument) -> Iterator[tuple[str, bytes]]:
    taken = set[str]()
    for given, content in document.attachments:
        path = PurePosixPath(" ".join(given.replace("\\", "/").rpartition("/")[2].split()).strip(".") or "attachment")
        taken.add(own := free_name(path, taken))
        yield own, content
