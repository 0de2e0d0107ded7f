"""A training run from start to reader: its folders, starting or resuming, and the export."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

import msgspec
import torch
from accelerate import Accelerator, DistributedDataParallelKwargs
from filelock import FileLock, Timeout

from demur.cores import usable_cores
from demur.errors import DemurError, tell, warn
from demur.inference.tokens import WordTokenizer
from demur.labels.squad import write_squad
from demur.readers.folder import MANIFEST, marks_of, read_manifest, write_manifest, write_trained_questions
from demur.readers.manifest import Manifest
from demur.saving import staged
from demur.text.scripts import count_scripts, is_other_language
from demur.training import preparation
from demur.training.batches import Batches
from demur.training.checkpoint import State, read_state
from demur.training.job import Job
from demur.training.loop import CHECKPOINT, Loop
from demur.training.mixture import drawn
from demur.training.models import Model, has_bf16
from demur.training.objective import Objective
from demur.training.origins import Origin
from demur.training.processor import tuned_processor
from demur.training.teacher import Teacher
from demur.training.writing import write_by_scores

_SHARE_OF_A_KNOWN_SCRIPT = 0.02


@tuned_processor()
def run_job(job: Job, teacher: Path | None) -> Manifest | None:
    """The manifest of the reader in `job.out`; None in all but the first of several processes."""
    if (job.out / MANIFEST).is_file():
        if not job.made(done := read_manifest(job.out)):
            raise DemurError(
                f"{job.out} holds a reader from other settings or data. Choose another --out, or remove it."
            )
        tell(f"{job.out} is this run's finished reader already.")
        return done
    folder = job.beside(".run")
    state = read_state(folder / CHECKPOINT) if (folder / CHECKPOINT).exists() else None
    if not (resumed := job.continuing(state.fingerprint, state.network) if state else job):
        raise DemurError(
            f"{folder} holds a run with other settings or data. Choose another --out, or remove that folder."
        )
    job = resumed

    # Layer dropout leaves some weights out of a step.
    exchange = DistributedDataParallelKwargs(find_unused_parameters=True, broadcast_buffers=False)
    accelerator = Accelerator(cpu=not torch.cuda.is_available(), kwargs_handlers=[exchange])
    torch.set_num_threads(max(1, usable_cores() // accelerator.num_processes))
    origin = preparation.starting_point(job.recipe, job.train + job.dev)
    if state:
        _require_same_vectors(job, origin.model, state)
    all_answerable = all(example.answerable for example in job.train) and not job.makes_unanswerables()
    if origin.declines and accelerator.is_main_process and all_answerable:
        warn(
            f"Every question in {job.train_name} has an answer, so the new reader will decline far less often than "
            f"{job.recipe.init}. If declining matters, add questions that their text does not answer."
        )
    with _claimed(job, folder, accelerator, resuming=state is not None):
        model, state = _fit(job, origin, teacher, accelerator, state)
        accelerator.end_training()
        return _write_reader(job, origin, model, state) if accelerator.is_main_process else None


def _require_same_vectors(job: Job, model: Model, state: State) -> None:
    """The fingerprint has only their name, and the file behind a name can change."""
    if state.vectors and not (
        isinstance(model.tokenizer, WordTokenizer) and model.tokenizer.vectors.matches(state.vectors)
    ):
        raise DemurError(
            f"{job.recipe.init or job.recipe.vectors} has other word vectors than the run in {job.beside('.run')} "
            "began with. Put those back, or choose another --out."
        )


@contextmanager
def _claimed(job: Job, folder: Path, accelerator: Accelerator, resuming: bool) -> Iterator[None]:
    accelerator.wait_for_everyone()
    if not accelerator.is_main_process:
        yield
        return
    lock = FileLock(folder / "lock", timeout=0)
    if (
        not resuming
        and folder.exists()
        and (folder.is_file() or any("lock" not in one.name and not one.match(".*.tmp") for one in folder.iterdir()))
    ):
        raise DemurError(f"{folder} holds other work, and this run needs it for checkpoints. Choose another --out.")
    if job.held_out:
        write_squad(job.beside(".held-out.json"), job.dev, overwrite=False)
    try:
        lock.acquire()
    except Timeout as error:
        raise DemurError(f"Another process is training in {folder}. Wait for it, or choose another --out.") from error
    except OSError as error:
        raise DemurError(f"{folder} cannot be written: {error.strerror}. Choose another --out.") from error
    try:
        for leftover in folder.glob(".*.tmp"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def _fit(
    job: Job, origin: Origin, teacher: Path | None, accelerator: Accelerator, state: State | None
) -> tuple[Model, State]:
    recipe, folder, model, unpruned = job.recipe, job.beside(".run"), origin.model, None
    model.network.to(accelerator.device)
    model.bf16 = recipe.precision == "auto" and has_bf16(accelerator.device)
    if recipe.prune_to:
        whole = model
        if state:
            model = Model.build(state.network, whole.tokenizer, recipe.encoder_dropout)
            model.network.to(accelerator.device)
            model.bf16 = whole.bf16
        else:
            tell("Pruning the encoder. This takes a few minutes.")
            model = preparation.pruned(
                whole, recipe, [job.train[index] for index in drawn(job.shares, Random(0))] or job.train
            )
        unpruned = None if teacher else preparation.as_teacher(whole)
    preparation.freeze(model, recipe.frozen_layers)
    if accelerator.is_main_process:
        verb = f"Resuming after {state.examples:,} examples:" if state else "Training"
        size = sum(parameter.numel() for parameter in model.network.parameters())
        place = f"{accelerator.device.type} in {'bf16' if model.bf16 else 'fp32'}"
        tell(f"{verb} {job.name}, {size:,} parameters, {len(job.train):,} questions, on {place}. Curves: {folder}")

    state = state or State(fingerprint=job.fingerprint(), network=model.settings)
    if isinstance(model.tokenizer, WordTokenizer):
        state.vectors = model.tokenizer.vectors.sketch()
    # A GPU reads faster than any CPU could supply it with a teacher's targets.
    beside = preparation.teacher_beside(model, teacher) if teacher and model.device.type == "cuda" else None
    objective = Objective(model, recipe, unpruned or beside, unpruned=bool(unpruned))
    batches = Batches(
        job.train, model.tokenizer, recipe, preparation.neighbours_for(recipe, model, job.train), job.shares
    )
    loop = Loop(accelerator, model, objective, recipe, state, folder)
    by_offsets = Teacher(teacher) if teacher and not beside else None
    max_words = recipe.max_answer_words or origin.max_answer_words
    model.network.load_state_dict(loop.run(batches, by_offsets, len(job.train), job.validation(), max_words))
    return model, state


def _write_reader(job: Job, origin: Origin, model: Model, state: State) -> Manifest:
    recipe, max_words = job.recipe, job.recipe.max_answer_words or origin.max_answer_words
    tell(f"Exporting the checkpoint from after {state.best_examples:,} examples, and scoring it in fp32 and int8.")
    sample = {one.context for one in job.train[:: len(job.train) // 500 + 1]}
    scripts: Counter[str] = sum(map(count_scripts, sample), Counter())
    seen = {script for script, count in scripts.items() if count >= _SHARE_OF_A_KNOWN_SCRIPT * scripts.total()}
    learns_to_decline = job.makes_unanswerables() or not all(example.answerable for example in job.train)
    # A path tells nobody else anything, and may tell too much.
    sources = {
        key: Path(value).name
        for key in ("vectors", "init", "teacher")
        if (value := getattr(recipe, key)) and Path(value).exists()
    }
    dev = job.validation() if job.shares else job.dev
    with staged(job.out) as folder:
        precision, scores = write_by_scores(model, folder, dev, max_words, job.beside(".run"), recipe.int8 == "auto")
        write_trained_questions(folder, origin.questions | marks_of(job.train))
        manifest = Manifest(
            name=job.name,
            kind="words" if isinstance(model.tokenizer, WordTokenizer) else "pieces",
            window=model.tokenizer.settings,
            max_answer_words=max_words,
            precision=precision,
            network=msgspec.to_builtins(model.settings),
            declines=learns_to_decline or origin.declines,
            scripts=sorted(seen.union(origin.scripts)),
            english_only=seen.union(origin.scripts) == {"Latin"}
            and 20 * sum(map(is_other_language, sample)) < len(sample),
            recipe=msgspec.to_builtins(recipe) | sources,
            trained_on={
                "data": job.train_name,
                "questions": len(job.train),
                "examples_seen": state.best_examples,
                "examples_in_run": state.examples,
                "seconds": round(state.seconds),
                "parameters": sum(parameter.numel() for parameter in model.network.parameters()),
                "fingerprint": state.fingerprint,
            }
            | ({"sets": msgspec.to_builtins(job.shares)} if job.shares else {}),
            scores=scores,
            curves={"training": state.training_curve, "validation": state.validation_curve},
        )
        manifest = _deciding_as(origin.manifest, manifest) if job.keeps_scorer else manifest
        write_manifest(folder, manifest)
    return manifest


def _deciding_as(earlier: Manifest | None, manifest: Manifest) -> Manifest:
    scored = msgspec.structs.replace(manifest, scores_short_texts=True)
    if not earlier:
        return scored
    floors = earlier.floors if earlier.scores_short_texts else {}
    return msgspec.structs.replace(scored, scorer=earlier.scorer, floors=floors, english_only=earlier.english_only)
