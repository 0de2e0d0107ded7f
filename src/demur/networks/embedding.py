"""The embedding that BiDAF and QANet share."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demur.inference.tokens import CHARACTERS, NULL, PADDING, WORD_LENGTH
from demur.networks.attention import SelfAttention
from demur.networks.layers import Dropout, FeedForward, Highway, Maps, sinusoids
from demur.networks.settings import WordNetworkSettings

_CONVOLUTION_WIDTH = 5
_MATCH_FEATURES = 4


class Words(NamedTuple):
    """A batch of windows. The texts are indices into the rows that describe its distinct words."""

    vectors: Tensor
    """[words, vector size]"""
    characters: Tensor
    """[words, 16]"""
    forms: Tensor
    """[words, 2]: equal for words that are equal in lower case, and for words with one stem."""
    context: Tensor
    """[batch, 1 + context length], the null token first."""
    question: Tensor
    """[batch, question length]"""


class CharacterEmbedding(nn.Module):
    def __init__(self, size: int, channels: int, dropout: float) -> None:
        super().__init__()
        self.table = nn.Embedding(CHARACTERS, size, padding_idx=PADDING)
        self.dropout = Dropout(dropout)
        self.convolution = nn.Linear(_CONVOLUTION_WIDTH * size, channels)

    def forward(self, characters: Tensor) -> Tensor:
        """[words, 16] -> [words, channels]"""
        embedded = self.dropout(self.table(characters))
        places = WORD_LENGTH - _CONVOLUTION_WIDTH + 1
        # One matrix product over the unrolled windows is faster on a CPU than Conv1d at this size.
        unrolled = torch.cat([embedded[:, shift : shift + places] for shift in range(_CONVOLUTION_WIDTH)], dim=-1)
        output: Tensor = self.convolution(unrolled).max(dim=1).values.relu()
        return output


class AttentionEmbedding(nn.Module):
    """One self-attention layer over the word vectors."""

    def __init__(self, settings: WordNetworkSettings, vector_size: int) -> None:
        super().__init__()
        hidden = settings.hidden
        self.projection = nn.Linear(vector_size, hidden)
        self.norm = nn.LayerNorm(hidden) if settings.embedding_norm else nn.Identity()
        self.dropout = Dropout(settings.embedding_attention_dropout)
        self.attention_norm, self.attention = nn.LayerNorm(hidden), SelfAttention(hidden, heads=4)
        self.feed_forward_norm, self.feed_forward = nn.LayerNorm(hidden), FeedForward(hidden, 48)

    def forward(self, vectors: Tensor, mask: Tensor, maps: Maps | None) -> Tensor:
        x: Tensor = self.norm(self.projection(vectors))
        x = x + sinusoids(x)
        x = x + self.dropout(self.attention(self.attention_norm(x), mask, maps))
        x = x + self.dropout(self.feed_forward(self.feed_forward_norm(x)))
        return x


class Embedding(nn.Module):
    def __init__(self, settings: WordNetworkSettings, vector_size: int) -> None:
        super().__init__()
        channels, hidden = settings.character_channels, settings.hidden
        self.characters = (
            CharacterEmbedding(settings.character_size, channels, settings.character_dropout) if channels else None
        )
        self.attention = AttentionEmbedding(settings, vector_size) if settings.embedding_attention else None
        self.word_dropout = Dropout(settings.word_dropout)
        beside = channels + (hidden if self.attention else 0)
        self.wide_highway = settings.wide_highway
        self.size = hidden + beside if settings.wide_highway else hidden
        self.projection = nn.Linear(vector_size if settings.wide_highway else vector_size + beside, hidden, bias=False)
        self.highway = Highway(self.size)
        if settings.scaled_start:
            self.highway.start_by_carrying()
            nn.init.kaiming_normal_(self.projection.weight)
        self.null = nn.Parameter(torch.randn(self.size) * 0.3)
        self.matches = nn.Linear(_MATCH_FEATURES, self.size, bias=False) if settings.match_features else None

    def forward(self, words: Words, maps: Maps | None) -> tuple[Tensor, Tensor]:
        """The context [batch, 1 + context length, size] and the question [batch, question length, size]."""
        spelling = [self.characters(words.characters)] if self.characters else []
        if self.attention or self.word_dropout.active:
            context = self._by_token(words.context, words.vectors, spelling, maps)
            question = self._by_token(words.question, words.vectors, spelling, None)
        else:
            table = self._joined([words.vectors, *spelling])
            context, question = F.embedding(words.context, table), F.embedding(words.question, table)
        context = context + (words.context == NULL)[..., None] * self.null.to(context.dtype)
        if self.matches:
            in_question, in_context = _match_features(words)
            context, question = context + self.matches(in_question), question + self.matches(in_context)
        return context, question

    def _by_token(self, text: Tensor, vectors: Tensor, spelling: list[Tensor], maps: Maps | None) -> Tensor:
        parts = [self.word_dropout(F.embedding(text, vectors)), *(F.embedding(text, table) for table in spelling)]
        if self.attention:
            parts.append(self.attention(parts[0], text != PADDING, maps))
        return self._joined(parts)

    def _joined(self, parts: list[Tensor]) -> Tensor:
        """The word vectors come first."""
        if self.wide_highway:
            words = self.projection(parts[0])
            x = torch.cat([words, *(part.to(words.dtype) for part in parts[1:])], dim=-1)
        else:
            x = self.projection(torch.cat(parts, dim=-1))
        output: Tensor = self.highway(x)
        return output


def _match_features(words: Words) -> tuple[Tensor, Tensor]:
    """Whether each word is in the other text as typed, in lower case and by stem, and its best cosine there."""
    real = ((words.context > NULL)[:, :, None] & (words.question > NULL)[:, None, :]).float()
    directions = F.normalize(words.vectors, dim=-1)
    cosine = F.embedding(words.context, directions) @ F.embedding(words.question, directions).transpose(1, 2)
    keys = [(words.context, words.question)]
    keys += [(form[words.context], form[words.question]) for form in words.forms.unbind(dim=1)]
    likeness = torch.stack([*((c[:, :, None] == q[:, None, :]).float() for c, q in keys), cosine.float().relu()], dim=1)
    likeness = likeness * real[:, None]
    return likeness.amax(dim=3).transpose(1, 2), likeness.amax(dim=2).transpose(1, 2)
