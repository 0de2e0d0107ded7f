"""The folders that a rate on documents must hold on. No network was trained on any of them."""

import json
from collections.abc import Iterator
from pathlib import Path

from demur.answering.request import request_on
from demur.documents.extraction import FORMATS
from demur.labels.example import Example
from demur.retrieval.collection import Collection
from demur.retrieval.listing import Listing
from demur.retrieval.scope import Scope
from recipes.mixture.debian import unpacked
from recipes.scorer.trials import Trial, trial_of

PUBLIC = ("manuals", "people/tv-manual", "people/privacy-policies")
"""In DATA. Each holds `documents/` and `questions.jsonl`."""

TREES = {
    "celery": ("python-celery-doc", "usr/share/doc/python-celery-doc/html"),
    "gnucash": ("gnucash-docs", "usr/share/doc/gnucash-docs/gnucash-guide-en"),
    "maintainers": ("maint-guide", "usr/share/doc/maint-guide"),
    "mercurial": ("mercurial-common", "usr/lib/python3/dist-packages/mercurial/helptext"),
    "requests": ("python-requests-doc", "usr/share/doc/python-requests-doc/html"),
    "writer": ("libreoffice-help-en-us", "usr/share/libreoffice/help/en-US/text/swriter/guide"),
}
"""Debian's package, and the folder in it. The questions are in `questions/`."""


def folders(data: Path, packages: Path) -> dict[str, tuple[Path, Path]]:
    """Each one's documents, and its questions."""
    public = {Path(name).name: (data / name / "documents", data / name / "questions.jsonl") for name in PUBLIC}
    questions = Path(__file__).with_name("questions")
    return public | {
        name: (unpacked(package, packages) / inside, questions / f"{name}.jsonl")
        for name, (package, inside) in TREES.items()
    }


def labelled(documents: Path, questions: Path) -> Iterator[Example]:
    """A row's `file` only says where the answer is. Its `scope` limits the question to one file."""
    for row in map(json.loads, questions.read_text("utf-8").splitlines()):
        scope = str(documents / row["scope"]) if row.get("scope") else ""
        texts = {key: row[key] for key in ("id", "question", "kind")}
        yield Example(**texts, context="", unplaced=tuple(row["answers"]), file=scope)


def collection_of(documents: Path) -> Collection:
    """As the plain install reads it, which passes pictures over."""
    pictures = [path for path in documents.rglob("*") if path.suffix.lower() in FORMATS["image"]]
    return Collection(Listing(Scope([documents]), pictures))


def on_folder(documents: Path, questions: Path) -> Iterator[Trial]:
    collection = collection_of(documents)
    for one in labelled(documents, questions):
        yield trial_of(one, request_on(one.question, collection, one.file or None))
