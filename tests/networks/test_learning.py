"""Each network must learn to match words in texts that it has never seen. Fitting a few examples would not show it."""

from random import Random

import numpy as np
import pytest
import torch
from msgspec.structs import replace

from demur.inference.tokens import WordTokenizer
from demur.inference.windows import WindowSettings
from demur.networks import embedding, qanet
from demur.networks.layers import sinusoids
from demur.networks.settings import QanetSettings
from demur.training.models import Model
from demur.training.recipes import RECIPES
from demur.vectors.word_vectors import WordVectors, quantise_rows

NETWORKS = {recipe.network: name for name, recipe in reversed(RECIPES.items()) if recipe.network}
WORDS = [f"{first}{second}" for first in "bcdfghjklm" for second in "aeiouyrstn"]
LENGTH = 14


def next_word_task(tokenizer, random, count):
    """The question is two neighbouring words of a random text, and the answer is the word after them."""
    windows, answers = [], []
    for _ in range(count):
        words, place = random.sample(WORDS, LENGTH), random.randrange(LENGTH - 2)
        windows += tokenizer.windows(words[place : place + 2], tokenizer.tokenize(" ".join(words)))
        answers.append([place + 3] * 2)
    return windows, torch.tensor(answers)


def built(settings, spread):
    table = np.random.default_rng(0).normal(0, spread, (len(WORDS), 32)).astype(np.float32)
    return Model.build(settings, WordTokenizer(WordVectors(*quantise_rows(table), WORDS), WindowSettings()))


def accuracy_after_training(settings, most_steps):
    torch.manual_seed(0)
    small = {"hidden": 32, "character_size": 4, "character_channels": min(8, settings.character_channels)}
    settings = replace(settings, **small, **{"blocks": 1} if isinstance(settings, QanetSettings) else {})
    model = built(settings, spread=0.4)  # GloVe's spread.
    random, optimiser = Random(0), torch.optim.Adam(model.network.parameters(), 0.003, fused=True)
    unseen, expected = next_word_task(model.tokenizer, random, 200)
    for step in range(1, most_steps + 1):
        windows, answers = next_word_task(model.tokenizer, random, 32)
        logits = model.network.train()(model.inputs(windows, step=1))
        torch.nn.functional.cross_entropy(logits.transpose(1, 2), answers).backward()
        optimiser.step()
        optimiser.zero_grad()
        if step % 20 == 0:
            with torch.no_grad():
                found = model.network.eval()(model.inputs(unseen, step=1)).argmax(-1)
            if (accuracy := float((found == expected).all(dim=1).float().mean())) >= 0.95:
                break
    return accuracy


@pytest.mark.parametrize("settings", NETWORKS, ids=NETWORKS.values())
def test_each_network_learns_to_find_the_word_after_the_question_s(settings):
    assert accuracy_after_training(settings, most_steps=400) >= 0.95


@pytest.mark.parametrize(("name", "module"), [("qanet-absolute", qanet), ("bidaf-char-attn", embedding)])
def test_the_words_are_louder_than_the_sinusoids_however_small_their_vectors(name, module, monkeypatch):
    ratios = []

    def measured(x):
        ratios.append(x[:, 1:].detach().std() / sinusoids(x).square().mean().sqrt())
        return sinusoids(x)

    monkeypatch.setattr(module, "sinusoids", measured)
    torch.manual_seed(0)
    model = built(RECIPES[name].network, spread=0.02)
    model.network.eval()(model.inputs(next_word_task(model.tokenizer, Random(0), 4)[0], step=1))
    assert ratios[0] > 1
