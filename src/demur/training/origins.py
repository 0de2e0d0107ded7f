"""Where a model comes from: random weights, a reader, or a Hugging Face checkpoint."""

from dataclasses import dataclass, field
from pathlib import Path

from demur.errors import DemurError
from demur.export.checkpoints import require_convertible, scripts_of, squad_declines, window_for
from demur.hub import fetch_checkpoint
from demur.inference.tokens import SubwordTokenizer
from demur.networks.pretrained import read_pretrained
from demur.readers.folder import SHIPPED, find_reader, read_manifest, trained_questions
from demur.readers.manifest import DEFAULT_ANSWER_WORDS, Manifest
from demur.training.models import Model
from demur.training.writing import restore_model


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A model, and what is known of its past."""

    model: Model
    has_head: bool = True
    declines: bool | None = False
    scripts: list[str] = field(default_factory=list)
    questions: set[bytes] = field(default_factory=set)
    max_answer_words: int = DEFAULT_ANSWER_WORDS
    manifest: Manifest | None = None
    """Of a reader."""


def open_origin(name: str, encoder_dropout: float) -> Origin:
    folder = find_reader(name)
    if folder is None:
        require_convertible(fetch_checkpoint(name, weights=False), name, "fp32")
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
        manifest=manifest,
    )


def from_checkpoint(folder: Path, name: str, encoder_dropout: float = 0) -> Origin:
    pretrained = read_pretrained(folder, name)
    window = window_for(pretrained.settings.positions)
    model = Model.build(pretrained.settings, SubwordTokenizer(pretrained.pieces, window), encoder_dropout)
    model.network.load_state_dict(pretrained.weights)
    declines = squad_declines(folder, name) if pretrained.has_head else None
    return Origin(
        model=model,
        has_head=pretrained.has_head,
        declines=declines if pretrained.has_head else False,
        scripts=scripts_of(pretrained.pieces),
        questions=set() if declines is None else trained_questions(SHIPPED["tiny"]),
    )
