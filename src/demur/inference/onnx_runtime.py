"""An exported network in ONNX Runtime."""

from pathlib import Path

import onnxruntime

from demur.data.vectors import Floats
from demur.errors import DemurError, first_line
from demur.inference.tokens import Arrays

_SLOWER_WHEN_FUSED = ["SkipLayerNormFusion"]
"""That kernel is not vectorised: it took a fifth of the time of reading with small."""


class OnnxSession:
    """Runs one window at a time on one thread: that needs no padding, and int8 results depend on no batch."""

    def __init__(self, network: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False  # It would keep a plan for every length.
        try:
            source = network if isinstance(network, bytes) else str(network)
            self._session = onnxruntime.InferenceSession(
                source, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_WHEN_FUSED
            )
        except Exception as error:  # ONNX Runtime's errors share no other base.
            place = "The network" if isinstance(network, bytes) else network
            raise DemurError(f"{place} cannot be run ({first_line(error)}). Upgrade onnxruntime.") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self.outputs: list[str] = [entry.name for entry in self._session.get_outputs()]

    def run(self, arrays: Arrays, output: str = "logits") -> Floats:
        [batch] = self._session.run([output], {name: arrays[name] for name in self._inputs})
        result: Floats = batch[0]
        return result
