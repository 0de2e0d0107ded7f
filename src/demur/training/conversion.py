"""Exporting the checkpoints that only transformers' own code can run."""

from pathlib import Path
from typing import Any

from demur.errors import DemurError
from demur.export.checkpoints import no_head
from demur.export.conversion import Exported
from demur.inference.tokens import SubwordTokenizer
from demur.training.origins import from_checkpoint
from demur.training.writing import export_graph


def save_checkpoint(model: Any, tokenizer: Any, folder: str) -> None:
    """Of a transformers model in memory. `tokenizer` is an object, a name, or None for the model's own."""
    from transformers import AutoTokenizer

    if not hasattr(tokenizer, "save_pretrained"):
        if not (source := tokenizer or model.name_or_path):
            raise DemurError("The model came without a tokenizer. Pass it as tokenizer=.")
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def export_by_tracing(checkpoint: Path, name: str) -> Exported:
    origin = from_checkpoint(checkpoint, name)
    if not origin.has_head:
        raise no_head(name)
    assert isinstance(origin.model.tokenizer, SubwordTokenizer)
    return Exported(origin.model.settings, origin.model.tokenizer, export_graph(origin.model))
