"""Turning a Hugging Face QA checkpoint into a reader's folder."""

from pathlib import Path
from typing import Any

import msgspec

from demur.errors import DemurError, warn
from demur.files import staged
from demur.readers.folder import write_manifest, write_trained_questions
from demur.readers.manifest import Manifest, Precision
from demur.training.export.writing import write_by_probes
from demur.training.origins import from_checkpoint


def save_checkpoint(model: Any, tokenizer: Any, folder: str) -> None:
    """Of a transformers model in memory. `tokenizer` is an object, a name, or None for the model's own."""
    from transformers import AutoTokenizer

    if not hasattr(tokenizer, "save_pretrained"):
        if not (source := tokenizer or model.name_or_path):
            raise DemurError("The model came without a tokenizer. Pass it as tokenizer=.")
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def convert(checkpoint: Path, name: str, destination: Path, precision: Precision) -> None:
    origin = from_checkpoint(checkpoint, name)
    if not origin.has_head:
        raise DemurError(
            f"{name} has no question-answering head, so it cannot answer. "
            f"Train one with: demur train finetune --init {name} --out DIR"
        )
    with staged(destination) as folder:
        written = write_by_probes(origin.model, folder, precision)
        if written != precision:
            warn(f"In int8, {name} answers the built-in questions differently, so it runs in fp32.")
        write_trained_questions(folder, origin.questions)
        manifest = Manifest(
            name=name,
            kind="pieces",
            window=origin.model.tokenizer.settings,
            precision=written,
            network=msgspec.to_builtins(origin.model.settings),
            declines=origin.declines,
            scripts=origin.scripts,
        )
        write_manifest(folder, manifest)
