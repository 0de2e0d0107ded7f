"""What runs an exported network. A new runtime is a `Session` in a file of its own, and a line in `RUNTIMES`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Protocol

from demur.inference.tokens import Arrays
from demur.vectors.word_vectors import Floats

RUNTIMES = {"onnxruntime": "demur.inference.onnx_runtime:OnnxSession"}
"""Each is imported when it is first used."""


class Session(Protocol):
    """Made from an ONNX file, or from its bytes. Several threads use it at once."""

    outputs: list[str]

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        """One output for one window, without the batch axis."""


def open_session(network: Path | bytes, runtime: str = "onnxruntime") -> Session:
    return resolve_name(RUNTIMES[runtime])(network)
