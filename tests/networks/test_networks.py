import math

import numpy as np
import pytest
import torch
from corpus import LIGHTHOUSE, facts
from msgspec.structs import replace

from demur.inference.tokens import WordTokenizer
from demur.inference.windows import WindowSettings
from demur.networks.attention import AdditiveAttention, ContextQueryAttention, SelfAttention
from demur.networks.bidaf import Bidaf
from demur.networks.layers import Dropout, masked_softmax
from demur.networks.qanet import Qanet
from demur.networks.settings import QanetSettings
from demur.training.models import Model
from demur.training.recipes import RECIPES
from demur.vectors.sources import open_vectors

NETWORKS = {recipe.network: name for name, recipe in reversed(RECIPES.items()) if recipe.network}


@pytest.fixture(params=NETWORKS, ids=NETWORKS.values())
def model(request, files):
    torch.manual_seed(0)
    settings = replace(request.param, blocks=2) if isinstance(request.param, QanetSettings) else request.param
    return Model.build(settings, WordTokenizer(open_vectors(str(files / "vectors.txt"), set), WindowSettings()))


def windows(model):
    pairs = [("Who?", facts(1)[0].context), ("Who built the lighthouse on the reef, and when?", LIGHTHOUSE[:300])]
    tokenizer = model.tokenizer
    return [next(tokenizer.windows(tokenizer.units(question), tokenizer.tokenize(text))) for question, text in pairs]


@torch.no_grad()
def test_evaluation_has_no_dropout_and_no_padding_leaks_in(model):
    short, long = windows(model)
    model.network.eval()
    alone = model.network(model.inputs([short], step=1))[0]
    assert torch.allclose(alone, model.logits([short, long])[0, :, : alone.shape[1]], atol=1e-4)


def test_every_weight_gets_a_gradient(model):
    model.network.eval()
    model.logits(windows(model)).log_softmax(-1)[:, :, 3].sum().backward()
    sizes = {name: float(weight.grad.abs().max()) for name, weight in model.network.named_parameters()}
    # A shift of all logits alike changes no probability.
    assert {name for name, size in sizes.items() if not 1e-7 < size < math.inf} <= {"stack_norm.bias"}


@pytest.mark.parametrize(
    ("recipe", "millions"),
    [("bidaf", 1.4), ("bidaf-char", 1.7), ("bidaf-char-attn", 2), ("qanet-absolute", 1), ("qanet-relative", 1.4)],
)
def test_a_published_network_has_about_its_published_size(recipe, millions):
    settings = RECIPES[recipe].network
    network = (Qanet if isinstance(settings, QanetSettings) else Bidaf)(settings, vector_size=300)
    assert sum(weight.numel() for weight in network.parameters()) == pytest.approx(millions * 1e6, rel=0.15)


@pytest.mark.parametrize(("reach", "length", "per_head"), [(2, 6, False), (2, 6, True), (400, 6, True), (400, 1, True)])
@torch.no_grad()
def test_relative_attention_is_its_equation(reach, length, per_head):
    torch.manual_seed(0)
    layer, x = SelfAttention(8, heads=2, max_distance=reach, per_head=per_head), torch.randn(length, 8)
    q, k, v = layer.inward(x).view(length, 3, 2, 4).unbind(1)
    rows = []
    for i in range(length):
        a = layer.distances[[max(-reach, min(reach, i - j)) + reach for j in range(length)]]
        a = a.view(length, -1, 4).expand(length, 2, 4)
        heads = [((k[:, h] + a[:, h]) @ q[i, h] / math.sqrt(4)).softmax(0) @ v[:, h] for h in range(2)]
        rows.append(layer.outward(torch.cat(heads)))
    assert torch.allclose(layer(x[None], torch.ones(1, length, dtype=torch.bool))[0], torch.stack(rows), atol=1e-5)


def test_self_matching_is_its_equation_and_keeps_no_cube():
    torch.manual_seed(0)
    layer, p = AdditiveAttention(6, 32), torch.randn(3, 5, 6)
    layer.floats_at_once, kept = 1, []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda tensor: kept.append(tensor.dim()) or tensor, lambda tensor: tensor
    ):
        weights = layer(p, p, torch.ones(3, 5, dtype=torch.bool))
    s = [
        [[layer.v(torch.tanh(layer.of_key(key) + layer.of_query(query))).item() for key in row] for query in row]
        for row in p
    ]
    assert torch.allclose(weights, torch.tensor(s).softmax(-1), atol=1e-6)
    assert max(kept) == 3


@torch.no_grad()
def test_context_query_attention_is_its_equation():
    layer, c, q = ContextQueryAttention(4, 0), torch.randn(5, 4), torch.randn(3, 4)
    w = torch.cat([layer.context_weight[:, 0], layer.query_weight[:, 0], layer.product_weight])
    s = torch.tensor([[w @ torch.cat([one, other, one * other]) for other in q] for one in c])
    a, b = s.softmax(1) @ q, s.softmax(1) @ s.softmax(0).T @ c
    found = layer(c[None], q[None], torch.ones(1, 5, dtype=torch.bool), torch.ones(1, 3, dtype=torch.bool), None)
    assert torch.allclose(found[0], torch.cat([c, a, c * a, c * b], dim=1), atol=1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_masks_fit_half_precision_even_when_a_row_is_all_masked(dtype):
    weights = masked_softmax(torch.ones(2, 2, dtype=dtype), torch.tensor([[True, False], [False, False]]))
    assert weights.tolist() == [[1, 0], [0.5, 0.5]]


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.2)(torch.ones(100_001))
    assert np.allclose([(dropped == 0).float().mean(), dropped.mean()], [0.2, 1], atol=0.01)
