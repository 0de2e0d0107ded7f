"""Product quantisation of an embedding table."""

import torch
from torch import Tensor

from demur.networks.encoder import CODES

_SAMPLE = 100_000
_ROUNDS = 25


def coded(table: Tensor, width: int) -> dict[str, Tensor]:
    """The buffers of a `CodedEmbedding` that approximates `table`: [vocabulary, hidden]."""
    centre = table.mean(dim=0)
    centred = table - centre
    sizes = centred.norm(dim=1, keepdim=True).clamp(min=1e-12)
    runs = (centred / sizes).view(-1, width)
    sample = runs[torch.randint(len(runs), (_SAMPLE,))]
    book = sample[:CODES].clone()
    for _ in range(_ROUNDS):  # k-means
        nearest = _nearest(sample, book)
        counts = torch.bincount(nearest, minlength=CODES)[:, None]
        book = torch.where(counts > 0, torch.zeros_like(book).index_add_(0, nearest, sample) / counts, book)
    codes = _nearest(runs, book).view(len(table), -1)
    # Centroids are shorter than what they stand for; this gives each row its length back.
    norms = sizes / book[codes].flatten(1).norm(dim=1, keepdim=True).clamp(min=1e-12)
    return {"codes": codes.to(torch.uint8), "book": book, "norms": norms, "centre": centre}


def _nearest(runs: Tensor, book: Tensor) -> Tensor:
    halves = book.square().sum(dim=1) / 2
    found = [torch.addmm(halves, some, book.T, alpha=-1).numpy().argmin(axis=1) for some in runs.split(1024)]
    return torch.cat([torch.from_numpy(indices) for indices in found])
