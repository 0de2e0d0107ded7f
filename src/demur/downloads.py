"""The official SQuAD 2.0 files and GloVe: downloaded once, checked and cached."""

import sys
from dataclasses import dataclass
from pathlib import Path

from demur.cache import cache_folder
from demur.errors import DemurError, first_line, needs_extra


@dataclass(frozen=True)
class Download:
    url: str
    checksum: str


_SQUAD_SITE = "https://rajpurkar.github.io/SQuAD-explorer/dataset"
_GLOVE_SITE = "https://nlp.stanford.edu/data"

SQUAD = {
    "train": Download(f"{_SQUAD_SITE}/train-v2.0.json", "md5:62108c273c268d70893182d5cf8df740"),
    "dev": Download(f"{_SQUAD_SITE}/dev-v2.0.json", "md5:246adae8b7002f8679c027697b0b7cf8"),
}
_GLOVE_6B = Download(f"{_GLOVE_SITE}/glove.6B.zip", "md5:056ea991adb4740ac6bf1b6d9b50408b")
GLOVE = {f"glove.6B.{size}d": _GLOVE_6B for size in (50, 100, 200, 300)} | {
    "glove.840B.300d": Download(f"{_GLOVE_SITE}/glove.840B.300d.zip", "md5:2ffafcc9f9ae46fc8c95f32372976137")
}


def squad_file(part: str) -> Path:
    return _fetch(SQUAD[part], "--train")


def glove_archive(name: str) -> Path:
    return _fetch(GLOVE[name], "--vectors")


def _fetch(download: Download, option: str) -> Path:
    with needs_extra("train", "Downloading data"):
        import pooch

    name = download.url.rpartition("/")[2]
    try:
        return Path(
            pooch.retrieve(
                download.url, download.checksum, name, cache_folder("downloads"), progressbar=sys.stderr.isatty()
            )
        )
    except ValueError as error:
        raise DemurError(
            f"{download.url} arrived with the wrong checksum. Try again, or name a copy of your own with {option}."
        ) from error
    except OSError as error:
        raise DemurError(
            f"{download.url} cannot be downloaded ({first_line(error)}). "
            f"Check the network, or name a local file with {option}."
        ) from error
