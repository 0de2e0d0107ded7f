"""An exported network in ONNX Runtime."""

import ctypes
import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import get_ident
from weakref import WeakSet

from onnxruntime import InferenceSession, SessionOptions

from demur.cores import in_pool, usable_cores
from demur.data.vectors import Floats
from demur.errors import DemurError, first_line
from demur.inference.tokens import Arrays

_SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]
"""That kernel is not vectorised: it took a fifth of the time of reading with small."""
_WORTH_A_COPY = range(10_000_000, 200_000_000)
"""In bytes. A smaller network gains nothing from threads, and a second copy of a larger one takes too much memory."""
_MOST_THREADS = 4
_THREADED = WeakSet[InferenceSession]()


class OnnxSession:
    """Runs one window at a time on one thread: that needs no padding, and int8 results depend on no batch.

    A window that comes alone would leave the other cores idle, so a second copy of the network spreads it over them.
    That copy is loaded for the second such window, which spares a program that asks once.
    """

    def __init__(self, network: Path | bytes) -> None:
        self._session = _opened(network, threads=1)
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.outputs: list[str] = [entry.name for entry in self._session.get_outputs()]
        self._file = (network.absolute(), _version(network)) if isinstance(network, Path) else None
        self._spread: InferenceSession | None = None
        self._lone_windows, self._running = count(1), set[int]()

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        alone = not self._running and not in_pool()
        self._running.add(get_ident())
        try:
            session = self._for_lone_window() if alone else self._session
            [batch] = session.run([output], {name: arrays[name] for name in self._inputs})
        finally:
            self._running.discard(get_ident())
        result: Floats = batch[0]
        return result

    def _for_lone_window(self) -> InferenceSession:
        if next(self._lone_windows) == 2 and self._file and (cores := usable_cores()) > 1:
            path, (size, changed) = self._file
            with suppress(OSError):  # A reader keeps working after its folder has gone.
                if size in _WORTH_A_COPY and _version(path) == (size, changed):
                    self._spread = _opened(path, min(cores, _MOST_THREADS))
                    _THREADED.add(self._spread)
        return self._spread if self._spread and self._spread in _THREADED else self._session


def _abandon_threaded() -> None:
    """Threads do not survive a fork. Freeing their session would wait for them for ever, so it is never freed."""
    for session in _THREADED:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))
    _THREADED.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_threaded)


def _version(path: Path) -> tuple[int, int]:
    return (status := path.stat()).st_size, status.st_mtime_ns


def _opened(network: Path | bytes, threads: int) -> InferenceSession:
    options = SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = 4
    options.enable_mem_pattern = False  # It would keep a plan for every length.
    try:
        source = network if isinstance(network, bytes) else str(network)
        return InferenceSession(
            source, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_WHEN_FUSED
        )
    except Exception as error:  # ONNX Runtime's errors share no other base.
        place = "The network" if isinstance(network, bytes) else network
        raise DemurError(f"{place} cannot be run ({first_line(error)}). Upgrade onnxruntime.") from error
