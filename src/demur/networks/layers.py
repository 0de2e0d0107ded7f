"""Layers that several networks share. A mask is True where there is a token."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Maps = dict[str, Tensor]
"""Given to a network, it receives the attention maps that the report draws."""

MASKED = -1e4
"""Finite in half precision, so that a row with every position masked gives no NaN."""


def masked_softmax(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    return scores.masked_fill(~mask, MASKED).softmax(dim)


class Dropout(nn.Module):
    """Dropout that cuts each 64-bit random number into four, because drawing them is most of its cost on a CPU."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    @property
    def active(self) -> bool:
        return self.training and self.rate > 0

    def forward(self, x: Tensor) -> Tensor:
        if not self.active:
            return x
        if x.device.type != "cpu":
            return F.dropout(x, self.rate)
        draws = torch.empty((x.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        draws = draws.view(torch.int16)[: x.numel()].view(x.shape)
        kept = torch.ge(draws, int(self.rate * 2**16) - 2**15, out=torch.empty(x.shape, dtype=x.dtype))
        return x * kept.div_(1 - self.rate)


def sinusoids(x: Tensor) -> Tensor:
    """Position encodings for `x`: [batch, length, size] -> [length, size]."""
    half = int(x.shape[2]) // 2
    rates = torch.exp(torch.arange(half, device=x.device) * (-math.log(10_000) / half))
    angles = torch.arange(x.shape[1], device=x.device)[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1).to(x.dtype)


class Highway(nn.Module):
    def __init__(self, size: int, depth: int = 2) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(size, 2 * size) for _ in range(depth))

    def start_by_carrying(self) -> None:
        """Nearly closes the gates (Srivastava et al. 2015). Half open, each layer halves its input."""
        for layer in self.layers:
            nn.init.constant_(layer.get_parameter("bias").detach().chunk(2)[0], -2)

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.layers:
            gate, transformed = layer(x).chunk(2, dim=-1)
            x = x + gate.sigmoid() * (transformed.relu() - x)
        return x


class FeedForward(nn.Module):
    def __init__(self, size: int, inner: int) -> None:
        super().__init__()
        self.inward, self.outward = nn.Linear(size, inner), nn.Linear(inner, size)

    def forward(self, x: Tensor) -> Tensor:
        output: Tensor = self.outward(self.inward(x).relu())
        return output


class Recurrent(nn.Module):
    """One bidirectional layer whose backward half starts at each text's own last token, not in the padding.

    Packed sequences do the same, but leave the fused CPU kernels.
    """

    def __init__(self, cell: str, size: int, hidden: int, dropout: float) -> None:
        super().__init__()
        kind = nn.LSTM if cell == "lstm" else nn.GRU
        self.rightward = kind(size, hidden, batch_first=True)
        self.leftward = kind(size, hidden, batch_first=True)
        self.dropout = Dropout(dropout)

    def start_at_scale(self) -> None:
        """The gates shrink what passes them, and these larger input weights make up for it."""
        for direction in (self.rightward, self.leftward):
            nn.init.normal_(direction.get_parameter("weight_ih_l0"), std=1.5 * direction.input_size**-0.5)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """[batch, length, size], [batch, length] -> [batch, length, 2 * hidden]"""
        steps = torch.arange(x.shape[1], device=x.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - steps, steps)
        rows = (mirrored + torch.arange(x.shape[0], device=x.device)[:, None] * x.shape[1]).flatten()

        def reverse(y: Tensor) -> Tensor:
            return y.flatten(0, 1).index_select(0, rows).view(y.shape)

        # Whatever type autocast is asked for, it runs cuDNN's layers in fp16, whose gradients need loss scaling.
        with torch.autocast("cuda", enabled=False):
            x = x.float() if x.is_cuda else x
            halves = [self.rightward(x)[0], reverse(self.leftward(reverse(x))[0])]
        output: Tensor = self.dropout(torch.cat(halves, dim=-1))
        return output
