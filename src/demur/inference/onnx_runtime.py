"""An exported network in ONNX Runtime."""

from pathlib import Path
from threading import get_ident

from onnxruntime import InferenceSession, SessionOptions

from demur.cores import in_pool
from demur.errors import DemurError, first_line
from demur.inference.threaded_copy import ThreadedCopy
from demur.inference.tokens import Arrays
from demur.vectors.word_vectors import Floats

_SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]
"""That kernel is not vectorised: it took a fifth of the time of reading with small."""


class OnnxSession:
    """Runs one window at a time on one thread: that needs no padding, and int8 results depend on no batch.

    A window that comes alone would leave the other cores idle, so it goes to a copy with more threads.
    """

    def __init__(self, network: Path | bytes) -> None:
        self._session = _opened(network, threads=1)
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.outputs: list[str] = [entry.name for entry in self._session.get_outputs()]
        self._threaded = ThreadedCopy(network, _opened) if isinstance(network, Path) else None
        self._running = set[int]()

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        alone = not self._running and not in_pool()
        self._running.add(get_ident())
        try:
            session = (self._threaded.session() if alone and self._threaded else None) or self._session
            [batch] = session.run([output], {name: arrays[name] for name in self._inputs})
        finally:
            self._running.discard(get_ident())
        result: Floats = batch[0]
        return result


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
