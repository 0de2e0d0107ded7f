"""What a run trains, on which questions and into which folder. Planning one needs no PyTorch."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from demur import downloads
from demur.digests import digest
from demur.errors import DemurError, count_of, warn
from demur.labels.example import Example, split_by_paragraph
from demur.labels.labelled.loading import trainable
from demur.migration import UNNAMED
from demur.networks.settings import NetworkSettings, wired_like
from demur.readers.folder import MANIFEST, question_mark
from demur.readers.manifest import Manifest
from demur.retrieval.scope import Scope
from demur.saving import require_free_folder
from demur.tasks.files_named import read_questions
from demur.training.mixture import Share, is_mixture, read_mixture
from demur.training.recipes import Recipe

_MOST_HELD_OUT = 6000


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    recipe: Recipe
    train: list[Example]
    dev: list[Example]
    train_name: str
    held_out: bool
    """Whether `dev` was taken out of the training file, and so must be written down."""
    out: Path
    shares: Sequence[Share] = ()
    """Of a mixture's sets."""
    keeps_scorer: bool = False
    """Whether the reader decides as the one that it starts from does, with the same floors. So it fits a short run."""

    def beside(self, suffix: str) -> Path:
        return self.out.resolve().with_name(self.out.resolve().name + suffix)

    def validation(self) -> list[Example]:
        """A sample of `dev`, to which each set of a mixture gives about as many questions."""
        sets: dict[str, list[Example]] = {}
        for example in self.dev:
            sets.setdefault(example.id.partition("/")[0] if self.shares and self.held_out else "", []).append(example)
        most = max(1, self.recipe.validation_questions // len(sets))
        samples = [
            (len(own) > most and split_by_paragraph(own, most, self.recipe.seed)[0]) or own for own in sets.values()
        ]
        return [example for sample in samples for example in sample]

    def makes_unanswerables(self) -> bool:
        chances = [share.edits or self.recipe.everyday for share in self.shares] or [self.recipe.everyday]
        return self.recipe.edits or any(one.distract for one in chances)

    def continuing(self, fingerprint: object, network: object) -> "Job | None":
        """This job as the run with that fingerprint and network had it, or None if that run was another."""
        own = self.recipe.network and wired_like(self.recipe.network, network)
        theirs = replace(self, recipe=msgspec.structs.replace(self.recipe, network=own))
        return next((job for job in (self, theirs) if job.fingerprint() == fingerprint), None)

    def made(self, manifest: Manifest) -> bool:
        network = manifest.network and msgspec.convert(manifest.network, NetworkSettings)
        return bool(self.continuing(manifest.trained_on.get("fingerprint"), network))

    def fingerprint(self) -> str:
        """Settings at their defaults are left out, so that a release can add one and still resume old runs."""
        defaults = msgspec.to_builtins(Recipe(epochs=1)) | {"epochs": None}
        settings = {key: value for key, value in msgspec.to_builtins(self.recipe).items() if value != defaults[key]}
        if network := self.recipe.network:
            plain = msgspec.to_builtins(type(network)()) | UNNAMED[settings["network"]["kind"]] | {"kind": None}
            settings["network"] = {key: value for key, value in settings["network"].items() if value != plain[key]}
        total = hashlib.sha256(msgspec.json.encode([settings, len(self.train), *self.shares], order="sorted"))
        for example in (*self.train, *self.dev):
            total.update(
                digest(example.question, example.context, *(f"{gold.start} {gold.text}" for gold in example.answers))
            )
        return total.hexdigest()[:32]


def require_a_start(name: str, recipe: Recipe, out: Path) -> None:
    if not (out / MANIFEST).is_file():
        require_free_folder(out)
    if not recipe.init and not (recipe.network and recipe.vectors):
        raise DemurError(f"The recipe {name} needs a model to start from. Name a reader or a checkpoint with --init.")


def plan_job(
    name: str,
    recipe: Recipe,
    out: Path,
    train_file: Path | None,
    dev_file: Path | None,
    documents: Scope | None = None,
) -> Job:
    documents = documents or Scope()
    require_a_start(name, recipe, out)
    if train_file is None:
        train_file, dev_file = downloads.squad_file("train"), dev_file or downloads.squad_file("dev")
    mixture = read_mixture(train_file, 0 if dev_file else recipe.held_out) if is_mixture(train_file) else None
    train = mixture.train if mixture else trainable(read_questions(train_file, documents, located=True)[0])
    if dev_file:
        dev = [one for one in read_questions(dev_file, documents, located=True)[0].examples if one.context]
        marks = set(map(question_mark, train))
        if shared := sum(question_mark(example) in marks for example in dev):
            warn(f"{dev_file} shares {count_of(shared, 'question')} with {train_file}, so its scores will flatter.")
    elif mixture:
        dev = mixture.dev
    else:
        dev, train = split_by_paragraph(train, min(round(recipe.held_out * len(train)), _MOST_HELD_OUT), recipe.seed)
    if not dev:
        cause = "holds nothing out" if mixture else "has one paragraph, so none can be held out"
        raise DemurError(f"{train_file} {cause}. Add more, or name a --dev file.")
    return Job(
        name=name,
        recipe=recipe,
        train=train,
        dev=dev,
        train_name=train_file.name,
        held_out=not dev_file,
        out=out,
        shares=mixture.shares if mixture else (),
    )
