"""Results to standard output; news, warnings and errors to standard error. Users' text stays text."""

import json
import logging
import re
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

from demur.errors import DemurWarning

Item = TypeVar("Item")

_SECONDS_BETWEEN_LINES = 30
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Shows control characters, which a terminal would obey."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(re.sub(r"\s+", " ", text))


def indented(text: str) -> str:
    """It keeps its lines, and no line of it can pass for one of demur's own."""
    return "\n".join(f"  {line}".rstrip() for line in visible(text).split("\n"))


def place_of(found: Any) -> list[str]:
    """Of anything with a source, a page and a section."""
    parts = [found.source, found.page and f"page {found.page}", found.section and f'under "{found.section}"']
    return [one_line(part) for part in parts if part]


def say(message: str) -> None:
    print(visible(message), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(visible(text))


def show_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Never wrapped or cut, so that it reads the same in a pipe."""
    lines = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *others in lines:
        print("  ".join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])]).rstrip())


def with_progress(items: Iterable[Item], total: int) -> Iterator[Item]:
    if not sys.stderr.isatty():
        return _logged(items, total)
    from rich.console import Console
    from rich.progress import track

    return iter(track(items, "", total, console=Console(stderr=True), transient=True))


def _logged(items: Iterable[Item], total: int) -> Iterator[Item]:
    """In a log, a bar would be noise."""
    due = time.monotonic() + _SECONDS_BETWEEN_LINES
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > due:
            say(f"{done:,} of {total:,} done.")
            due = time.monotonic() + _SECONDS_BETWEEN_LINES


class _News(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def route_messages() -> None:
    """Each of demur's warnings is shown once, as a plain line."""
    logger, usual, shown = logging.getLogger("demur"), warnings.showwarning, set()
    logger.handlers, logger.propagate = [_News()], False
    logger.setLevel(logging.INFO)

    def show_warning(message: Warning | str, category: type[Warning], *details: Any) -> None:
        if not issubclass(category, DemurWarning):
            usual(message, category, *details)
        elif str(message) not in shown:
            shown.add(str(message))
            say(f"Warning: {message}")

    warnings.simplefilter("always", DemurWarning)
    warnings.showwarning = show_warning  # type: ignore[assignment]
