"""Where a model comes from: random weights, a reader, or a Hugging Face checkpoint."""

import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import tokenizers

from demur.data.hub import fetch_checkpoint
from demur.errors import DemurError
from demur.inference.tokens import SubwordTokenizer
from demur.inference.windows import WindowSettings
from demur.networks.pretrained import read_pretrained
from demur.readers.folder import SHIPPED, find_reader, read_manifest, trained_questions
from demur.readers.manifest import DEFAULT_ANSWER_WORDS
from demur.text.scripts import count_scripts
from demur.training.export.writing import restore_model
from demur.training.models import Model

_ENCODER_WINDOW = 384
_TOKENS_OF_A_KNOWN_SCRIPT = 1000


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A model, and what is known of its past."""

    model: Model
    has_head: bool = True
    declines: bool | None = False
    scripts: list[str] = field(default_factory=list)
    questions: set[bytes] = field(default_factory=set)
    max_answer_words: int = DEFAULT_ANSWER_WORDS


def open_origin(name: str, encoder_dropout: float) -> Origin:
    folder = find_reader(name)
    if folder is None:
        return from_checkpoint(fetch_checkpoint(name), name, encoder_dropout)
    manifest = read_manifest(folder)
    if manifest.members:
        raise DemurError(f"{name} is an ensemble, which cannot be trained. Name one member, or use it as --teacher.")
    return Origin(
        model=restore_model(folder, manifest, encoder_dropout),
        declines=manifest.declines,
        scripts=manifest.scripts,
        questions=trained_questions(folder),
        max_answer_words=manifest.max_answer_words,
    )


def from_checkpoint(folder: Path, name: str, encoder_dropout: float = 0) -> Origin:
    pretrained = read_pretrained(folder, name)
    length = min(_ENCODER_WINDOW, pretrained.settings.positions)
    window = WindowSettings(length=length, overlap=length // 3, question=min(64, length // 3))
    model = Model.build(pretrained.settings, SubwordTokenizer(pretrained.pieces, window), encoder_dropout)
    model.network.load_state_dict(pretrained.weights)
    declines = _squad_declines(folder, name) if pretrained.has_head else None
    return Origin(
        model=model,
        has_head=pretrained.has_head,
        declines=declines if pretrained.has_head else False,
        scripts=_scripts(pretrained.pieces),
        questions=set() if declines is None else trained_questions(SHIPPED["tiny"]),
    )


def _squad_declines(folder: Path, name: str) -> bool | None:
    """True for SQuAD 2.0, False for 1.1 alone, None if neither its card's data sets nor its name mention SQuAD."""
    card = folder / "README.md"
    header = card.read_text("utf-8", "replace").partition("\n---")[0] if card.is_file() else ""
    base = json.loads((folder / "config.json").read_bytes()).get("_name_or_path", "")
    said = f"{Path(name).name} {Path(base).name} {header}".lower().translate(str.maketrans("", "", "-_ "))
    return any(mark in said for mark in ("squad2", "squadv2")) if "squad" in said else None


def _scripts(pieces: tokenizers.Tokenizer) -> list[str]:
    spellings = pieces.decode_batch([[piece] for piece in range(pieces.get_vocab_size())])
    counts = Counter(script for spelling in spellings for script in count_scripts(spelling))
    return sorted(
        script for script, count in counts.items() if count >= min(_TOKENS_OF_A_KNOWN_SCRIPT, counts.total() / 10)
    )
