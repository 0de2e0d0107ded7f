"""A BERT-style encoder's graph, written straight in ONNX Runtime's fused operators."""

from typing import Any

import numpy as np
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

from demur.export.weights import RUNTIME_DOMAIN, TRANSPOSED
from demur.networks.settings import EncoderSettings
from demur.vectors.word_vectors import Floats


class _Graph:
    def __init__(self, weights: dict[str, Floats]) -> None:
        self.weights = dict(weights)
        self.nodes: list[NodeProto] = []

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def numbers(self, *values: int) -> str:
        return self.add("Constant", value=numpy_helper.from_array(np.array(values, np.int64)))

    def product(self, x: str, layer: str) -> str:
        name = f"{layer}.weight"
        self.weights[name + TRANSPOSED] = self.weights.pop(name).T
        return self.add("MatMul", x, name + TRANSPOSED)

    def linear(self, x: str, layer: str) -> str:
        return self.add("Add", self.product(x, layer), f"{layer}.bias")


def _embedding(graph: _Graph, settings: EncoderSettings) -> str:
    if settings.code_width:
        codes = graph.add("Cast", graph.add("Gather", "words.codes", "ids"), to=TensorProto.INT32)
        rows = graph.add("Reshape", graph.add("Gather", "words.book", codes), graph.numbers(0, 0, -1))
        words = graph.add("Add", graph.add("Mul", rows, graph.add("Gather", "words.norms", "ids")), "words.centre")
    else:
        words = graph.add("Gather", "words.weight", "ids")
    ones = graph.add("ConstantOfShape", graph.add("Shape", "ids"), value=numpy_helper.from_array(np.ones(1, np.int64)))
    axis = graph.add("Squeeze", graph.numbers(1))
    places = graph.add("Gather", "places.weight", graph.add("CumSum", ones, axis, exclusive=1))
    types = graph.add("Gather", "types.weight", graph.add("Min", "types", graph.numbers(settings.types - 1)))
    total = graph.add("Add", graph.add("Add", words, places), types)
    normed = graph.add("LayerNormalization", total, "norm.weight", "norm.bias", epsilon=settings.epsilon)
    return graph.linear(normed, "widening") if settings.embedding else normed


def fused_graph(settings: EncoderSettings, weights: dict[str, Floats]) -> GraphProto:
    """It reads one window without padding, so it needs no mask."""
    graph = _Graph(weights)

    def residual(x: str, branch: str, half: str) -> str:
        total = graph.add("Add", graph.linear(branch, f"{half}_out"), x)
        return graph.add(
            "LayerNormalization", total, f"{half}_norm.weight", f"{half}_norm.bias", epsilon=settings.epsilon
        )

    x = _embedding(graph, settings)
    for index, heads in enumerate(settings.heads):
        attention, feed_forward = f"layers.{index}.attention", f"layers.{index}.feed_forward"
        parts = [f"{attention}.{part}" for part in ("queries", "keys", "values")]
        graph.nodes.append(helper.make_node("Split", [graph.linear(x, f"{attention}_in")], parts, axis=2))
        x = residual(x, graph.add("MultiHeadAttention", *parts, num_heads=heads, domain=RUNTIME_DOMAIN), attention)
        x = residual(x, graph.add("Gelu", graph.linear(x, f"{feed_forward}_in"), domain=RUNTIME_DOMAIN), feed_forward)
    both = graph.add("Transpose", graph.linear(x, "head"), perm=[0, 2, 1])
    graph.nodes.append(
        helper.make_node("Gather", [both, graph.add("Reshape", "positions", graph.numbers(-1))], ["logits"], axis=2)
    )

    lengths = {"ids": "length", "types": "length", "positions": "positions"}
    return helper.make_graph(
        graph.nodes,
        "encoder",
        [helper.make_tensor_value_info(name, TensorProto.INT64, [1, length]) for name, length in lengths.items()],
        [helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, 2, "positions"])],
        [numpy_helper.from_array(array, name) for name, array in graph.weights.items()],
    )
