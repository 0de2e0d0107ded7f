"""Writes a checkpoint in the forms that optimum and OpenVINO run fastest. It runs in their environment."""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nncf
import openvino
from onnx import TensorProto
from onnxruntime.quantization import quantize_dynamic
from optimum.intel import OVModelForQuestionAnswering
from optimum.onnxruntime import ORTModelForQuestionAnswering, ORTOptimizer
from optimum.onnxruntime.configuration import AutoOptimizationConfig
from transformers import AutoTokenizer

_PAIRS_FOR_RANGES = 64


def for_optimum(model: str, out: Path) -> None:
    """Fused, and then quantised dynamically. Without VNNI, the narrower range keeps the sums from saturating."""
    has_vnni = "avx512_vnni" in Path("/proc/cpuinfo").read_text()
    with TemporaryDirectory() as fused:
        exported = ORTModelForQuestionAnswering.from_pretrained(model, export=True)
        ORTOptimizer.from_pretrained(exported).optimize(AutoOptimizationConfig.O2(), fused)
        exported.config.save_pretrained(out)
        # optimum's own wrapper cannot pass on the type of a fused node's output.
        quantize_dynamic(
            Path(fused, "model_optimized.onnx"),
            out / "model.onnx",
            per_channel=True,
            reduce_range=not has_vnni,
            extra_options={"DefaultTensorType": TensorProto.FLOAT},
        )


def for_openvino(model: str, plain: Path, int8: Path, samples: list[dict[str, object]]) -> None:
    """As exported, which runs in bf16 where the processor has it, and quantised by NNCF."""
    exported = OVModelForQuestionAnswering.from_pretrained(model, export=True, compile=False)
    exported.save_pretrained(plain)
    quantised = nncf.quantize(
        exported.model, nncf.Dataset(samples), model_type=nncf.ModelType.TRANSFORMER, subset_size=len(samples)
    )
    exported.config.save_pretrained(int8)
    openvino.save_model(quantised, int8 / "openvino_model.xml")


def main(model: str, file: str, folder: str) -> None:
    tokenizer, pairs = AutoTokenizer.from_pretrained(model), json.loads(Path(file).read_bytes())
    homes = [Path(folder, name) for name in ("optimum", "openvino", "openvino-int8")]
    samples = [
        dict(tokenizer(question, context, truncation=True, return_tensors="np"))
        for question, context in pairs[:: max(1, len(pairs) // _PAIRS_FOR_RANGES)]
    ]
    for_optimum(model, homes[0])
    for_openvino(model, *homes[1:], samples)
    for home in homes:
        tokenizer.save_pretrained(home)


if __name__ == "__main__":
    main(*sys.argv[1:])
