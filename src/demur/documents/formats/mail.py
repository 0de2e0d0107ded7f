"""E-mail: who wrote to whom, when and about what, and then the message."""

import mimetypes
import re
from collections.abc import Mapping
from email import message_from_bytes, policy
from email.message import MIMEPart
from email.utils import collapse_rfc2231_value

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.documents.formats.plain import document_of
from demur.documents.headers import Table
from demur.documents.limits import too_deep
from demur.documents.wording import without_terminal_codes
from demur.errors import DemurError, collecting_warnings, first_line
from demur.files import decode

_FIELDS = ("From", "To", "Cc", "Date", "Subject")

Attachments = list[tuple[str, bytes]]


def read(content: bytes, name: str) -> ParsedDocument:
    if content.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):  # An editor has saved it.
        content = decode(content, name).encode()
    builder, attachments = Builder(), Attachments()
    try:
        message = message_from_bytes(content.lstrip(), policy=policy.default)
        _add_message(builder, message, attachments, name)
    except RecursionError as error:
        raise too_deep(name) from error
    except (LookupError, AttributeError) as error:
        raise DemurError(f"{name} is a damaged e-mail ({first_line(error)}). Save it again as .eml.") from error
    return builder.document(_field(message, "Subject"), attachments=attachments)


def add_fields(builder: Builder, fields: Mapping[str, str | None]) -> None:
    builder.table(Table([[field, text] for field, text in fields.items() if text], header_rows=0))


def add_plain(builder: Builder, text: str) -> None:
    builder.extend(document_of(without_terminal_codes(text).replace("\r\n", "\n")))


def _add_message(builder: Builder, message: MIMEPart, attachments: Attachments, name: str) -> None:
    add_fields(builder, {field: _field(message, field) for field in _FIELDS})
    _add_part(builder, message, attachments, name)


def _field(message: MIMEPart, name: str) -> str:
    """As plain text, since the parsers of addresses and dates fail on what mail programs really write."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return str(policy.default.header_factory("Subject", " ".join(str(raw).split())))


def _text_of(part: MIMEPart, name: str) -> str:
    with collecting_warnings():
        text = decode(payload, name, part.get_content_charset()) if (payload := _payload(part)) else ""
    flowed, deletes = (collapse_rfc2231_value(part.get_param(key, "")).lower() for key in ("format", "delsp"))
    if flowed != "flowed":
        return text
    # A line that ends in a space goes on in the next, behind the same marks of quoting (RFC 3676).
    return re.sub(r"(?<!^--) \r?\n(?:>+ ?| )?(?=\S)", "" if deletes == "yes" else " ", text, flags=re.MULTILINE)


def _payload(part: MIMEPart) -> bytes:
    return bytes(part.get_payload(decode=True) or b"")


def _add_part(builder: Builder, part: MIMEPart, attachments: Attachments, name: str) -> None:
    kind, file = part.get_content_type(), part.get_filename()
    if kind == "message/rfc822" and part.is_attachment():
        attachments.append((f"{(file or 'message').removesuffix('.eml')}.eml", part.get_content().as_bytes()))
    elif kind == "message/rfc822":
        _add_message(builder, part.get_content(), attachments, name)
    elif kind == "multipart/alternative":
        before = len(builder.outline.blocks)
        for version in reversed(list(part.iter_parts())):  # The richest comes last.
            if len(builder.outline.blocks) == before and version.get_content_type() != "text/calendar":
                _add_part(builder, version, attachments, name)
    elif part.is_multipart():
        for inner in part.iter_parts():
            _add_part(builder, inner, attachments, name)
    elif kind == "text/html" and not part.is_attachment():
        add_html(builder, _text_of(part, name), name)
    elif kind == "text/plain" and not part.is_attachment():
        add_plain(builder, _text_of(part, name))
    elif part.is_attachment() or not (part["Content-ID"] and kind.startswith("image/")):  # Such as a signature's logo.
        content = (
            _text_of(part, name).encode("utf-8-sig", "replace")
            if part.get_content_charset() and kind.startswith("text/")
            else _payload(part)
        )
        attachments.append((file or f"attachment{mimetypes.guess_extension(kind) or '.bin'}", content))
