"""A mixture: several labelled sets in one run, each with its share. docs/training.md describes its TOML file."""

import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from random import Random
from typing import Annotated, Literal

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from demur.augment.chances import Chances
from demur.digests import digest
from demur.errors import DemurError, first_line, needs_extra, unknown_name, wrong_value
from demur.files import MEGABYTE, decode, read_bytes, users_path
from demur.labels.example import Example
from demur.labels.labelled.loading import read_labelled, trainable

Teaching = Literal["all", "spans", "none"]
"""What a teacher gives on a set. With `spans`, its score for no answer is ignored."""
_SAMPLE_OF_A_GENERATOR = 1000


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    file: str | None = None
    generate: str | None = None
    weight: Annotated[float, Meta(gt=0, le=1e12)] = 1
    dev: str | None = None
    held_out: Annotated[float, Meta(ge=0, lt=1)] | None = None
    teach: Teaching = "all"
    edits: Chances | None = None

    def __post_init__(self) -> None:
        if (self.file is None) == (self.generate is None):
            raise ValueError("it needs either a file or generate")


class Share(Struct, frozen=True, kw_only=True):
    """One set's part in a run. Its examples stand together in the run's list."""

    name: str
    size: int
    weight: float = 1
    teach: Teaching = "all"
    edits: Chances | None = None
    """None for the recipe's."""
    generate: str | UnsetType = UNSET
    """Names the generator of a set that is drawn afresh. The set's examples in the run's list are only a sample."""


@dataclass(frozen=True, kw_only=True)
class Mixture:
    shares: list[Share]
    train: list[Example]
    dev: list[Example]


def is_mixture(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def read_mixture(path: Path, held_out: float) -> Mixture:
    """`held_out`: the share kept for validation, of each set that does not say."""
    entries, mixture = _entries(path), Mixture(shares=[], train=[], dev=[])
    for name, entry in entries.items():
        examples = (
            trainable(read_labelled(_beside(path, entry.file))) if entry.file else sample_of(entry.generate or "")
        )
        if entry.dev:
            train, dev = examples, read_labelled(_beside(path, entry.dev)).examples
        else:
            train, dev = split_by_document(examples, held_out if entry.held_out is None else entry.held_out)
        settings = {"weight": entry.weight, "teach": entry.teach, "edits": entry.edits}
        share = Share(name=name, size=len(train), generate=entry.generate or UNSET)
        mixture.shares.append(msgspec.structs.replace(share, **settings))
        mixture.train.extend(train)
        mixture.dev.extend(replace(example, id=f"{name}/{example.id}") for example in dev)
    return mixture


def generator_of(name: str) -> Callable[[Random], Example]:
    with needs_extra("train", "Generating examples"):
        from demur.augment.generated.sets import GENERATORS
    if name not in GENERATORS:
        raise unknown_name("generator", name, GENERATORS)
    return GENERATORS[name]


def sample_of(name: str, size: int = _SAMPLE_OF_A_GENERATOR) -> list[Example]:
    """Each example is a document of its own."""
    generate, random = generator_of(name), Random(f"a sample of {name}")
    return [replace(generate(random), id=str(number), article="") for number in range(size)]


def drawn(shares: Sequence[Share], random: Random) -> list[int]:
    """One epoch's indices, as many as there are examples. A set repeats none before it has given them all."""
    total, weights = sum(share.size for share in shares), sum(share.weight for share in shares)
    first, timed = 0, list[tuple[float, int]]()
    for share in shares:
        count = max(1, round(total * share.weight / weights))
        rounds = (random.sample(range(first, first + share.size), share.size) for _ in range(0, count, share.size))
        own = islice(chain.from_iterable(list(rounds)), count)
        timed += [((place + random.random()) / count, index) for place, index in enumerate(own)]
        first += share.size
    return [index for _, index in sorted(timed)]


def split_by_document(examples: list[Example], share: float) -> tuple[list[Example], list[Example]]:
    """For training, and held out. A document's side depends on its name alone, so it is the same in every stage."""
    titled = len({example.article for example in examples}) > 1
    names = [(titled and example.article) or example.context for example in examples]
    draws = {name: int.from_bytes(digest(name)[:4]) / 2**32 for name in set(names)}
    ordered = sorted(draws, key=draws.__getitem__)[:-1]
    held = {name for name in ordered if draws[name] < share} or set(ordered[: share > 0])
    pairs = list(zip(examples, names, strict=True))
    return [one for one, name in pairs if name not in held], [one for one, name in pairs if name in held]


def _entries(path: Path) -> dict[str, Entry]:
    try:
        tables = tomllib.loads(decode(read_bytes(path, MEGABYTE), path))
    except tomllib.TOMLDecodeError as error:
        raise DemurError(f"{path} is not valid TOML ({first_line(error)}). Correct it.") from error
    if not tables:
        raise DemurError(
            f'{path} names no set. Give each one a line such as: mine = {{ file = "mine.json", weight = 2 }}'
        )
    entries = {}
    for name, table in tables.items():
        try:
            entries[name] = entry = msgspec.convert(_in_lower_case(table), Entry, strict=False)
        except msgspec.ValidationError as error:
            raise DemurError(
                f"{path}, set {name}: {wrong_value(error)}. A set is a table with a file or generate, "
                "and perhaps a weight above 0, dev, held_out, teach and edits."
            ) from error
        if missing := [
            file for file in (entry.file, entry.dev) if file is not None and not _beside(path, file).is_file()
        ]:
            raise DemurError(f"{path}, set {name}: {_beside(path, missing[0])} does not exist. Check the path.")
    return entries


def _in_lower_case(value: object, key: str = "") -> object:
    """Every key, and the values that are keywords. File names keep their case."""
    if isinstance(value, dict):
        return {name.lower(): _in_lower_case(inner, name.lower()) for name, inner in value.items()}
    return value.lower() if key in ("teach", "generate") and isinstance(value, str) else value


def _beside(mixture: Path, file: str) -> Path:
    return mixture.parent / users_path(file)
