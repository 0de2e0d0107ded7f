"""Making the model that a recipe starts from, and refusing a recipe that cannot work."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from torch import nn

from demur.augment.neighbours import Neighbours
from demur.errors import DemurError
from demur.inference.tokens import SubwordTokenizer, WordTokenizer
from demur.inference.windows import LONGEST_WINDOW, WindowSettings
from demur.labels.example import Example, vocabulary
from demur.networks.encoder import Encoder
from demur.networks.settings import EncoderSettings, ForeignSettings, WordNetworkSettings, wired_like
from demur.readers.folder import SHIPPED, read_manifest
from demur.training.models import Model
from demur.training.origins import Origin, open_origin
from demur.training.pruning import prune
from demur.training.recipes import Recipe
from demur.training.writing import restore_model
from demur.vectors.sources import open_vectors
from demur.vectors.word_vectors import WordVectors


def starting_point(recipe: Recipe, examples: Sequence[Example]) -> Origin:
    torch.manual_seed(recipe.seed)
    if recipe.init:
        origin = open_origin(recipe.init, recipe.encoder_dropout)
        _require_same_network(recipe, origin.model)
    else:
        assert recipe.network
        origin = Origin(model=Model.build(recipe.network, WordTokenizer(_vectors(recipe, examples), WindowSettings())))
    _set_window(recipe, origin.model)
    if recipe.prune_to:
        settings = origin.model.settings
        if not (isinstance(settings, EncoderSettings) and origin.has_head):
            raise DemurError("prune_to needs a BERT-style QA model as --init.")
        if recipe.code_width and settings.hidden % recipe.code_width:
            raise DemurError(f"code_width must divide the encoder's hidden size, {settings.hidden}.")
    return origin


def _vectors(recipe: Recipe, examples: Sequence[Example]) -> WordVectors:
    assert recipe.vectors
    return open_vectors(recipe.vectors, lambda: vocabulary(examples), recipe.vector_size)


def _require_same_network(recipe: Recipe, model: Model) -> None:
    """A recipe with a network of its own keeps it, dropout included, and takes only the weights."""
    if settings := recipe.network:
        try:
            if not isinstance(model.settings, WordNetworkSettings):
                raise RuntimeError
            settings = wired_like(settings, model.settings)
            network = Model.build(settings, model.tokenizer).network
            network.load_state_dict(model.network.state_dict())
        except RuntimeError as error:
            raise DemurError(
                f"{recipe.init} is another network than this recipe's. To train it as it is, use the recipe finetune."
            ) from error
        model.settings, model.network = settings, network


def _set_window(recipe: Recipe, model: Model) -> None:
    old = model.tokenizer.settings
    length = recipe.window or old.length
    overlap = min(old.overlap, length // 3) if recipe.overlap is None else recipe.overlap
    limit, question = LONGEST_WINDOW, old.question
    if isinstance(model.settings, EncoderSettings | ForeignSettings):
        limit, question = model.settings.positions, max(1, min(question, length // 3))
    if length > limit:
        raise DemurError(
            f"A window of {length:,} tokens is more than this network's {limit:,} positions. Lower window."
        )
    model.tokenizer.settings = WindowSettings(length=length, overlap=0, question=question)
    if overlap >= model.tokenizer.room(question):
        raise DemurError(
            f"A window of {length} tokens has no room for an overlap of {overlap}. Raise window, or lower overlap."
        )
    model.tokenizer.settings = replace(model.tokenizer.settings, overlap=overlap)


def neighbours_for(recipe: Recipe, model: Model, examples: Sequence[Example]) -> Neighbours | None:
    if not recipe.edits and recipe.mixing == "off":
        return None
    if isinstance(model.tokenizer, WordTokenizer):
        return Neighbours(model.tokenizer.vectors)
    return Neighbours(_vectors(recipe, examples) if recipe.vectors else WordVectors.load(SHIPPED["tiny"]))


def pruned(model: Model, recipe: Recipe, examples: Sequence[Example]) -> Model:
    tokenizer = model.tokenizer
    sample = Random(recipe.seed).sample(examples, min(len(examples), recipe.prune_examples))
    windows = [
        next(tokenizer.windows(tokenizer.units(one.question), tokenizer.tokenize(one.context))) for one in sample
    ]
    return prune(model, windows, recipe.prune_to, recipe.code_width)


def freeze(model: Model, layers: int) -> None:
    """The top layer always learns."""
    if layers and isinstance(encoder := model.network, Encoder):
        for module in (encoder.words, encoder.places, encoder.types, encoder.norm, *encoder.layers[:-1][:layers]):
            module.requires_grad_(False)


def as_teacher(model: Model) -> Model:
    assert isinstance(model.network, Encoder)
    for module in model.network.layers.modules():
        if model.bf16 and isinstance(module, nn.Linear):
            module.bfloat16()  # Once, instead of in every step.
    model.network.eval().requires_grad_(False)
    return model


def teacher_beside(student: Model, folder: Path) -> Model | None:
    """The reader in `folder` on the student's device, if it can read the student's own tokens."""
    manifest, tokenizer = read_manifest(folder), student.tokenizer
    if manifest.network.get("kind") != "encoder" or not isinstance(tokenizer, SubwordTokenizer):
        return None
    model = restore_model(folder, manifest)
    assert isinstance(model.tokenizer, SubwordTokenizer)
    same_tokens = model.tokenizer.pieces.get_vocab() == tokenizer.pieces.get_vocab()
    if not same_tokens or manifest.network["positions"] < tokenizer.settings.length:
        return None
    model.network.to(student.device)
    return as_teacher(replace(model, bf16=student.bf16))
