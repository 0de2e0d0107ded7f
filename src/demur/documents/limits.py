"""How large a document may be. Past a limit, it is refused before the work is done."""

from collections.abc import Callable
from contextvars import ContextVar

from demur.errors import DemurError
from demur.files import MEGABYTE

FILE_LIMIT = 100 * MEGABYTE
UNPACKED_LIMIT = 200 * MEGABYTE
NESTING_LIMIT = 1000
"""Levels of tags, one inside the other."""
PIXEL_LIMIT = 100_000_000
ATTACHMENT_DEPTH = 3
"""Mails inside mails. All their attachments together count towards `UNPACKED_LIMIT`."""

AFTER_EACH_PAGE: ContextVar[Callable[[], None]] = ContextVar("after_each_page", default=lambda: None)
"""A format with pages calls it, so that a long file is not taken for one that hangs."""


def too_deep(name: str) -> DemurError:
    return DemurError(f"{name} is nested too deeply. Close its tags or lists, or save it as text or PDF.")
