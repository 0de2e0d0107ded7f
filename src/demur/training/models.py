"""A network with its tokenizer: what a run trains."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from demur.inference.tokens import Tokenizer, WordTokenizer
from demur.inference.windows import Window
from demur.networks.bidaf import Bidaf
from demur.networks.embedding import Words
from demur.networks.encoder import Pieces
from demur.networks.layers import MASKED
from demur.networks.pretrained import build_encoder
from demur.networks.qanet import Qanet
from demur.networks.settings import BidafSettings, NetworkSettings, QanetSettings

_LENGTH_STEP = 16
"""On a CPU, PyTorch compiles its kernels anew for every shape, which costs more than a little padding."""


def has_bf16(device: torch.device) -> bool:
    """Where the hardware lacks it, PyTorch emulates it, many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001


@dataclass(kw_only=True)
class Model:
    settings: NetworkSettings
    network: nn.Module
    tokenizer: Tokenizer
    bf16: bool = False

    @classmethod
    def build(cls, settings: NetworkSettings, tokenizer: Tokenizer, encoder_dropout: float = 0) -> "Model":
        network: nn.Module
        if isinstance(settings, BidafSettings | QanetSettings):
            assert isinstance(tokenizer, WordTokenizer)
            size = tokenizer.vectors.size
            network = Bidaf(settings, size) if isinstance(settings, BidafSettings) else Qanet(settings, size)
        else:
            network = build_encoder(settings, encoder_dropout)
        return cls(settings=settings, network=network, tokenizer=tokenizer)

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def autocast(self) -> AbstractContextManager[object]:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def inputs(self, windows: Sequence[Window], step: int = _LENGTH_STEP) -> Words | Pieces:
        arrays = self.tokenizer.arrays(windows, step)
        tensors = {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}
        return Words(**tensors) if isinstance(self.tokenizer, WordTokenizer) else Pieces(**tensors)

    def logits(self, windows: Sequence[Window]) -> Tensor:
        """[windows, 2, 1 + the longest context], with the padding masked."""
        with self.autocast():
            return mask_padding(self.network(self.inputs(windows)), windows)


def mask_padding(logits: Tensor, windows: Sequence[Window]) -> Tensor:
    lengths = torch.tensor([len(window.context) for window in windows], device=logits.device)
    return logits.masked_fill(torch.arange(logits.shape[2], device=logits.device) > lengths[:, None, None], MASKED)
