"""Making an encoder narrower without training it.

Heads and feed-forward neurons go in the order of what their loss would cost once the others have made up for
them: the Optimal Brain Surgeon (Hassibi and Stork 1993), with K-FAC's curvature (Martens and Grosse 2015).
Then each output projection is refitted by least squares, so that it also repairs the error of the layers below.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec
import torch
from torch import Tensor, nn

from demur.inference.windows import Window
from demur.networks.encoder import Encoder, EncoderLayer, Pieces
from demur.training.codebook import coded
from demur.training.models import Model, lengths_of, mask_padding

_WINDOWS_AT_ONCE = 8
_NEURONS_AT_ONCE = 32
_DAMPING = 0.01
_LEAST_TOKEN_WEIGHT = 0.2


@dataclass
class Sublayer:
    """Half a layer: `norm(x + outward(units(x)))`."""

    units: Callable[[Tensor, Tensor], Tensor]
    outward: nn.Linear
    norm: nn.LayerNorm
    group: int
    """How many of `outward`'s inputs stand or fall together."""
    group_weights: int
    inputs: Tensor | float = 0.0
    """The second moments of `outward`'s inputs, with a constant 1 after them."""
    gradients: Tensor | float = 0.0
    token_weights: list[Tensor] = field(default_factory=list)


def _sublayers(encoder: Encoder) -> list[Sublayer]:
    hidden, size = encoder.settings.hidden, encoder.settings.head_size

    def expand(layer: EncoderLayer, x: Tensor, _: Tensor) -> Tensor:
        return layer.expand(x)

    halves = []
    for layer in encoder.layers:
        assert isinstance(layer, EncoderLayer)
        halves.append(Sublayer(layer.attend, layer.attention_out, layer.attention_norm, size, 4 * size * hidden))
        halves.append(Sublayer(partial(expand, layer), layer.feed_forward_out, layer.feed_forward_norm, 1, 2 * hidden))
    return halves


def prune(model: Model, windows: Sequence[Window], keep_weights: int, code_width: int) -> Model:
    """`model`'s encoder with about `keep_weights` weights in its layers, judged on the given windows."""
    whole = model.network
    assert isinstance(whole, Encoder)
    whole.eval().requires_grad_(False)
    ordered = sorted(windows, key=lambda window: len(window.context))
    batches = [ordered[first : first + _WINDOWS_AT_ONCE] for first in range(0, len(ordered), _WINDOWS_AT_ONCE)]
    sublayers = _sublayers(whole)
    for batch in batches:
        _measure(model, sublayers, batch)
    with torch.no_grad():
        kept = _allot(sublayers, keep_weights)
        narrow = _narrowed(whole, kept, code_width).to(model.device).eval()
        _refit(model, sublayers, narrow, batches)
    return replace(model, settings=narrow.settings, network=narrow)


def _with_constant(units: Tensor) -> Tensor:
    return torch.cat([units, torch.ones_like(units[:, :1])], dim=1)


def _measure(model: Model, sublayers: list[Sublayer], windows: Sequence[Window]) -> None:
    pieces, encoder = model.inputs(windows), model.network
    assert isinstance(pieces, Pieces) and isinstance(encoder, Encoder)
    inputs, sums = [], []
    with model.autocast():
        x, padding = encoder.embed(pieces)
        x.requires_grad_()
        for sublayer in sublayers:
            inputs.append(sublayer.units(x, padding))
            sums.append(x + sublayer.outward(inputs[-1]))
            x = sublayer.norm(sums[-1])
    # Labels drawn from the softened network give its Fisher information; on its training data, gold ones give ~0.
    log_p = (mask_padding(encoder.logits(pieces, x), lengths_of(windows)) / 2).log_softmax(-1).flatten(0, 1)
    gradients = torch.autograd.grad(log_p.gather(1, log_p.detach().exp().multinomial(1)).sum(), sums)
    with torch.no_grad(), model.autocast():
        for sublayer, units, gradient in zip(sublayers, inputs, gradients, strict=True):
            gradient = gradient[pieces.mask]
            # Few tokens decide an answer, so those count for more.
            sizes = gradient.norm(dim=1, keepdim=True)
            sublayer.token_weights.append((sizes / sizes.mean().clamp(min=1e-30) + _LEAST_TOKEN_WEIGHT).sqrt())
            weighted = _with_constant(units[pieces.mask]) * sublayer.token_weights[-1].to(units.dtype)
            sublayer.inputs = sublayer.inputs + (weighted.T @ weighted).float()
            sublayer.gradients = sublayer.gradients + (gradient.T @ gradient).float()


def _damped(moments: Tensor, damping: float) -> Tensor:
    diagonal = moments.diagonal()
    return moments + torch.diag(damping * (diagonal + 0.1 * diagonal.median()) + 1e-12)


