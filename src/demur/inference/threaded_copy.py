"""A second copy of a network, which spreads a window that comes alone over the cores."""

import ctypes
import os
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path
from weakref import WeakSet

from onnxruntime import InferenceSession

from demur.cores import usable_cores

_WORTH_A_COPY = range(10_000_000, 200_000_000)
"""In bytes. A smaller network gains nothing from threads, and a second copy of a larger one takes too much memory."""
_MOST_THREADS = 4
_ALIVE = WeakSet[InferenceSession]()


class ThreadedCopy:
    """It is loaded when it is wanted for the second time, which spares a program that asks once."""

    def __init__(self, network: Path, open_with_threads: Callable[[Path, int], InferenceSession]) -> None:
        self._path, self._version, self._open = network.absolute(), _version(network), open_with_threads
        self._session: InferenceSession | None = None
        self._requests = count(1)

    def session(self) -> InferenceSession | None:
        """None where there is no copy: not yet, not worth it, or lost in a fork."""
        if next(self._requests) == 2 and (cores := usable_cores()) > 1:
            with suppress(OSError):  # A reader keeps working after its folder has gone.
                if self._version[0] in _WORTH_A_COPY and _version(self._path) == self._version:
                    self._session = self._open(self._path, min(cores, _MOST_THREADS))
                    _ALIVE.add(self._session)
        return self._session if self._session and self._session in _ALIVE else None


def _version(path: Path) -> tuple[int, int]:
    return (status := path.stat()).st_size, status.st_mtime_ns


def _abandon_all() -> None:
    """Threads do not survive a fork. Freeing their session would wait for them for ever, so it is never freed."""
    for session in _ALIVE:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    _ALIVE.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_all)
