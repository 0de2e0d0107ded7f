"""What a Hugging Face checkpoint says of itself, and a BERT-style one read without transformers."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from safetensors import SafetensorError, safe_open

from demur.errors import DemurError, first_line
from demur.files import MEGABYTE, decode, read_bytes
from demur.inference.windows import WindowSettings
from demur.networks.bert_layout import Config, as_encoder, is_plain_bert
from demur.networks.settings import EncoderSettings
from demur.text.scripts import count_scripts
from demur.vectors.word_vectors import Floats

LARGEST_NETWORK = 2**31 - 50 * MEGABYTE
"""In bytes."""

_WINDOWED = ("longformer", "led", "reformer")
_ENCODER_WINDOW = 384
_TOKENS_OF_A_KNOWN_SCRIPT = 1000


def settings_file(folder: Path, name: str = "config.json") -> dict[str, Any]:
    """Empty if there is none."""
    try:
        return (
            dict(json.loads(decode(read_bytes(path, 50 * MEGABYTE), path))) if (path := folder / name).exists() else {}
        )
    except (json.JSONDecodeError, TypeError) as error:
        raise DemurError(f"{path} is damaged ({first_line(error)}). Get a fresh copy.") from error


def is_read_directly(folder: Path) -> bool:
    has_vocabulary = any((folder / name).exists() for name in ("tokenizer.json", "vocab.txt", "merges.txt"))
    return has_vocabulary and is_plain_bert(settings_file(folder))


def require_convertible(folder: Path, name: str, precision: str) -> None:
    """From config.json alone, so that a checkpoint is refused before its weights are downloaded."""
    config = settings_file(folder)
    if config.get("model_type") in _WINDOWED:
        raise DemurError(
            f"{name} is a {config['model_type']}, whose windowed attention cannot be exported. Choose a BERT-style "
            "model: demur reads long texts in passages with any of them."
        )
    hidden = config.get("hidden_size") or config.get("dim") or 0
    layers = config.get("num_hidden_groups") or config.get("num_hidden_layers") or config.get("n_layers") or 0
    inner = config.get("intermediate_size") or 4 * hidden
    weights = config.get("vocab_size", 0) * (config.get("embedding_size") or hidden) + layers * hidden * (
        4 * hidden + 2 * inner
    )
    can_be_int8 = is_read_directly(folder) and weights < LARGEST_NETWORK
    if 4 * weights > LARGEST_NETWORK and not (can_be_int8 and precision == "int8"):
        raise DemurError(
            f"{name} has about {weights / 1e6:,.0f} million weights, over the 2 GB that one ONNX file holds. "
            + ("It runs in int8 only." if can_be_int8 else "Choose a smaller model.")
        )


def read_bert(folder: Path, name: str) -> tuple[EncoderSettings, dict[str, Floats], tokenizers.Tokenizer]:
    config, stored = settings_file(folder), _weights(folder, name)
    if "qa_outputs.weight" not in stored:
        raise no_head(name)
    try:
        settings, weights = as_encoder(config, stored, takes_types=config["model_type"] in ("bert", "electra"))
    except KeyError as error:
        raise DemurError(f"{name} lacks {error}, which a {config['model_type']} needs. Get a fresh copy.") from error
    try:
        return settings, weights, _tokenizer(folder, config)
    except Exception as error:  # The tokenizers library raises a bare Exception.
        raise DemurError(f"{name} has no usable tokenizer ({first_line(error)}). Get a fresh copy.") from error


def no_head(name: str) -> DemurError:
    return DemurError(
        f"{name} has no question-answering head, so it cannot answer. "
        f"Train one with: demur train finetune --init {name} --out DIR"
    )


def _weights(folder: Path, name: str) -> dict[str, Floats]:
    import ml_dtypes  # noqa: F401  It teaches NumPy bfloat16.

    stored: dict[str, Floats] = {}
    try:
        for path in sorted(folder.glob("model*.safetensors")):
            with safe_open(path, framework="numpy") as file:
                stored |= {key: file.get_tensor(key).astype(np.float32, copy=False) for key in file.offset_keys()}
    except (OSError, SafetensorError) as error:
        raise DemurError(f"{name} cannot be loaded ({first_line(error)}). Get a fresh copy.") from error
    return stored


def _tokenizer(folder: Path, config: Config) -> tokenizers.Tokenizer:
    if (folder / "tokenizer.json").exists():
        return tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    options = settings_file(folder, "tokenizer_config.json")
    built: Any
    if (folder / "vocab.txt").exists():
        lowercase, accents = options.get("do_lower_case", True), options.get("strip_accents")
        built = tokenizers.BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=lowercase, strip_accents=accents)
    else:
        spaced = bool(options.get("add_prefix_space"))
        built = tokenizers.ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"), spaced)
        closing, opening = ((mark, built.token_to_id(mark)) for mark in ("</s>", "<s>"))
        built.post_processor = tokenizers.processors.RobertaProcessing(closing, opening, add_prefix_space=spaced)
    return tokenizers.Tokenizer.from_str(built.to_str())


def window_for(positions: int) -> WindowSettings:
    length = min(_ENCODER_WINDOW, positions)
    return WindowSettings(length=length, overlap=length // 3, question=min(64, length // 3))


def squad_declines(folder: Path, name: str) -> bool | None:
    """True for SQuAD 2.0, False for 1.1 alone, None if neither its card's data sets nor its name mention SQuAD."""
    card = folder / "README.md"
    header = card.read_text("utf-8", "replace").partition("\n---")[0] if card.is_file() else ""
    base = settings_file(folder).get("_name_or_path", "")
    said = f"{Path(name).name} {Path(base).name} {header}".lower().translate(str.maketrans("", "", "-_ "))
    return any(mark in said for mark in ("squad2", "squadv2")) if "squad" in said else None


def scripts_of(pieces: tokenizers.Tokenizer) -> list[str]:
    spellings = pieces.decode_batch([[piece] for piece in range(pieces.get_vocab_size())])
    counts = Counter(script for spelling in spellings for script in count_scripts(spelling))
    return sorted(
        script for script, count in counts.items() if count >= min(_TOKENS_OF_A_KNOWN_SCRIPT, counts.total() / 10)
    )
