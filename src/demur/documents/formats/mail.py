"""E-mail: who wrote to whom, when and about what, and then the message."""

from email import message_from_bytes, policy
from email.message import MIMEPart

from demur.documents.blocks import Document
from demur.documents.builder import Builder, Table
from demur.documents.formats.html import add_html
from demur.documents.formats.plain import document_of
from demur.documents.limits import too_deep
from demur.documents.wording import without_terminal_codes
from demur.errors import DemurError, first_line, some_of
from demur.files import decode

_FIELDS = ("From", "To", "Cc", "Date", "Subject")


def read(content: bytes, name: str) -> Document:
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
    return builder.document(str(message["Subject"] or ""), [notice] if attachments else [])


def _add_message(builder: Builder, message: MIMEPart, attachments: list[str], name: str) -> None:
    builder.table(Table([[field, str(message[field])] for field in _FIELDS if message[field]], header_rows=0))
    _add_part(builder, message, attachments, name)


def _add_part(builder: Builder, part: MIMEPart, attachments: list[str], name: str) -> None:
    kind = part.get_content_type()
    if kind == "message/rfc822":
        _add_message(builder, part.get_content(), attachments, name)
    elif kind == "multipart/alternative" and (body := part.get_body(("html", "plain"))):
        _add_part(builder, body, attachments, name)
    elif part.is_multipart():
        for inner in part.iter_parts():
            _add_part(builder, inner, attachments, name)
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        payload = part.get_payload(decode=True)
        text = part.get_content() if part.get_content_charset() else decode(payload, name)  # type: ignore[arg-type]
        if kind == "text/html":
            add_html(builder, text, name)
        else:
            builder.extend(document_of(without_terminal_codes(text).replace("\r\n", "\n")))
    elif not part["Content-ID"] or part.is_attachment():  # The others are a signature's logos.
        attachments.append(part.get_filename() or kind)
