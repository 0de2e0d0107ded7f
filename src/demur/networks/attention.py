"""Attention between question and context, and of a text over itself."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.checkpoint import checkpoint

from demur.networks.layers import MASKED, Dropout, Maps, masked_softmax


class ContextQueryAttention(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        bound = (6 / (size + 1)) ** 0.5
        self.context_weight = nn.Parameter(torch.empty(size, 1).uniform_(-bound, bound))
        self.query_weight = nn.Parameter(torch.empty(size, 1).uniform_(-bound, bound))
        self.product_weight = nn.Parameter(torch.empty(size).uniform_(-bound, bound))
        self.dropout = Dropout(dropout)

    def forward(
        self, context: Tensor, query: Tensor, context_mask: Tensor, query_mask: Tensor, maps: Maps | None
    ) -> Tensor:
        """[batch, context, size], [batch, query, size] and their masks -> [batch, context, 4 * size]"""
        c, q = self.dropout(context), self.dropout(query)
        # The trilinear w . [c; q; c*q], with the weights moved onto the short side.
        similarity = c @ (q * self.product_weight + self.context_weight[:, 0]).transpose(1, 2)
        similarity = similarity + (q @ self.query_weight).transpose(1, 2)
        over_query = masked_softmax(similarity, query_mask[:, None, :], dim=2)
        over_context = masked_softmax(similarity, context_mask[:, :, None], dim=1)
        if maps is not None:
            maps["context_query_attention"] = over_query
        a = over_query @ query
        b = over_query @ (over_context.transpose(1, 2) @ context)
        context = context.to(a.dtype)
        return torch.cat([context, a, context * a, context * b], dim=-1)


class AdditiveAttention(nn.Module):
    """R-Net's `s[t, j] = v . tanh(W1 key[j] + W2 query[t])`.

    The batch x queries x keys x hidden sum is made in slices, and made again for the backward pass.
    """

    floats_at_once = 2**21

    def __init__(self, size: int, hidden: int) -> None:
        super().__init__()
        self.of_key = nn.Linear(size, hidden, bias=False)
        self.of_query = nn.Linear(size, hidden, bias=False)
        self.v = nn.Linear(hidden, 1, bias=False)

    def _scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        scores: Tensor = self.v((queries[:, :, None] + keys[:, None]).tanh_())[..., 0]
        return scores

    def forward(self, queries: Tensor, keys: Tensor, key_mask: Tensor) -> Tensor:
        """[batch, queries, size], [batch, keys, size], [batch, keys] -> weights [batch, queries, keys]"""
        queries, keys = self.of_query(queries), self.of_key(keys)
        if torch.jit.is_tracing():  # An exported network reads one window, and its length must stay free.
            scores = self._scores(queries, keys)
        else:
            rows = max(1, self.floats_at_once // (queries.shape[1] * keys[0].numel()))
            slices = zip(queries.split(rows), keys.split(rows), strict=True)
            scores = torch.cat([checkpoint(self._scores, *pair, use_reentrant=False) for pair in slices])
        return masked_softmax(scores, key_mask[:, None, :])


class SelfAttention(nn.Module):
    """Multi-head attention; with `max_distance`, Shaw et al.'s relative positions on the keys."""

    def __init__(self, size: int, heads: int, max_distance: int = 0, per_head: bool = False) -> None:
        super().__init__()
        self.heads, self.head_size, self.max_distance = heads, size // heads, max_distance
        self.per_head = per_head
        self.inward = nn.Linear(size, 3 * size)
        self.outward = nn.Linear(size, size)
        if max_distance:
            width = size if per_head else self.head_size
            self.distances = nn.Parameter(torch.randn(2 * max_distance + 1, width) * self.head_size**-0.5)

    def forward(self, x: Tensor, mask: Tensor, maps: Maps | None = None) -> Tensor:
        """[batch, length, size], [batch, length] -> [batch, length, size]"""
        batch, length, _ = x.shape
        projected = self.inward(x).view(batch, length, 3, self.heads, self.head_size)
        queries, keys, values = (part.transpose(1, 2).contiguous() for part in projected.unbind(2))
        padding = ((~mask).to(queries.dtype) * MASKED)[:, None, None, :]
        # The fused kernel takes no relative positions, and in bf16 on a CPU it is three times slower.
        if self.max_distance or maps is not None or (x.device.type == "cpu" and queries.dtype == torch.bfloat16):
            queries = queries * self.head_size**-0.5
            scores = (queries @ keys.transpose(2, 3)).add_(padding)
            if self.max_distance and self.per_head:
                scores = scores.add_(self._distance_scores(queries))
            elif self.max_distance:
                scores = self._add_distances(scores, queries)
            weights = scores.softmax(-1)
            if maps is not None:
                maps["self_attention"] = weights.mean(dim=1)
            attended = weights @ values
        else:
            attended = F.scaled_dot_product_attention(queries, keys, values, padding)
        output: Tensor = self.outward(attended.transpose(1, 2).flatten(2))
        return output

    def _distance_scores(self, queries: Tensor) -> Tensor:
        """`query[i] . a[i - j]`: [batch, heads, length, head size] -> [batch, heads, length, length]"""
        batch, heads, length, _ = queries.shape
        reach, steps = self.max_distance, torch.arange(2 * length, device=queries.device)
        vectors = F.embedding((length - steps).clamp(-reach, reach) + reach, self.distances)
        by_distance = queries @ vectors.view(-1, self.heads, self.head_size).permute(1, 2, 0)
        # Read in rows that are one shorter, each row starts one distance further on (Huang et al. 2018).
        skewed = by_distance.flatten(2)[:, :, length:].view(batch, heads, length, -1)
        return skewed[..., :length]

    def _add_distances(self, scores: Tensor, queries: Tensor) -> Tensor:
        """Adds `query[i] . a[i - j]` to `scores` [batch, heads, length, length] in place, less a constant in each row.

        Only a band around the diagonal varies. Keys far to the right get nothing, and those far to the left one number.
        """
        batch, heads, length, _ = queries.shape
        reach, steps = self.max_distance, torch.arange(length, device=queries.device)
        relative = self.distances - self.distances[0]
        far_left = (steps[:, None] - steps >= reach).to(scores.dtype)
        scores = scores.addcmul_(queries @ relative[-1:].T, far_left)
        keys = steps[:, None] - torch.arange(1 - reach, reach, device=queries.device)
        inside = torch.minimum(keys.clamp(min=0), steps[-1])
        band = (queries @ relative[1:-1].T) * (keys == inside).to(scores.dtype)
        return scores.scatter_add_(3, inside.expand(batch, heads, length, -1), band)
