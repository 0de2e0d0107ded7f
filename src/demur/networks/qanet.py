"""QANet (Yu et al. 2018), with absolute or relative positions."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demur.inference.tokens import PADDING
from demur.networks.attention import ContextQueryAttention, SelfAttention
from demur.networks.embedding import Embedding, Words
from demur.networks.layers import Dropout, FeedForward, Maps, sinusoids
from demur.networks.settings import QanetSettings


class SeparableConvolution(nn.Module):
    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.depthwise = nn.Parameter(torch.randn(size, 1, 1, width) * width**-0.5)
        self.pointwise = nn.Linear(size, size)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        """[batch, length, size], [batch, length] -> [batch, length, size]"""
        size, _, _, width = map(int, self.depthwise.shape)
        x = x * mask[..., None]  # So that padding cannot leak in.
        if torch.compiler.is_compiling():  # As a sum of shifted copies, it joins its neighbours in one kernel.
            padded, taps = F.pad(x, (0, 0, width // 2, width // 2)), self.depthwise[:, 0, 0]
            spread = sum(padded[:, shift : shift + x.shape[1]] * taps[:, shift] for shift in range(width))
        else:  # As a channels-last image, x needs no copy.
            image = x.transpose(1, 2)[:, :, None]
            spread = F.conv2d(image, self.depthwise, padding=(0, width // 2), groups=size)[:, :, 0].transpose(1, 2)
        output: Tensor = self.pointwise(spread).relu()
        return output


class Residual(nn.Module):
    """`x + branch(norm(x))`. In training, the whole branch is skipped with the chance `skip`."""

    skip: Tensor

    def __init__(self, branch: nn.Module, settings: QanetSettings, skip: float) -> None:
        super().__init__()
        self.norm, self.branch = nn.LayerNorm(settings.hidden), branch
        self.dropout = Dropout(settings.dropout)
        self.register_buffer("skip", torch.tensor(skip, dtype=torch.float64), persistent=False)

    def forward(self, x: Tensor, *arguments: object) -> Tensor:
        if self.training and x.device.type != "cpu":  # A GPU's kernels are recorded, so every branch has to run.
            kept = ((torch.rand_like(self.skip) >= self.skip) / (1 - self.skip)).float()
            return x + kept * self.dropout(self.branch(self.norm(x), *arguments))
        skip = float(self.skip) if self.training else 0.0
        if skip and torch.rand(()) < skip:
            return x
        return torch.add(x, self.dropout(self.branch(self.norm(x), *arguments)), alpha=1 / (1 - skip))


class EncoderBlock(nn.Module):
    def __init__(self, settings: QanetSettings, convolutions: int, width: int, place: int = 0, blocks: int = 1) -> None:
        super().__init__()
        self.absolute = settings.positions == "absolute"
        size, branches = settings.hidden, convolutions + 2

        def residual(branch: nn.Module, index: int) -> Residual:
            return Residual(
                branch, settings, settings.layer_dropout * (place * branches + index + 1) / (blocks * branches)
            )

        self.convolutions = nn.ModuleList(residual(SeparableConvolution(size, width), i) for i in range(convolutions))
        attention = SelfAttention(
            size, settings.heads, 0 if self.absolute else settings.max_distance, settings.distances_per_head
        )
        self.attention = residual(attention, convolutions)
        self.feed_forward = residual(FeedForward(size, settings.feed_forward), convolutions + 1)
        # Positions are added anew in every block; at full strength, 21 of them would drown the words.
        self.position_scale = 1 / blocks

    def forward(self, x: Tensor, mask: Tensor, maps: Maps | None = None) -> Tensor:
        if self.absolute:
            x = x + self.position_scale * sinusoids(x)
        for convolution in self.convolutions:
            x = convolution(x, mask)
        output: Tensor = self.feed_forward(self.attention(x, mask, maps))
        return output


class Qanet(nn.Module):
    def __init__(self, settings: QanetSettings, vector_size: int) -> None:
        super().__init__()
        size = settings.hidden
        self.embedding = Embedding(settings, vector_size)
        self.narrowing = nn.Linear(self.embedding.size, size, bias=False) if settings.wide_highway else nn.Identity()
        self.embedding_norm = nn.LayerNorm(size) if settings.embedding_norm else nn.Identity()
        self.encoder = EncoderBlock(settings, convolutions=4, width=7)
        self.encoder_norm = nn.LayerNorm(size)
        self.attention = ContextQueryAttention(size, settings.dropout)
        self.projection = nn.Linear(4 * size, size)
        self.stack = nn.ModuleList(
            EncoderBlock(settings, 2, 5, place, settings.blocks) for place in range(settings.blocks)
        )
        self.stack_norm = nn.LayerNorm(size)
        self.start, self.end = nn.Linear(2 * size, 1, bias=False), nn.Linear(2 * size, 1, bias=False)

    def forward(self, words: Words, maps: Maps | None = None) -> Tensor:
        """Start and end logits, [batch, 2, 1 + context length]. Those of padding mean nothing."""
        context_mask, question_mask = words.context != PADDING, words.question != PADDING
        context, question = (self.embedding_norm(self.narrowing(text)) for text in self.embedding(words, None))
        context = self.encoder_norm(self.encoder(context, context_mask))
        question = self.encoder_norm(self.encoder(question, question_mask))
        x = self.projection(self.attention(context, question, context_mask, question_mask, maps))
        x = x.float() if x.is_cuda else x  # In bf16, a sum of 84 branches would lose the small ones.
        passes: list[Tensor] = []
        for _ in range(3):
            for block in self.stack:
                x = block(x, context_mask, maps if not passes and block is self.stack[-1] else None)
            passes.append(self.stack_norm(x))
        m0, m1, m2 = passes
        logits = [self.start(torch.cat([m0, m1], dim=-1)), self.end(torch.cat([m0, m2], dim=-1))]
        return torch.cat(logits, dim=-1).transpose(1, 2).float()