def _removals(sublayer: Sublayer) -> list[tuple[float, Tensor]]:
    """The groups, in the order in which they should go, a few at a time, with the cost for each weight saved."""
    assert isinstance(sublayer.inputs, Tensor) and isinstance(sublayer.gradients, Tensor)
    group, weight = sublayer.group, sublayer.outward.weight
    inverse = torch.linalg.inv(_damped(sublayer.inputs, _DAMPING))[:-1, :-1]
    values, directions = torch.linalg.eigh(sublayer.gradients)
    weight = (directions * values.clamp(min=0).sqrt()).T @ weight
    alive = torch.arange(weight.shape[1] // group, device=weight.device)
    at_once = 1 if group > 1 else min(_NEURONS_AT_ONCE, max(1, len(alive) // 8))
    removals = []
    while len(alive) > at_once:
        blocks = inverse.view(len(alive), group, len(alive), group).diagonal(dim1=0, dim2=2).permute(2, 0, 1)
        columns = weight.T.reshape(len(alive), group, -1)
        order = (columns * (torch.linalg.inv(blocks) @ columns)).sum(dim=(1, 2)).argsort()
        going, staying = _columns(order[:at_once], group), _columns(order[at_once:], group)
        block_inverse, rows = torch.linalg.inv(inverse[going][:, going]), inverse[going][:, staying]
        cost = float((weight[:, going] @ block_inverse * weight[:, going]).sum())
        removals.append((cost / (at_once * sublayer.group_weights), alive[order[:at_once]]))
        weight = weight[:, staying] - weight[:, going] @ (block_inverse @ rows)
        inverse = inverse[staying].index_select(1, staying).addmm_(rows.T, block_inverse @ rows, alpha=-1)
        alive = alive[order[at_once:]]
    return removals


def _columns(groups: Tensor, size: int) -> Tensor:
    return (groups[:, None] * size + torch.arange(size, device=groups.device)).flatten()


def _allot(sublayers: list[Sublayer], keep_weights: int) -> list[Tensor]:
    """The inputs that each sublayer's output projection keeps."""
    queues = [_removals(sublayer) for sublayer in sublayers]
    kept = [torch.ones(one.outward.in_features // one.group, dtype=torch.bool) for one in sublayers]
    while (
        any(queues)
        and sum(int(mask.sum()) * one.group_weights for mask, one in zip(kept, sublayers, strict=True)) > keep_weights
    ):
        cheapest = min((index for index, queue in enumerate(queues) if queue), key=lambda index: queues[index][0][0])
        kept[cheapest][queues[cheapest].pop(0)[1].cpu()] = False
    return [_columns(mask.nonzero()[:, 0], one.group) for mask, one in zip(kept, sublayers, strict=True)]


def _narrowed(whole: Encoder, kept: list[Tensor], code_width: int) -> Encoder:
    weights = {name: tensor.cpu() for name, tensor in whole.state_dict().items()}
    for index, (heads, neurons) in enumerate(zip(kept[::2], kept[1::2], strict=True)):
        width = whole.settings.heads[index] * whole.settings.head_size
        inward = torch.cat([heads, heads + width, heads + 2 * width])
        for half, rows, columns in (("attention", inward, heads), ("feed_forward", neurons, neurons)):
            name = f"layers.{index}.{half}"
            weights[f"{name}_in.weight"] = weights[f"{name}_in.weight"][rows]
            weights[f"{name}_in.bias"] = weights[f"{name}_in.bias"][rows]
            weights[f"{name}_out.weight"] = weights[f"{name}_out.weight"][:, columns]
    settings = msgspec.structs.replace(
        whole.settings,
        heads=tuple(len(heads) // whole.settings.head_size for heads in kept[::2]),
        feed_forward=tuple(map(len, kept[1::2])),
    )
    if code_width and not settings.code_width:
        settings = msgspec.structs.replace(settings, code_width=code_width)
        weights |= {f"words.{name}": part for name, part in coded(weights.pop("words.weight"), code_width).items()}
    narrow = Encoder(settings, whole.dropout.rate)
    narrow.load_state_dict(weights)
    return narrow


def _refit(model: Model, sublayers: list[Sublayer], narrow: Encoder, batches: list[list[Window]]) -> None:
    whole = model.network
    assert isinstance(whole, Encoder)
    inputs = [pieces for batch in batches if isinstance(pieces := model.inputs(batch), Pieces)]
    targets, paddings = map(list, zip(*(whole.embed(pieces) for pieces in inputs), strict=True))
    states = [narrow.embed(pieces)[0] for pieces in inputs]
    for original, sublayer in zip(sublayers, _sublayers(narrow), strict=True):
        size = sublayer.outward.in_features + 1
        moments, wanted = states[0].new_zeros(size, size), states[0].new_zeros(size, narrow.settings.hidden)
        all_units = []
        for index, pieces in enumerate(inputs):
            with model.autocast():
                total = targets[index] + original.outward(original.units(targets[index], paddings[index]))
                all_units.append(sublayer.units(states[index], paddings[index]))
            targets[index], weights = original.norm(total), original.token_weights[index]
            units = _with_constant(all_units[-1][pieces.mask].float()) * weights
            moments.addmm_(units.T, units)
            wanted.addmm_(units.T, (total - states[index])[pieces.mask] * weights)
        solution = torch.linalg.solve(_damped(moments, _DAMPING / 10).double(), wanted.double())
        sublayer.outward.weight.copy_(solution[:-1].T)
        sublayer.outward.bias.copy_(solution[-1])
        with model.autocast():
            states = [sublayer.norm(x + sublayer.outward(units)) for x, units in zip(states, all_units, strict=True)]
