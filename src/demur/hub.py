"""Checkpoints, by folder or by name on the Hugging Face Hub."""

import sys
from contextlib import nullcontext
from pathlib import Path

from demur.errors import DemurError, first_line

# No pickle and no code is ever fetched.
_WEIGHTS = ["model.safetensors", "model-*.safetensors", "model.safetensors.index.json"]
_OTHER_FILES = [
    "config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "spm.model",
    "spiece.model",
    "sentencepiece.bpe.model",
    "README.md",
]


def fetch_checkpoint(name: str, weights: bool = True) -> Path:
    """The folder that holds the checkpoint. A Hub name may end in `@revision`."""
    folder = Path(name) if Path(name).is_dir() else _download(name, _OTHER_FILES + _WEIGHTS * weights)
    if not (folder / "config.json").is_file():
        raise DemurError(f"{name} has no config.json, so it is no checkpoint. Check the name.")
    if weights and not any(folder.glob("*.safetensors")):
        raise DemurError(
            f"{name} has no safetensors weights, and demur runs no pickle. If you trust it, load it with "
            "transformers, write it with save_pretrained() and name that folder."
        )
    return folder


def _download(name: str, files: list[str]) -> Path:
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    repository, _, revision = name.partition("@")
    try:
        with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
            return Path(snapshot_download(repository, revision=revision or None, allow_patterns=files))
    except errors.GatedRepoError as error:
        raise DemurError(
            f"{name} is a gated model. Accept its terms on its Hugging Face page, and set HF_TOKEN to your token."
        ) from error
    except (errors.HFValidationError, errors.RepositoryNotFoundError, errors.RevisionNotFoundError) as error:
        raise DemurError(
            f"{name} is neither on this disk nor on the Hugging Face Hub. Check the name; "
            "for a private model, set HF_TOKEN."
        ) from error
    except Exception as error:  # The HTTP client under huggingface_hub, and so its errors, differ by release.
        raise DemurError(
            f"{name} is not on this disk, and the Hugging Face Hub did not supply it ({first_line(error)}). "
            "Check the name and the network, or name a local folder."
        ) from error
