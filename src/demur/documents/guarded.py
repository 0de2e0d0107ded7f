"""Parsing in a process of its own, so that a file which hangs or crashes a library costs only itself."""

import atexit
import faulthandler
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from demur.documents import extraction
from demur.documents.blocks import ParsedDocument
from demur.documents.limits import AFTER_EACH_PAGE
from demur.errors import DemurError, collecting_warnings, tell, warn
from demur.files import MEGABYTE

SECONDS_FOR_A_FILE, SECONDS_FOR_A_MEGABYTE = 60.0, 60.0
"""Each finished page starts the clock anew."""
_SECONDS_IDLE = 10.0
_LEAST_PATIENCE = 5.0

Result = TypeVar("Result")


def extract(content: bytes, name: str) -> ParsedDocument:
    """Plain text is read here, since no library parses it."""
    if extraction.is_plain(name):
        return extraction.extract(content, name)
    return msgspec.msgpack.decode(guarded(_packed_document, content, name), type=ParsedDocument)


def _packed_document(content: bytes, name: str) -> bytes:
    """Pickling its blocks one by one would take several times their memory."""
    return msgspec.msgpack.encode(extraction.extract(content, name))


def guarded(parse: Callable[..., Result], content: bytes, name: str, *arguments: object) -> Result:
    """`parse(content, name, *arguments)`. Any thread may call this, and gets a process that no other is using."""
    parser = _idle_parser() or _Parser()
    allowed = SECONDS_FOR_A_FILE + SECONDS_FOR_A_MEGABYTE * len(content) / MEGABYTE
    try:
        result, warnings = parser.run((parse, content, name, *arguments), allowed)
    except BaseException as error:  # After Ctrl-C too, or the next file would get this one's text.
        parser.end()
        if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
            raise
        raise DemurError(
            f"{name} crashed its reader, or took over {allowed:.0f} seconds. Save it again, or as text."
        ) from error
    parser.rest()
    for message in warnings:
        warn(message)
    if isinstance(result, DemurError):
        raise result
    return result


class _Parser:
    """A process, and a thread that ends it when it is late or has long been idle."""

    def __init__(self) -> None:
        self.owner, self._deadline, self._changed = os.getpid(), time.monotonic() + _SECONDS_IDLE, threading.Condition()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        threading.Thread(target=self._watch, daemon=True).start()

    def run(self, request: tuple[Any, ...], allowed: float) -> tuple[Any, list[str]]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        self.allow(allowed)
        pickle.dump((allowed, *request), requests)
        requests.flush()
        while isinstance(reply := pickle.load(replies), str):
            tell(reply) if reply else self.allow(allowed)
        return reply

    def allow(self, seconds: float) -> bool:
        """False if it is too late for that."""
        with self._changed:
            if in_time := self._deadline > 0 and self._process.poll() is None:
                self._deadline = time.monotonic() + seconds
                self._changed.notify()
            return in_time

    def rest(self) -> None:
        self.allow(_SECONDS_IDLE)
        _IDLE.append(self)

    def end(self) -> None:
        self.allow(0)
        self._process.kill()
        with suppress(OSError, ValueError):
            self._process.communicate()

    def _watch(self) -> None:
        with self._changed:
            while (left := self._deadline - time.monotonic()) > 0:
                self._changed.wait(left)
            self._deadline = 0
        self._process.kill()
        self._process.wait()


_IDLE: list[_Parser] = []


def _idle_parser() -> _Parser | None:
    with suppress(IndexError):
        while True:
            if (parser := _IDLE.pop()).owner == os.getpid():  # After a fork, the others are the parent's.
                if parser.allow(_SECONDS_IDLE):
                    return parser
                parser.end()
    return None


@atexit.register
def _end_all() -> None:
    while parser := _idle_parser():
        parser.end()


def _serve() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A library may print.

    def reply(message: object) -> None:
        # If the parent is killed, nobody else would end a parser that hangs.
        faulthandler.dump_traceback_later(allowed + _LEAST_PATIENCE, exit=True)
        pickle.dump(message, replies)
        replies.flush()

    class News(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            reply(record.getMessage())

    logging.getLogger("demur").addHandler(News())
    logging.getLogger("demur").setLevel(logging.INFO)
    AFTER_EACH_PAGE.set(lambda: reply(""))
    while requests.peek(1):  # type: ignore[union-attr]
        allowed, parse, *arguments = pickle.load(requests)
        reply("")
        with collecting_warnings() as warnings:
            try:
                result = parse(*arguments)
            except DemurError as error:
                result = DemurError(str(error))
        reply((result, warnings))
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    _serve()
