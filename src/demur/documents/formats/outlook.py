"""Outlook's .msg files."""

import io

from oxmsg import Message

from demur.documents.blocks import ParsedDocument
from demur.documents.builder import Builder
from demur.documents.formats.html import add_html
from demur.documents.formats.mail import add_fields, add_plain
from demur.errors import DemurError, first_line, some_of


def read(content: bytes, name: str) -> ParsedDocument:
    try:
        message = Message.load(io.BytesIO(content))
    except (ValueError, OSError, LookupError) as error:
        raise DemurError(f"{name} is damaged, or is no mail of Outlook's ({first_line(error)}).") from error
    builder, sent = Builder(), message.sent_date
    recipients = ", ".join(f"{one.name} <{one.email_address}>" for one in message.recipients)
    date = f"{sent:%d %B %Y %H:%M %Z}" if sent else None
    add_fields(builder, {"From": message.sender, "To": recipients, "Date": date, "Subject": message.subject})
    fields = len(builder.outline.blocks)
    add_html(builder, message.html_body or "", name)
    if len(builder.outline.blocks) == fields:
        add_plain(builder, message.body or "")
    files = [(one.file_name or "attachment", one.attached_by_value and one.file_bytes) for one in message.attachments]
    unread = [own for own, attached in files if not attached]
    notices = [f"{name} has attached mails or links, which are not read: {some_of(unread)}."] * bool(unread)
    if not (message.body or message.html_body):
        notices.append(f"{name} has no body in text or HTML. If Outlook shows one, save the mail as .eml.")
    return builder.document(message.subject, notices, [(own, attached) for own, attached in files if attached])
