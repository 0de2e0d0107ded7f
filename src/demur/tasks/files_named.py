"""Questions that name a file: finding the file, and the answer in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from demur.documents.attachments import file_behind
from demur.errors import DemurError, some_of
from demur.files import users_path
from demur.labels.example import Example
from demur.labels.labelled.loading import Finding, Labelled, inspect_labelled, report_findings
from demur.labels.labelled.repair import place_answer
from demur.retrieval.collection import Collection
from demur.retrieval.listing import Listing
from demur.retrieval.scope import Scope

NOT_IN_FILE = "answer is not in the file"


def read_questions(
    data: Path,
    scope: Scope,
    *,
    answers: bool = True,
    located: bool = False,
    outputs: Sequence[Path] = (),
) -> tuple[Labelled, Collection | None]:
    labelled, documents = inspect_questions(data, scope, answers=answers, located=located, outputs=outputs)
    report_findings(labelled)
    return labelled, documents


def inspect_questions(
    data: Path,
    scope: Scope,
    *,
    answers: bool = True,
    located: bool = False,
    outputs: Sequence[Path] = (),
) -> tuple[Labelled, Collection | None]:
    """Where the `scope` has no paths, the documents are the files that the questions name, if they have no contexts.

    `located`: each question gets, as its context, the passage that holds its answer.
    Neither `data` nor the `outputs` count as documents, though they may lie among them.
    """
    paths = scope.paths
    labelled = inspect_labelled(data, answers=answers, contexts=not paths)
    examples = labelled.examples
    if not paths and all(example.context or not example.file for example in examples):
        labelled.examples = [replace(example, file="") if example.file else example for example in examples]
        return labelled, None
    beside = {} if paths else {name: _existing(name, data) for name in {one.file for one in examples if one.file}}
    documents = Collection(
        Listing(replace(scope, paths=list(map(users_path, paths or sorted(beside.values())))), [data, *outputs])
    )
    by_name = defaultdict(list)
    for source in documents.sources():
        by_name[PurePath(source).name.lower()].append(source)
    labelled.examples = [
        replace(
            one,
            file=_source_of(
                one,
                str(path) if (path := beside.get(one.file)) and path.name == PurePath(one.file).name else one.file,
                by_name,
                documents,
                data,
            ),
        )
        for one in examples
    ]
    if located:
        labelled.examples = [_located(example, documents, labelled) for example in labelled.examples]
    return labelled, documents


def _existing(name: str, data: Path) -> Path:
    if found := next(filter(None, map(file_behind, (Path(name), data.parent / name))), None):
        return found
    raise DemurError(f"{data} asks about the file {name}, which is not here. Name its folder with --documents.")


def _source_of(example: Example, name: str, by_name: dict[str, list[str]], documents: Collection, data: Path) -> str:
    """A file may be named by any end of its path, in any letter case."""
    if not name:
        return ""
    wanted = PurePath(name.replace("\\", "/"))
    alike = by_name.get(wanted.name.lower(), [])
    tails = [(source, Path(source).absolute().parts[-len(wanted.parts) :]) for source in alike]
    found = (
        [source for source in alike if PurePath(source) == wanted]
        or [source for source, tail in tails if tail == wanted.parts]
        or [source for source, tail in tails if str(tail).lower() == str(wanted.parts).lower()]
        or alike
    )
    if len(found) == 1:
        return found[0]
    skipped = [cause for source, cause in documents.skipped.items() if PurePath(source).name == wanted.name]
    cause = f"could be {some_of(found)}. Give more of its path." if found else "is not among the documents."
    raise DemurError(f"{data} (id {example.id}): the file {example.file} {cause} {' '.join(skipped[:1])}".strip())


def _located(example: Example, documents: Collection, labelled: Labelled) -> Example:
    """Where the answer occurs several times, the passage that retrieval ranks highest is taken."""
    article, texts = PurePath(example.file).name or example.article, example.gold_texts
    for passage in documents.passages(example.question, example.file or None):
        golds = [gold for text in texts if (gold := place_answer(passage.text, text, None).gold)]
        if golds or not texts:
            return replace(example, context=passage.text, answers=tuple(golds), unplaced=(), article=article)
    labelled.findings.append(Finding(id=example.id, place=example.file, kind=NOT_IN_FILE, repaired=False))
    labelled.unusable.add(example.id)
    return example
