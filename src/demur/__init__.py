"""Extractive question answering that would rather give no answer than a false one."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from demur.errors import DemurError, DemurWarning

if TYPE_CHECKING:
    from demur.answering.answer import Answer
    from demur.integrations.pipeline import pipeline
    from demur.loading import load
    from demur.readers.reader import Reader
    from demur.retrieval.documents import Documents
    from demur.retrieval.held import Document

# ONNX Runtime would otherwise report its use to its maker, from a thread that also hangs forked processes.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__version__ = "0.2.0"
__all__ = ["Answer", "DemurError", "DemurWarning", "Document", "Documents", "Reader", "load", "pipeline"]

# Imported on first use, so that `demur --help` loads no runtime.
_HOMES = {
    "Answer": "answering.answer",
    "Document": "retrieval.held",
    "Documents": "retrieval.documents",
    "Reader": "readers.reader",
    "load": "loading",
    "pipeline": "integrations.pipeline",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'demur' has no attribute {name!r}")
    return getattr(import_module(f"demur.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
