"""A graph's weights: into int8 with one scale for each output, and back out as floats."""

from collections import defaultdict

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, helper, numpy_helper

from demur.export.rounding import round_weights
from demur.vectors.word_vectors import Floats

OPSET = 17
RUNTIME_DOMAIN = "com.microsoft"
TRANSPOSED = ":transposed"
_INT8, _SCALES, _ZEROS = ":int8", ":scales", ":zeros"
_NARROWEST = 32
"""Narrower matrices, such as the span head, stay in fp32: they cost nothing and matter most."""
_SMALLEST_TABLE = 100_000


def serialised(graph: GraphProto) -> bytes:
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
    content: bytes = helper.make_model(
        graph, opset_imports=opsets, ir_version=8, producer_name="demur"
    ).SerializeToString()
    return content


class _Quantiser:
    def __init__(self, graph: GraphProto) -> None:
        self.arrays = {weight.name: numpy_helper.to_array(weight) for weight in graph.initializer}
        self._users: dict[str, list[NodeProto]] = defaultdict(list)
        for node in graph.node:
            for name in node.input:
                self._users[name].append(node)
        self.absorbed: set[str] = set()

    def _stored(self, name: str, rows_last: bool) -> tuple[str, str]:
        """Quantises along the last axis, or the one before it, and leaves the layout of the result the same."""
        array = self.arrays[name].swapaxes(-1, -2) if rows_last else self.arrays[name]
        values, scales = round_weights(array.reshape(-1, array.shape[-1]), in_pairs=rows_last)
        self.arrays[name + _INT8] = values.reshape(array.shape).swapaxes(-1, -2) if rows_last else values
        self.arrays[name + _SCALES] = scales.reshape(array.shape[:-1]) if rows_last else scales[:, None]
        return name + _INT8, name + _SCALES

    def _is_weight(self, name: str, user: NodeProto) -> bool:
        """A weight with users of two kinds stays in fp32, so that it is stored once."""
        alike = all(node.op_type == user.op_type for node in self._users[name])
        return alike and name in self.arrays and self.arrays[name].dtype == np.float32 and self.arrays[name].ndim > 1

    def replace(self, node: NodeProto) -> list[NodeProto]:
        if node.op_type == "MatMul" and self._is_weight(node.input[1], node):
            return [self._product(node)] if min(self.arrays[node.input[1]].shape) >= _NARROWEST else [node]
        if node.op_type == "Gather" and self._is_weight(node.input[0], node):
            return self._lookup(node) if self.arrays[node.input[0]].size >= _SMALLEST_TABLE else [node]
        return [self._lstm(node)] if node.op_type == "LSTM" else [node]

    def _product(self, node: NodeProto) -> NodeProto:
        inputs, output = [node.input[0], *self._stored(node.input[1], rows_last=True)], node.output[0]
        match self._users[output]:
            case [NodeProto(op_type="Add") as add] if biases := [name for name in add.input if name in self.arrays]:
                if self.arrays[biases[0]].shape == self.arrays[inputs[2]].shape:
                    inputs, output = [*inputs, "", biases[0]], add.output[0]
                    self.absorbed.add(output)
        return helper.make_node("DynamicQuantizeMatMul", inputs, [output], domain=RUNTIME_DOMAIN)

    def _lookup(self, node: NodeProto) -> list[NodeProto]:
        values, scales = self._stored(node.input[0], rows_last=False)
        rows, floats, factors = (f"{node.output[0]}:{part}" for part in ("rows", "floats", "factors"))
        return [
            helper.make_node("Gather", [values, node.input[1]], [rows]),
            helper.make_node("Cast", [rows], [floats], to=TensorProto.FLOAT),
            helper.make_node("Gather", [scales, node.input[1]], [factors]),
            helper.make_node("Mul", [floats, factors], node.output),
        ]

    def _lstm(self, node: NodeProto) -> NodeProto:
        matrices, quantisation = [], []
        for name in node.input[1:3]:
            self.arrays[name + TRANSPOSED] = self.arrays[name].swapaxes(1, 2)
            values, scales = self._stored(name + TRANSPOSED, rows_last=True)
            self.arrays[name + _ZEROS] = np.zeros(self.arrays[scales].shape, np.int8)
            matrices.append(values)
            quantisation += [scales, name + _ZEROS]
        inputs = [node.input[0], *matrices, node.input[3], "", "", "", "", *quantisation]
        quantised = helper.make_node("DynamicQuantizeLSTM", inputs, node.output, domain=RUNTIME_DOMAIN)
        quantised.attribute.extend(node.attribute)
        return quantised


def in_int8(graph: GraphProto) -> GraphProto:
    quantiser = _Quantiser(graph)
    nodes = [
        new for node in graph.node if quantiser.absorbed.isdisjoint(node.output) for new in quantiser.replace(node)
    ]
    used = {name for node in nodes for name in node.input}
    weights = [numpy_helper.from_array(array, name) for name, array in quantiser.arrays.items() if name in used]
    return helper.make_graph(nodes, graph.name, list(graph.input), list(graph.output), weights)


def stored_weights(model: ModelProto) -> dict[str, Floats]:
    arrays = {weight.name: numpy_helper.to_array(weight) for weight in model.graph.initializer}
    weights = {}
    for key, array in arrays.items():
        name = key.removesuffix(_INT8)
        if name != key:
            scales = arrays[name + _SCALES]
            array = array * (scales if scales.ndim == array.ndim else scales[..., None, :])
        if not name.endswith((_SCALES, _ZEROS)):
            weights[name.removesuffix(TRANSPOSED)] = (
                array.swapaxes(-1, -2) if name.endswith(TRANSPOSED) else array
            ).copy()
    return weights
