"""Extraction in a process of its own, so that a file which hangs or crashes a library costs only itself."""

import pickle
import subprocess
import sys
import threading
from contextlib import suppress

from demur.documents.blocks import Document
from demur.documents.extraction import extract, is_plain
from demur.errors import DemurError, collecting_warnings, warn
from demur.files import MEGABYTE

SECONDS_FOR_A_FILE, SECONDS_FOR_A_MEGABYTE = 60.0, 60.0


class GuardedExtractor:
    """For one thread. The process starts with the first file that needs it, and ends with this object."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def __del__(self) -> None:
        self._end()

    def extract(self, content: bytes, name: str) -> Document:
        if is_plain(name):
            return extract(content, name)
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        assert process.stdin and process.stdout
        allowed = SECONDS_FOR_A_FILE + SECONDS_FOR_A_MEGABYTE * len(content) / MEGABYTE
        (alarm := threading.Timer(allowed, process.kill)).start()
        try:
            pickle.dump((content, name), process.stdin)
            process.stdin.flush()
            result, warnings = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end()
            raise DemurError(
                f"{name} crashed its reader, or took over {allowed:.0f} seconds. Save it again, or as text."
            ) from error
        finally:
            alarm.cancel()
        for message in warnings:
            warn(message)
        if isinstance(result, str):
            raise DemurError(result)
        return result

    def _end(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with suppress(OSError, ValueError):
                process.communicate()


def _serve() -> None:
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while requests.peek(1):  # type: ignore[union-attr]
        result: Document | str
        with collecting_warnings() as warnings:
            try:
                result = extract(*pickle.load(requests))
            except DemurError as error:
                result = str(error)
        pickle.dump((result, warnings), replies)
        replies.flush()


if __name__ == "__main__":
    _serve()
