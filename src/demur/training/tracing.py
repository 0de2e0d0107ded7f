"""Any other network's graph, traced. Its weights keep their names, so that they can be restored."""

import copy
import io
import warnings
from typing import Any

import onnx
import torch
from onnx import GraphProto, numpy_helper
from torch import Tensor, nn

from demur.export.weights import OPSET, TRANSPOSED
from demur.networks.embedding import Words
from demur.networks.encoder import Pieces
from demur.networks.layers import Maps, Recurrent

_GATE_ORDER = {4: [0, 3, 1, 2], 3: [1, 0, 2]}
"""Where ONNX's gates stand in PyTorch's LSTM (4 gates) and GRU (3)."""
_PACKS = {
    "packed_inputs": ["weight_ih_l0"],
    "packed_states": ["weight_hh_l0"],
    "packed_biases": ["bias_ih_l0", "bias_hh_l0"],
}
_DIRECTIONS = ("rightward", "leftward")
_FREE_AXES = {
    **{name: {0: "words"} for name in ("vectors", "characters", "forms")},
    **{name: {1: f"{name}_length"} for name in ("context", "question", "positions")},
    **{name: {1: "length"} for name in ("ids", "types")},
}


class _BidirectionalNode(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, x: Tensor, inputs: Tensor, states: Tensor, biases: Tensor, hidden: int, gates: int) -> Tensor:
        return x.new_zeros(x.shape[0], 2, x.shape[1], hidden)  # The tracer needs the shape alone.

    @staticmethod
    def symbolic(graph: Any, x: Any, inputs: Any, states: Any, biases: Any, hidden: int, gates: int) -> Any:
        operator, extra = ("LSTM", {}) if gates == 4 else ("GRU", {"linear_before_reset_i": 1})
        return graph.op(operator, x, inputs, states, biases, hidden_size_i=hidden, direction_s="bidirectional", **extra)


class _PackedRecurrent(nn.Module):
    """A `Recurrent` as one ONNX node, with its weights in that node's layout."""

    def __init__(self, layer: Recurrent) -> None:
        super().__init__()
        self.hidden, weights = layer.rightward.hidden_size, layer.state_dict()
        self.gates = len(weights["rightward.bias_ih_l0"]) // self.hidden
        for pack, names in _PACKS.items():
            sides = [
                [_reordered(weights[f"{side}.{name}"], _GATE_ORDER[self.gates]) for name in names]
                for side in _DIRECTIONS
            ]
            self.register_parameter(pack, nn.Parameter(torch.stack([torch.cat(parts) for parts in sides])))

    def forward(self, x: Tensor, _: Tensor) -> Tensor:
        packs = [getattr(self, pack) for pack in _PACKS]
        output: Tensor = _BidirectionalNode.apply(x.transpose(0, 1), *packs, self.hidden, self.gates)  # type: ignore[no-untyped-call]
        return output.reshape(1, -1, 2 * self.hidden)


def _reordered(weights: Tensor, order: list[int]) -> Tensor:
    return weights.unflatten(0, (len(order), -1))[order].flatten(0, 1)


def unpacked(weights: dict[str, Tensor]) -> dict[str, Tensor]:
    """The weights of a traced graph, with those of its recurrent layers back in PyTorch's layout."""
    result = {name: tensor for name, tensor in weights.items() if name.rpartition(".")[2] not in _PACKS}
    for layer in (name.removesuffix(".packed_states") for name in weights if name.endswith(".packed_states")):
        _, rows, hidden = weights[f"{layer}.packed_states"].shape
        order = torch.tensor(_GATE_ORDER[rows // hidden]).argsort().tolist()
        for pack, names in _PACKS.items():
            for side, packed in zip(_DIRECTIONS, weights[f"{layer}.{pack}"], strict=True):
                parts = zip(names, packed.chunk(len(names)), strict=True)
                result |= {f"{layer}.{side}.{name}": _reordered(part, order) for name, part in parts}
    return result


class _Traceable(nn.Module):
    def __init__(self, network: nn.Module, kind: type[Words] | type[Pieces]) -> None:
        super().__init__()
        self.network, self.kind = copy.deepcopy(network).cpu(), kind
        self.maps: Maps = {}
        for name, module in list(self.network.named_modules()):
            if isinstance(module, Recurrent):
                self.network.set_submodule(name, _PackedRecurrent(module))

    def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
        extra = [self.maps] if self.kind is Words else []
        return self.network(self.kind(*tensors), *extra), *self.maps.values()


def traced_graph(network: nn.Module, sample: Words | Pieces) -> GraphProto:
    traceable, file = _Traceable(network, type(sample)).eval(), io.BytesIO()
    tensors = tuple(tensor.cpu() for tensor in sample)
    with torch.no_grad(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer doubts every size; the caller checks other lengths instead.
        traceable(*tensors)
        torch.onnx.export(
            traceable,
            tensors,
            file,  # type: ignore[arg-type]
            input_names=list(sample._fields),
            output_names=["logits", *traceable.maps],
            dynamic_axes={name: axes for name, axes in _FREE_AXES.items() if name in sample._fields},
            opset_version=OPSET,
            do_constant_folding=False,
            keep_initializers_as_inputs=True,  # Or weights that happen to be equal are merged under one name.
            dynamo=False,
        )
    graph = onnx.load_from_string(file.getvalue()).graph
    _name_weights(graph)
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    del graph.value_info[:]
    return graph


def _name_weights(graph: GraphProto) -> None:
    """Gives weights their names in the network, and stores transposed those that are only used so."""
    weights = {weight.name: weight for weight in graph.initializer}
    inputs = [entry for entry in graph.input if entry.name not in weights]
    graph.ClearField("input")
    graph.input.extend(inputs)

    transposing = [node for node in graph.node if node.op_type == "Transpose" and node.input[0] in weights]
    otherwise_used = {name for node in graph.node if node.op_type != "Transpose" for name in node.input}
    folded = [
        node for node in transposing if node.input[0] not in otherwise_used and len(weights[node.input[0]].dims) == 2
    ]
    names = {name: name.removeprefix("network.") for name in weights}
    for name in {node.input[0] for node in folded}:
        names[name] += TRANSPOSED
        weights[name].CopyFrom(numpy_helper.from_array(numpy_helper.to_array(weights[name]).T))
    for node in folded:
        names[node.output[0]] = names[node.input[0]]
        graph.node.remove(node)
    for name, weight in weights.items():
        weight.name = names[name]
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
