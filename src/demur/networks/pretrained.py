"""Hugging Face checkpoints as networks."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

import tokenizers
import torch
from safetensors import SafetensorError
from torch import Tensor, nn

from demur.errors import DemurError, first_line
from demur.networks.bert_layout import as_encoder, is_plain_bert, skipped_positions
from demur.networks.encoder import Encoder, Pieces
from demur.networks.settings import EncoderSettings, ForeignSettings


class Foreign(nn.Module):
    """An encoder that transformers' own code runs."""

    def __init__(self, settings: ForeignSettings) -> None:
        from transformers import AutoConfig, AutoModelForQuestionAnswering

        super().__init__()
        self.takes_types = settings.takes_types
        config = AutoConfig.for_model(**json.loads(settings.config))
        self.model = AutoModelForQuestionAnswering.from_config(
            config, attn_implementation="eager", trust_remote_code=False, dtype=torch.float32
        )

    def forward(self, pieces: Pieces) -> Tensor:
        types = {"token_type_ids": pieces.types} if self.takes_types else {}
        output = self.model(input_ids=pieces.ids, attention_mask=pieces.mask.long(), **types)
        return pieces.of_context(torch.stack([output.start_logits, output.end_logits], dim=1))


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    settings: EncoderSettings | ForeignSettings
    weights: dict[str, Tensor]
    pieces: tokenizers.Tokenizer
    has_head: bool
    """Without one, the span head's weights are random."""


def read_pretrained(folder: Path, name: str) -> Pretrained:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model, loading = transformers.AutoModelForQuestionAnswering.from_pretrained(
            folder,
            num_labels=2,  # A start and an end, also where the encoder was a ranker or a classifier.
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            dtype=torch.float32,
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise DemurError(
            f"{name} cannot be loaded as an extractive QA model ({first_line(error)}). "
            "Name an encoder that transformers knows without remote code."
        ) from error
    missing = sorted(loading["missing_keys"])
    if lacking := [key for key in missing if key.startswith(f"{model.base_model_prefix}.") and "pooler" not in key]:
        raise DemurError(
            f"{name} lacks weights that its config.json calls for, such as {lacking[0]}. Get a fresh copy."
        )
    pieces, takes_types = _read_tokenizer(folder, name)
    config = model.config
    positions = max(getattr(config, "max_position_embeddings", 0), 0) - skipped_positions(config.to_dict()) or 512
    settings: EncoderSettings | ForeignSettings
    if is_plain_bert(config.to_dict()):
        stored = {key: value.numpy() for key, value in model.state_dict().items()}
        settings, arrays = as_encoder(config.to_dict(), stored, takes_types)
        weights = {key: torch.from_numpy(array) for key, array in arrays.items()}
    else:
        settings = ForeignSettings(config=config.to_json_string(False), positions=positions, takes_types=takes_types)
        weights = {f"model.{key}": value for key, value in model.state_dict().items()}
    has_head = not any("qa_outputs" in key or key.startswith("classifier") for key in missing)
    return Pretrained(settings=settings, weights=weights, pieces=pieces, has_head=has_head)


def _read_tokenizer(folder: Path, name: str) -> tuple[tokenizers.Tokenizer, bool]:
    from transformers import AutoTokenizer

    remedy = "Save a fast tokenizer (tokenizer.json) into the checkpoint's folder."
    # Given no vocabulary, transformers makes a tokenizer that knows no word.
    if not any(re.fullmatch(r"tokenizer\.json|vocab\..*|.*\.model", file.name) for file in folder.iterdir()):
        raise DemurError(f"{name} has no tokenizer. {remedy}")
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        pieces = tokenizers.Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    except Exception as error:  # The tokenizers library raises a bare Exception.
        raise DemurError(f"{name} has no usable fast tokenizer ({first_line(error)}). {remedy}") from error
    return pieces, "token_type_ids" in tokenizer.model_input_names


def build_encoder(settings: EncoderSettings | ForeignSettings, dropout: float) -> nn.Module:
    return Encoder(settings, dropout) if isinstance(settings, EncoderSettings) else Foreign(settings)
