"""E-mail: who wrote to whom, when and about what, and then the message."""

from contextlib import suppress
from email import message_from_bytes, policy
from email.message import MIMEPart

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.documents.formats.plain import document_of
from demur.documents.headers import Table
from demur.documents.limits import too_deep
from demur.documents.wording import without_terminal_codes
from demur.errors import DemurError, collecting_warnings, first_line, some_of
from demur.files import decode

_FIELDS = ("From", "To", "Cc", "Date", "Subject")


def read(content: bytes, name: str) -> ParsedDocument:
    if content.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):  # An editor has saved it.
        content = decode(content, name).encode()
    builder, attachments = Builder(), list[str]()
    try:
        message = message_from_bytes(content.lstrip(), policy=policy.default)
        _add_message(builder, message, attachments, name)
    except RecursionError as error:
        raise too_deep(name) from error
    except (LookupError, AttributeError) as error:
        raise DemurError(f"{name} is a damaged e-mail ({first_line(error)}). Save it again as .eml.") from error
    notice = f"{name} has attachments, which are not read: {some_of(attachments)}. Save them as files to ask them."
    return builder.document(_field(message, "Subject"), [notice] if attachments else [])


def _add_message(builder: Builder, message: MIMEPart, attachments: list[str], name: str) -> None:
    builder.table(Table([[field, text] for field in _FIELDS if (text := _field(message, field))], header_rows=0))
    _add_part(builder, message, attachments, name)


def _field(message: MIMEPart, name: str) -> str:
    """As plain text, since the parsers of addresses and dates fail on what mail programs really write."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name.lower()), "")
    return str(policy.default.header_factory("Subject", " ".join(str(raw).split())))


def _text_of(part: MIMEPart, name: str) -> str:
    """ASCII and Latin-1 are what mail programs claim when they do not know."""
    payload, charset = bytes(part.get_payload(decode=True)), part.get_content_charset("us-ascii")
    with suppress(LookupError):
        if charset not in ("us-ascii", "iso-8859-1"):
            return payload.decode(charset.replace("windows-", "cp"), "replace")
    with collecting_warnings():
        return decode(payload, name) if payload else ""


def _add_part(builder: Builder, part: MIMEPart, attachments: list[str], name: str) -> None:
    kind = part.get_content_type()
    if kind == "message/rfc822":
        _add_message(builder, part.get_content(), attachments, name)
    elif kind == "multipart/alternative" and (body := part.get_body(("html", "plain"))):
        before = len(builder.outline.blocks)
        _add_part(builder, body, attachments, name)
        if len(builder.outline.blocks) == before and (plain := part.get_body(("plain",))):
            _add_part(builder, plain, attachments, name)
    elif part.is_multipart():
        for inner in part.iter_parts():
            _add_part(builder, inner, attachments, name)
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        text = _text_of(part, name)
        if kind == "text/html":
            add_html(builder, text, name)
        else:
            builder.extend(document_of(without_terminal_codes(text).replace("\r\n", "\n")))
    elif not part["Content-ID"] or part.is_attachment():  # The others are a signature's logos.
        attachments.append(part.get_filename() or kind)
