"""BiDAF (Seo et al. 2017), and its variants with R-Net's attention layers."""

import torch
from torch import Tensor, nn

from demur.inference.tokens import PADDING
from demur.networks.attention import AdditiveAttention, ContextQueryAttention, SelfAttention
from demur.networks.embedding import Embedding, Words
from demur.networks.layers import Dropout, Maps, Recurrent
from demur.networks.settings import BidafSettings


class GatedAttention(nn.Module):
    """R-Net's question-passage attention: a gate over `[p; c]`, then a recurrent layer."""

    def __init__(self, settings: BidafSettings) -> None:
        super().__init__()
        size = 2 * settings.hidden
        self.attention = AdditiveAttention(size, settings.hidden)
        self.gate = nn.Linear(2 * size, 2 * size, bias=False)
        self.recurrent = Recurrent(settings.cell, 2 * size, settings.hidden, settings.dropout)

    def forward(
        self, context: Tensor, query: Tensor, context_mask: Tensor, query_mask: Tensor, maps: Maps | None
    ) -> Tensor:
        weights = self.attention(context, query, query_mask)
        if maps is not None:
            maps["context_query_attention"] = weights
        both = torch.cat([context, weights @ query], dim=-1)
        output: Tensor = self.recurrent(both * self.gate(both).sigmoid(), context_mask)
        return output


class SelfMatching(nn.Module):
    """R-Net's additive attention of the passage over itself, then a recurrent layer."""

    def __init__(self, settings: BidafSettings, size: int) -> None:
        super().__init__()
        self.attention = AdditiveAttention(size, settings.hidden)
        self.recurrent = Recurrent(settings.cell, 2 * size, settings.hidden, settings.dropout)

    def forward(self, passage: Tensor, mask: Tensor, maps: Maps | None) -> Tensor:
        weights = self.attention(passage, passage, mask)
        if maps is not None:
            maps["self_attention"] = weights
        output: Tensor = self.recurrent(torch.cat([passage, weights @ passage], dim=-1), mask)
        return output


class Bidaf(nn.Module):
    def __init__(self, settings: BidafSettings, vector_size: int) -> None:
        super().__init__()
        hidden, both = settings.hidden, 2 * settings.hidden

        def recurrent(size: int) -> Recurrent:
            return Recurrent(settings.cell, size, hidden, settings.dropout)

        self.embedding = Embedding(settings, vector_size)
        self.encoder = recurrent(self.embedding.size)
        gated = settings.attention == "gated"
        self.attention = GatedAttention(settings) if gated else ContextQueryAttention(both, settings.dropout)
        size = both if gated else 4 * both
        self.fusion = nn.Linear(size, both) if settings.fusion else None
        size = both if settings.fusion else size
        self.self_matching = SelfMatching(settings, size) if settings.self_matching else None
        first_size = both if settings.self_matching else size
        self.modelling = nn.ModuleList(recurrent(both if i else first_size) for i in range(settings.modelling_layers))
        self.passage_norm = nn.LayerNorm(both) if settings.passage_heads else None
        self.passage_attention = SelfAttention(both, settings.passage_heads) if settings.passage_heads else None
        self.dropout = Dropout(settings.dropout)
        self.end_modelling = recurrent(both)
        self.from_attention = nn.Linear(size, 2, bias=False)
        self.start, self.end = nn.Linear(both, 1, bias=False), nn.Linear(both, 1, bias=False)
        for layer in self.modules():
            if settings.scaled_start and isinstance(layer, Recurrent):
                layer.start_at_scale()

    def forward(self, words: Words, maps: Maps | None = None) -> Tensor:
        """Start and end logits, [batch, 2, 1 + context length]. Those of padding mean nothing."""
        context_mask, question_mask = words.context != PADDING, words.question != PADDING
        context, question = self.embedding(words, maps)
        context, question = self.encoder(context, context_mask), self.encoder(question, question_mask)
        attended = self.attention(context, question, context_mask, question_mask, maps)
        if self.fusion:
            attended = self.fusion(attended).relu()
        modelled = self.self_matching(attended, context_mask, maps) if self.self_matching else attended
        for depth, layer in enumerate(self.modelling):
            modelled = layer(modelled, context_mask)
            if depth == 0 and self.passage_attention and self.passage_norm:
                modelled = modelled + self.dropout(
                    self.passage_attention(self.passage_norm(modelled), context_mask, maps)
                )
        logits = torch.cat([self.start(modelled), self.end(self.end_modelling(modelled, context_mask))], dim=-1)
        output: Tensor = (logits.float() + self.from_attention(attended)).transpose(1, 2)
        return output
