"""A reader's folder, opened."""

from dataclasses import dataclass, field
from pathlib import Path

from demur.errors import warn_once
from demur.inference.runtime import open_session
from demur.inference.scanner import Scanner
from demur.inference.windows import LONGEST_WINDOW
from demur.readers.ensemble import Ensemble
from demur.readers.folder import NETWORK, open_tokenizer, read_manifest
from demur.readers.manifest import Manifest


@dataclass(frozen=True, kw_only=True)
class Parts:
    name: str
    """What its user called it."""
    folder: Path
    manifest: Manifest
    finder: Scanner | Ensemble
    warned: set[str] = field(default_factory=set)

    def warn_once(self, message: str) -> None:
        warn_once(message, self.warned)


def open_parts(folder: Path, name: str) -> Parts:
    manifest = read_manifest(folder)
    return Parts(name=name, folder=folder, manifest=manifest, finder=open_finder(folder, manifest))


def open_finder(folder: Path, manifest: Manifest) -> Scanner | Ensemble:
    if not manifest.members:
        return Scanner(
            open_tokenizer(folder, manifest),
            open_session(folder / NETWORK),
            manifest.network.get("positions", LONGEST_WINDOW),
        )
    homes = [folder / member.folder for member in manifest.members]
    return Ensemble([open_finder(home, read_manifest(home)) for home in homes], manifest.members)
