"""A reader whose network reads each window only once, in this run or any later one."""

import hashlib
import sqlite3
import threading
from pathlib import Path

import numpy as np

import demur
from benchmarks.common import RUNS
from demur.inference.runtime import Session
from demur.inference.tokens import Arrays
from demur.readers.folder import NETWORK
from demur.readers.parts import Parts
from demur.vectors.word_vectors import Floats


class Remembering:
    """Its key is the window itself, so a change to documents or retrieval costs only the windows that are new."""

    def __init__(self, session: Session, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._session, self.outputs, self._lock = session, session.outputs, threading.Lock()
        self._database = sqlite3.connect(path, 60, isolation_level=None, check_same_thread=False)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS logits (key BLOB PRIMARY KEY, content BLOB)"
        )

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        key = hashlib.sha256(b"".join(array.tobytes() for array in arrays.values())).digest()[:16]
        with self._lock:
            row = self._database.execute("SELECT content FROM logits WHERE key = ?", [key]).fetchone()
        if row:
            return np.frombuffer(row[0], np.float32).reshape(2, -1)
        logits = self._session.run(arrays)
        with self._lock:
            self._database.execute("REPLACE INTO logits VALUES (?, ?)", [key, logits.tobytes()])
        return logits


def remembering(model: str) -> Parts:
    parts = demur.load(model).parts
    [scanner] = parts.finder.scanners()
    scanner.session = Remembering(scanner.session, RUNS / "read" / f"{parts.manifest.files[NETWORK][:16]}.sqlite")
    return parts
