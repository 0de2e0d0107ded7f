"""A QANet's pass on a GPU. Its thousands of kernels are so small that starting them takes longer than running them.

So the kernels of a pass are recorded as a CUDA graph, once for each shape, and replayed with other inputs.
"""

import warnings

import torch
from torch import Tensor
from torch.fx.experimental import _config as shape_rules

from demur.networks.qanet import Qanet
from demur.training.feeds import Pass
from demur.training.objective import Objective
from demur.training.tensors import mapped, tensors_in


class Replay:
    def __init__(self, objective: Objective, network: Qanet) -> None:
        self._objective, self._parameters = objective, list(network.parameters())
        self._device = self._parameters[0].device
        self._gradients = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._progress, self._supervised = (torch.zeros((), device=self._device) for _ in range(2))
        self._recorded: dict[tuple[torch.Size, ...], tuple[Pass, torch.cuda.CUDAGraph]] = {}
        # Whatever a graph keeps lies outside this pool, so all of them can share it.
        self._pool, self._stream = torch.cuda.graph_pool_handle(), torch.cuda.Stream()
        warnings.filterwarnings("ignore", r"\s*Online softmax is disabled")  # The compiler's, and of no use to anyone.
        for block in network.stack:
            block.compile(dynamic=True)

    def __call__(self, one: Pass, progress: float) -> Tensor:
        """Sets the gradients, and returns the supervised loss."""
        shapes = tuple(tensor.shape for tensor in tensors_in(one))
        if shapes not in self._recorded:
            self._recorded[shapes] = self._record(one)
        inputs, graph = self._recorded[shapes]
        for target, source in zip(tensors_in(inputs), tensors_in(one), strict=True):
            target.copy_(source, non_blocking=True)
        self._progress.fill_(progress)
        graph.replay()
        for parameter, gradient in zip(self._parameters, self._gradients, strict=True):
            parameter.grad = gradient
        return self._supervised.clone()

    def _record(self, one: Pass) -> tuple[Pass, torch.cuda.CUDAGraph]:
        inputs, graph = mapped(lambda tensor: tensor.to(self._device, copy=True), one), torch.cuda.CUDAGraph()
        # A first run lets the libraries compile and plan, which they may not do while they are recorded.
        with torch.random.fork_rng([self._device]):
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._run(inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
        with torch.cuda.graph(graph, self._pool, self._stream, capture_error_mode="thread_local"):
            self._run(inputs)
        return inputs, graph

    def _run(self, inputs: Pass) -> None:
        # Only the lengths vary. Left open, a dropout rate would be read from the CPU in each kernel.
        # Nor may two sizes count as one because they happen to be equal in the first batch.
        with (
            torch._dynamo.config.patch(specialize_float=True),  # noqa: SLF001
            shape_rules.patch(use_duck_shape=False),  # type: ignore[attr-defined]
        ):
            loss, supervised = self._objective(inputs, self._progress)
        torch._foreach_copy_(self._gradients, torch.autograd.grad(loss, self._parameters))
        self._supervised.copy_(supervised)
