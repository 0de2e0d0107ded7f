"""Where a BERT-style checkpoint keeps each weight of an `Encoder`. Importing this needs no PyTorch."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from demur.networks.settings import EncoderSettings
from demur.vectors.word_vectors import Floats

Config = Mapping[str, Any]
"""A checkpoint's config.json."""

_LIKE_BERT = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert", "electra")
_COUNTS_FROM_PADDING = ("roberta", "xlm-roberta", "camembert", "mpnet", "longformer")
"""These number their positions from after the padding id."""

_BERT_LAYER = {
    "attention_in": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attention_out": ("attention.output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "feed_forward_in": ("intermediate.dense",),
    "feed_forward_out": ("output.dense",),
    "feed_forward_norm": ("output.LayerNorm",),
}
_DISTILBERT_LAYER = {
    "attention_in": ("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    "attention_out": ("attention.out_lin",),
    "attention_norm": ("sa_layer_norm",),
    "feed_forward_in": ("ffn.lin1",),
    "feed_forward_out": ("ffn.lin2",),
    "feed_forward_norm": ("output_layer_norm",),
}


def is_plain_bert(config: Config) -> bool:
    return (
        config.get("model_type") in _LIKE_BERT
        and config.get("hidden_act", config.get("activation", "gelu")) == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


def skipped_positions(config: Config) -> int:
    return int(config.get("pad_token_id", 1)) + 1 if config.get("model_type") in _COUNTS_FROM_PADDING else 0


def as_encoder(
    config: Config, stored: Mapping[str, Floats], takes_types: bool
) -> tuple[EncoderSettings, dict[str, Floats]]:
    """Raises KeyError with the name of a weight that is missing."""
    theirs = {_bare(name): array for name, array in stored.items()}
    distilled = config["model_type"] == "distilbert"
    stack, names = ("transformer", _DISTILBERT_LAYER) if distilled else ("encoder", _BERT_LAYER)
    layers = range(config["n_layers" if distilled else "num_hidden_layers"])
    heads, words = (
        config["n_heads" if distilled else "num_attention_heads"],
        theirs["embeddings.word_embeddings.weight"],
    )
    types = theirs.get("embeddings.token_type_embeddings.weight", np.zeros_like(words[:1]))
    weights = {
        "words.weight": words,
        "places.weight": theirs["embeddings.position_embeddings.weight"][skipped_positions(config) :],
        "types.weight": types if takes_types else types[:1],
    }
    is_narrow = "embeddings_project.weight" in theirs
    for part in ("weight", "bias"):
        weights[f"norm.{part}"] = theirs[f"embeddings.LayerNorm.{part}"]
        weights[f"head.{part}"] = theirs[f"qa_outputs.{part}"]
        if is_narrow:
            weights[f"widening.{part}"] = theirs[f"embeddings_project.{part}"]
        for layer in layers:
            for ours, sources in names.items():
                found = [theirs[f"{stack}.layer.{layer}.{source}.{part}"] for source in sources]
                weights[f"layers.{layer}.{ours}.{part}"] = np.concatenate(found)
    hidden = weights["head.weight"].shape[1]
    settings = EncoderSettings(
        vocabulary=len(words),
        hidden=hidden,
        positions=len(weights["places.weight"]),
        types=len(weights["types.weight"]),
        head_size=hidden // heads,
        heads=(heads,) * len(layers),
        feed_forward=tuple(len(weights[f"layers.{layer}.feed_forward_in.bias"]) for layer in layers),
        epsilon=config.get("layer_norm_eps", 1e-12),
        embedding=words.shape[1] if is_narrow else 0,
    )
    return settings, weights


def _bare(name: str) -> str:
    """Without the family's prefix, and with the first BERT release's names for a norm brought up to date."""
    family, _, rest = name.partition(".")
    name = rest if family in _LIKE_BERT else name
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
