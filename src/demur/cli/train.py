"""demur train"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import demur
from demur.cli.options import DocumentPaths, Exclude, Include, as_model, scope_of
from demur.cli.terminal import say, show
from demur.errors import count_of, needs_extra
from demur.training.recipes import RECIPES, choose_recipe


def train(
    recipe: Annotated[str, Argument(metavar="RECIPE", help="One of the recipes listed below.")],
    out: Annotated[Path, Option(metavar="DIR", help="The reader's folder. Checkpoints go into DIR.run beside it.")],
    train: Annotated[
        Path | None,
        Option(metavar="DATA", help="Labelled questions, a corrected table or a mixture. Default: SQuAD 2.0."),
    ] = None,
    dev: Annotated[Path | None, Option(metavar="DATA", help="For validation. Default: a share of --train.")] = None,
    vectors: Annotated[str | None, Option(metavar="V", help="A vectors file, a GloVe name or a Hub encoder.")] = None,
    init: Annotated[
        str | None, Option(metavar="M", help="A reader, a QA checkpoint or an encoder to start from.")
    ] = None,
    teacher: Annotated[str | None, Option(metavar="M", help="A reader or a QA checkpoint to distil from.")] = None,
    document_paths: DocumentPaths = None,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Changes a setting.")] = None,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Train a reader. After an interruption, the same command resumes."""
    chosen = choose_recipe(recipe, settings or (), vectors=vectors, init=init, teacher=teacher)
    from demur.labels.judged.judgements import table_rows
    from demur.loading import reader_folder
    from demur.training.from_corrections import plan_adapting
    from demur.training.job import plan_job

    scope, rows = (
        scope_of(document_paths, include, exclude),
        table_rows(train if recipe == "adapt" and not dev else None),
    )
    adapting = plan_adapting(chosen, out, train, rows, scope) if train and rows else None
    job = adapting.job if adapting else plan_job(recipe, chosen, out, train, dev, scope)
    with needs_extra("train", "Training"):
        from demur.training.run import run_job

        try:
            manifest = run_job(job, reader_folder(chosen.teacher) if chosen.teacher else None)
        except KeyboardInterrupt:
            say("Stopped. The same command resumes.")
            raise
    if manifest and adapting:
        show(f"{out}: {adapting.gain(demur.load(chosen.init).parts, demur.load(out).parts)}")
        say(f"Use it with: demur extract FIELDS PATH --model {as_model(out)} --out FILE")
    elif manifest:
        f1, exact, total = (manifest.scores[name] for name in ("f1", "exact", "total"))
        show(f"{out}: F1 {f1:.2f}, EM {exact:.2f} on {count_of(int(total or 0), 'question')}, in {manifest.precision}")
        data = job.beside(".held-out.json") if job.held_out else dev or "DATA"
        arguments = f"{shlex.quote(str(data))} --model {as_model(out)}"
        say(f"To choose an error rate for it: demur calibrate {arguments} --out DIR")
        if job.held_out and job.shares[1:]:
            say("That file has questions of every set. For a rate on one set alone, calibrate on questions of its own.")


RECIPE_LIST = "\b\nRecipes:\n" + "\n".join(f"  {name}" for name in RECIPES)
