"""A network with its tokenizer: what a run trains."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from demur.inference.tokens import Tokenizer, WordTokenizer
from demur.inference.windows import Window
from demur.networks.bidaf import Bidaf
from demur.networks.embedding import Words
from demur.networks.encoder import Pieces
from demur.networks.layers import MASKED
from demur.networks.pretrained import build_encoder
from demur.networks.qanet import Qanet
from demur.networks.settings import BidafSettings, NetworkSettings, QanetSettings
from demur.training.tensors import moved

LENGTH_STEP = 16
"""On a CPU, PyTorch compiles its kernels anew for every shape, which costs more than a little padding."""
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""All but cuDNN's, which plans anew for each length."""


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

    @contextmanager
    def autocast(self) -> Iterator[None]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16), sdpa_kernel(_ATTENTION_KERNELS):
            yield

    def inputs(self, windows: Sequence[Window], step: int = LENGTH_STEP) -> Words | Pieces:
        return moved(tensors_of(self.tokenizer, windows, step), self.device)

    def run(self, inputs: Words | Pieces) -> Tensor:
        """[windows, 2, 1 + the longest context]. The logits of padding mean nothing."""
        with self.autocast():
            return self.network(inputs)

    def logits(self, windows: Sequence[Window]) -> Tensor:
        """The same, with the padding masked."""
        return mask_padding(self.run(self.inputs(windows)), lengths_of(windows))


def tensors_of(tokenizer: Tokenizer, windows: Sequence[Window], step: int) -> Words | Pieces:
    tensors = {name: torch.from_numpy(array) for name, array in tokenizer.arrays(windows, step).items()}
    return Words(**tensors) if isinstance(tokenizer, WordTokenizer) else Pieces(**tensors)


def lengths_of(windows: Sequence[Window]) -> Tensor:
    return torch.tensor([len(window.context) for window in windows])


def mask_padding(logits: Tensor, lengths: Tensor) -> Tensor:
    """`lengths`: [windows], of each context."""
    beyond = torch.arange(logits.shape[2], device=logits.device) > lengths.to(logits.device)[:, None, None]
    return logits.masked_fill(beyond, MASKED)
