"""A study's training runs. Each leaves its files in the study's folder, and is skipped once they are there."""

import gzip
import json
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import torch

import demur
from benchmarks.common import DEMUR, machine, run
from benchmarks.studies import carrying
from demur.digests import digest
from demur.errors import DemurError
from demur.labels.example import Example
from demur.labels.squad import write_squad
from demur.migration import current_manifest
from demur.readers.folder import MANIFEST, find_reader, read_manifest
from demur.readers.manifest import Manifest
from demur.retrieval.single import query_on_text
from demur.saving import write_text
from demur.training.job import Job, plan_job
from demur.training.recipes import choose_recipe

Guess = tuple[str | None, float]
"""What a reader says when made to answer, and its margin over no answer."""


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    recipe: str
    train: Path
    validation: Path
    settings: Mapping[str, object] = field(default_factory=dict)
    is_a_start: bool = False
    """Whether later runs still need its reader. Its weights then stay among the kept results."""


@dataclass(frozen=True, kw_only=True)
class Trained:
    manifest: Manifest
    megabytes: float
    machine: str
    guesses: dict[str, list[Guess]]
    """For each set of test questions."""
    restarts: int = 0
    start: str | None = None
    """The path of the study's own reader that it went on from. Its fingerprint holds that path."""

    @property
    def rate(self) -> float:
        return self.manifest.trained_on["examples_in_run"] / max(1, self.manifest.trained_on["seconds"])


@dataclass(frozen=True, kw_only=True)
class Bench:
    """What every study is given."""

    folder: Path
    train: Path
    dev: list[Example]
    workers: int
    """How many runs train at once."""
    cores: int = 1
    overrides: Mapping[str, object]
    """Settings for every run, over the study's own."""
    domain: Path | None = None
    kept: Path | None = None
    """Holds each finished run's predictions and curves, and each carried run's weights."""

    def written(self, name: str, examples: Sequence[Example]) -> Path:
        write_squad(path := self.folder / f"{name}.json", examples, overwrite=False)
        return path

    def has_kept(self, one: Run) -> bool:
        return bool(self.kept and (self.kept / f"{one.name}.json.gz").exists())

    def finish(self, runs: Sequence[Run], **tests: list[Example]) -> dict[str, Trained]:
        """Trains what is not trained yet, and has each reader read the test questions. The runs share the cores."""
        threads = max(1, self.cores // min(self.workers, len(runs)))
        with ThreadPoolExecutor(self.workers) as pool:
            try:
                done = pool.map(lambda one: self._finish(one, tests, threads), runs)
                return dict(zip([one.name for one in runs], done, strict=True))
            finally:
                pool.shutdown(cancel_futures=True)

    def _finish(self, one: Run, tests: dict[str, list[Example]], threads: int) -> Trained:
        out, record = self.folder / one.name, self.folder / f"{one.name}.cost.json"
        settings = {"keep": "last", **one.settings, **self.overrides}
        assignments = [f"{key}={value}" for key, value in settings.items()]
        options = [f"--set={assignment}" for assignment in assignments]
        result, carried = (self.kept and self.kept / f"{one.name}{end}" for end in (".json.gz", ".safetensors"))
        start = init if isinstance(init := settings.get("init"), Path) and init.parent == self.folder else None

        def job(*others: str) -> Job:
            recipe = choose_recipe(one.recipe, [*assignments, *others])
            return plan_job(one.recipe, recipe, out, one.train, one.validation)

        def require_this_run(path: Path, manifest: Manifest, its_start: str | None = None) -> None:
            has_moved = start and its_start and Path(its_start).name == start.name
            if not (job(f"init={its_start}") if has_moved else job()).made(manifest):
                raise DemurError(f"{path} is from a run with other settings or data than {one.name}. Remove it.")

        if result and carried and result.exists() and not one.is_a_start:
            kept = msgspec.json.decode(gzip.decompress(result.read_bytes()))
            trained = msgspec.convert(kept | {"manifest": current_manifest(kept["manifest"])}, Trained)
            require_this_run(result, trained.manifest, trained.start)
            carried.unlink(missing_ok=True)
            return trained
        if finished := (out / MANIFEST).exists():
            require_this_run(out, read_manifest(out))
        elif carried and carried.exists():
            carrying.unpack(carried, job())
        if not (finished and record.exists()):
            print(f"Training {one.name}. Its messages go to {out}.log", file=sys.stderr)
            command = [*DEMUR, "train", one.recipe, "--out", out, "--train", one.train, "--dev", one.validation]
            log = self.folder / f"{one.name}.log"
            megabytes = run(*command, *options, log=log, OMP_NUM_THREADS=str(threads)).megabytes
            write_text(record, json.dumps({"megabytes": megabytes, "machine": _trainer()}))
        cost = json.loads(record.read_bytes())
        trained = Trained(
            manifest=read_manifest(out),
            megabytes=cost["megabytes"],
            machine=cost["machine"],
            guesses={name: self.guesses(out, examples) for name, examples in tests.items()},
            restarts=carrying.restarts_of(out.with_name(f"{one.name}.run")),
            start=start and str(start),
        )
        if result and carried:
            if not result.exists():
                write_text(result, msgspec.json.encode(trained).decode())
            if one.is_a_start:
                carrying.pack_if_further(out.with_name(f"{one.name}.run"), carried)
            else:
                carried.unlink(missing_ok=True)
        return trained

    def guesses(self, model: str | Path, examples: Sequence[Example]) -> list[Guess]:
        """Kept beside the studies, which share them, by the reader's manifest and the questions."""
        texts = (text for example in examples for text in (example.question, example.context))
        key = digest((find_reader(str(model)) / MANIFEST).read_text("utf-8"), *texts).hex()[:24]
        if not (path := self.folder.parent / "guesses" / f"{key}.json").exists():
            parts, queries = demur.load(model).parts, (query_on_text(one.question, one.context) for one in examples)
            readings = parts.finder.read(((query, 1) for query in queries), parts.manifest.max_answer_words)
            found = [(one.best_text, one.spans[0].margin if one.spans else -1e9) for one in readings]
            path.parent.mkdir(exist_ok=True)
            write_text(path, json.dumps(found))
        return msgspec.json.decode(path.read_bytes(), type=list[Guess])


def _trainer() -> str:
    return torch.cuda.get_device_name() if torch.cuda.is_available() else machine(cores=False)


def hardware(results: Mapping[str, Trained]) -> str:
    return f"Each run ended on: {'; '.join(sorted({one.machine for one in results.values()}))}.\n"
