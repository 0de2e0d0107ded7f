"""A BERT-style encoder with a span head. Unlike transformers' classes, its layers may differ in width."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demur.networks.layers import MASKED, Dropout
from demur.networks.settings import EncoderSettings

CODES = 256
_PACKED_STEP = 64
"""PyTorch compiles its kernels anew for every shape, so there should be few."""


class Pieces(NamedTuple):
    """A batch of windows, each one sequence of question and context."""

    ids: Tensor
    """[batch, length]"""
    types: Tensor
    """[batch, length]: which of the two texts a token belongs to."""
    positions: Tensor
    """[batch, 1 + context length]: where the null token and the context stand in the sequence."""
    lengths: Tensor
    """[batch]"""

    @property
    def mask(self) -> Tensor:
        return torch.arange(self.ids.shape[1], device=self.ids.device) < self.lengths[:, None]

    def of_context(self, logits: Tensor) -> Tensor:
        """[batch, 2, length] -> [batch, 2, 1 + context length]"""
        return logits.float().gather(2, self.positions[:, None, :].expand(-1, 2, -1))


class CodedEmbedding(nn.Module):
    """A frozen, product-quantised table: each short run of a row is one of 256 entries of a code book."""

    codes: Tensor
    book: Tensor
    norms: Tensor
    centre: Tensor

    def __init__(self, vocabulary: int, hidden: int, width: int) -> None:
        super().__init__()
        self.register_buffer("codes", torch.zeros(vocabulary, hidden // width, dtype=torch.uint8))
        self.register_buffer("book", torch.zeros(CODES, width))
        self.register_buffer("norms", torch.ones(vocabulary, 1))
        self.register_buffer("centre", torch.zeros(hidden))

    def forward(self, ids: Tensor) -> Tensor:
        return self.book[self.codes[ids].long()].flatten(-2) * self.norms[ids] + self.centre


class EncoderLayer(nn.Module):
    def __init__(self, settings: EncoderSettings, heads: int, feed_forward: int, dropout: float) -> None:
        super().__init__()
        self.head_size, hidden = settings.head_size, settings.hidden
        self.attention_in = nn.Linear(hidden, 3 * heads * settings.head_size)
        self.attention_out = nn.Linear(heads * settings.head_size, hidden)
        self.attention_norm = nn.LayerNorm(hidden, settings.epsilon)
        self.feed_forward_in = nn.Linear(hidden, feed_forward)
        self.feed_forward_out = nn.Linear(feed_forward, hidden)
        self.feed_forward_norm = nn.LayerNorm(hidden, settings.epsilon)
        self.dropout = Dropout(dropout)

    def attend(self, x: Tensor, padding: Tensor) -> Tensor:
        """The heads' outputs, side by side. `padding`: [batch, 1, 1, length], added to the scores."""
        return self._attended(self.attention_in(x), padding)

    def _attended(self, projected: Tensor, padding: Tensor) -> Tensor:
        queries, keys, values = (
            part.transpose(1, 2) for part in projected.unflatten(-1, (3, -1, self.head_size)).unbind(2)
        )
        if projected.device.type == "cpu":  # The fused kernel's backward pass is the slower one there.
            scores = (queries * self.head_size**-0.5) @ keys.transpose(2, 3) + padding.to(queries.dtype)
            attended = scores.softmax(-1) @ values
        else:
            attended = F.scaled_dot_product_attention(queries, keys, values, padding.to(queries.dtype))
        output: Tensor = attended.transpose(1, 2).flatten(2)
        return output

    def attend_spread(self, x: Tensor, places: Tensor, padding: Tensor) -> Tensor:
        """The same for windows that lie end to end. `x`: [tokens, hidden]; `places`: [tokens], in the padded batch."""
        projected, (batch, _, _, length) = self.attention_in(x), padding.shape
        spread = projected.new_zeros(batch * length, projected.shape[1]).index_copy_(0, places, projected)
        return self._attended(spread.view(batch, length, -1), padding).flatten(0, 1).index_select(0, places)

    def attend_packed(self, x: Tensor, lengths: list[int]) -> Tensor:
        """The same again, one window at a time, which is faster on a CPU."""
        projected, outputs = self.attention_in(x).float().unflatten(-1, (3, -1, self.head_size)), []
        with torch.autocast("cpu", enabled=False):  # In bf16, each new length would compile its own kernels.
            for window in projected.split(lengths):
                queries, keys, values = window.permute(1, 2, 0, 3).unbind(0)
                weights = ((queries * self.head_size**-0.5) @ keys.transpose(1, 2)).softmax(-1)
                outputs.append((weights @ values).transpose(0, 1).flatten(1))
        return torch.cat(outputs)

    def expand(self, x: Tensor) -> Tensor:
        return F.gelu(self.feed_forward_in(x))

    def forward(self, x: Tensor, padding: Tensor) -> Tensor:
        return self.finish(x, self.attend(x, padding))

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = self.attention_norm(x + self.dropout(self.attention_out(attended)))
        x = self.feed_forward_norm(x + self.dropout(self.feed_forward_out(self.expand(x))))
        return x


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings, dropout: float = 0.0) -> None:
        super().__init__()
        self.settings = settings
        vocabulary, size, width = settings.vocabulary, settings.embedding or settings.hidden, settings.code_width
        self.words = CodedEmbedding(vocabulary, size, width) if width else nn.Embedding(vocabulary, size)
        self.places = nn.Embedding(settings.positions, size)
        self.types = nn.Embedding(settings.types, size)
        self.norm = nn.LayerNorm(size, settings.epsilon)
        self.widening = nn.Linear(size, settings.hidden) if settings.embedding else nn.Identity()
        self.dropout = Dropout(dropout)
        widths = zip(settings.heads, settings.feed_forward, strict=True)
        self.layers = nn.ModuleList(EncoderLayer(settings, heads, inner, dropout) for heads, inner in widths)
        self.head = nn.Linear(settings.hidden, 2)

    def embed(self, pieces: Pieces) -> tuple[Tensor, Tensor]:
        """The first layer's two arguments."""
        types = self.types(pieces.types.clamp(max=self.settings.types - 1))
        x = self.words(pieces.ids) + self.places.weight[: pieces.ids.shape[1]] + types
        return self.widening(self.dropout(self.norm(x))), (~pieces.mask * MASKED)[:, None, None, :]

    def states(self, pieces: Pieces) -> list[Tensor]:
        """Each layer's output, [batch, length, hidden]."""
        x, padding = self.embed(pieces)
        return [x := layer(x, padding) for layer in self.layers]

    def logits(self, pieces: Pieces, last_state: Tensor) -> Tensor:
        with torch.autocast(last_state.device.type, enabled=False):
            return pieces.of_context(self.head(last_state.float()).transpose(1, 2))

    def forward(self, pieces: Pieces) -> Tensor:
        """Start and end logits, [batch, 2, 1 + context length]. Those of padding mean nothing."""
        # Padding costs as much as text, so the windows are laid end to end.
        (padded, padding), places = self.embed(pieces), pieces.mask.flatten().nonzero()[:, 0]
        x, lengths = padded.flatten(0, 1).index_select(0, places), []
        if x.device.type == "cpu":
            x = F.pad(x, (0, 0, 0, spare := -len(x) % _PACKED_STEP))
            lengths = pieces.lengths.tolist() + [spare] * bool(spare)
        for layer in self.layers:
            assert isinstance(layer, EncoderLayer)
            x = layer.finish(x, layer.attend_packed(x, lengths) if lengths else layer.attend_spread(x, places, padding))
        last_state = torch.zeros_like(padded).flatten(0, 1).index_copy_(0, places, x[: len(places)].to(padded.dtype))
        return self.logits(pieces, last_state.view_as(padded))
