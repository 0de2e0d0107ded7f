"""BiDAF and QANet as one would first write them, on the same weights: the yardstick for demur's training speed."""

import copy

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demur.inference.tokens import NULL
from demur.networks.attention import SelfAttention
from demur.networks.embedding import CharacterEmbedding, Words
from demur.networks.layers import Dropout, masked_softmax
from demur.networks.qanet import SeparableConvolution


class PlainCharacters(CharacterEmbedding):
    def forward(self, characters: Tensor) -> Tensor:
        embedded = self.dropout(self.table(characters)).transpose(1, 2)
        kernel = self.convolution.weight.unflatten(1, (-1, self.table.embedding_dim)).transpose(1, 2)
        return F.conv1d(embedded, kernel, self.convolution.bias).relu().max(dim=2).values


class PlainConvolution(SeparableConvolution):
    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = F.conv1d((x * mask[..., None]).transpose(1, 2), self.depthwise[:, 0], padding="same", groups=x.shape[2])
        return F.conv1d(x, self.pointwise.weight[..., None], self.pointwise.bias).relu().transpose(1, 2)


class PlainAttention(SelfAttention):
    def forward(self, x: Tensor, mask: Tensor, maps: object = None) -> Tensor:
        queries, keys, values = self.inward(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        scores = queries @ keys.transpose(2, 3)
        if reach := self.max_distance:
            steps = torch.arange(x.shape[1])
            relative = self.distances[(steps[:, None] - steps).clamp(-reach, reach) + reach]
            relative = relative.unflatten(2, (-1, self.head_size)).expand(-1, -1, self.heads, -1)
            scores = scores + torch.einsum("bhid,ijhd->bhij", queries, relative)
        weights = masked_softmax(scores / self.head_size**0.5, mask[:, None, None, :])
        return self.outward((weights @ values).transpose(1, 2).flatten(2))


class PlainDropout(Dropout):
    def forward(self, x: Tensor) -> Tensor:
        return F.dropout(x, self.rate, self.training)


class PlainNetwork(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = copy.deepcopy(network)
        plain = {kind.__base__: kind for kind in (PlainCharacters, PlainConvolution, PlainAttention, PlainDropout)}
        for module in self.network.modules():
            module.__class__ = plain.get(type(module), type(module))

    def forward(self, words: Words) -> Tensor:
        """Gives every token a row of its own, so that a word's characters are convolved each time that it occurs."""
        reserved = torch.arange(NULL + 1)
        rows = torch.cat([reserved, words.context.flatten(), words.question.flatten()])
        own = torch.where(rows > NULL, torch.arange(len(rows)), rows)
        _, context, question = own.split([len(reserved), words.context.numel(), words.question.numel()])
        tables = (table[rows] for table in (words.vectors, words.characters, words.forms))
        return self.network(Words(*tables, context.view_as(words.context), question.view_as(words.question)))
