"""What runs an exported network."""

from pathlib import Path
from typing import Protocol

from demur.inference.tokens import Arrays
from demur.vectors.word_vectors import Floats


class Session(Protocol):
    """Made from an ONNX file, or from its bytes. Several threads use it at once."""

    outputs: list[str]

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        """One output for one window, without the batch axis."""


def open_session(network: Path | bytes) -> Session:
    from demur.inference.onnx_runtime import OnnxSession  # A command that reads nothing does not wait for it.

    return OnnxSession(network)
