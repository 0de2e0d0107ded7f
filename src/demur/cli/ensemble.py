"""demur ensemble"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import demur
from demur.cli.options import Data, MaxAnswerWords
from demur.cli.terminal import show_table, with_progress
from demur.errors import DemurError, some_of


def ensemble(
    data: Data,
    names: Annotated[
        list[str], Argument(metavar="MEMBER...", help="Readers or prediction files. Their scores on DATA break ties.")
    ],
    out: Annotated[Path, Option(metavar="PATH", help="A folder if all are readers; otherwise a prediction file.")],
    max_answer_words: MaxAnswerWords = None,
) -> None:
    """Combine readers, or prediction files, by majority vote."""
    from demur.answering.options import Options
    from demur.labels import predictions
    from demur.labels.labelled.loading import read_labelled
    from demur.metrics import shown
    from demur.readers import answering
    from demur.readers.overlap import warn_of_overlap
    from demur.saving import require_free_folder
    from demur.tasks import combine
    from demur.tasks.outputs import require_output_file

    if len(names) < 2:
        raise DemurError(f"An ensemble needs at least two members, and {names[0]} is the only one. Name more.")
    files = {name: Path(name) for name in names if Path(name).is_file() or predictions.is_predictions_path(Path(name))}
    if as_file := predictions.is_predictions_path(out):
        require_output_file(out, data, *files.values(), models=names)
    elif files:
        raise DemurError(f"{next(iter(files))} is a prediction file, so the ensemble is one too. End --out in .json.")
    else:
        require_free_folder(out)
    examples = read_labelled(data).examples
    texts: dict[str, combine.Texts] = {}
    for name, path in files.items():
        texts[name] = {key: one.text for key, one in predictions.predictions_for(examples, path, True).items()}
    readers = {name: demur.load(name) for name in names if name not in files}
    words = max_answer_words or max((reader.parts.manifest.max_answer_words for reader in readers.values()), default=1)
    for name, reader in readers.items():
        warn_of_overlap(reader.parts, examples)
        pairs = ((example.question, example.context) for example in examples)
        answers = with_progress(answering.answers(reader.parts, pairs, Options(max_answer_words=words)), len(examples))
        texts[name] = {example.id: answer.text for example, answer in zip(examples, answers, strict=True)}
    for name, own in texts.items():
        if lacking := sorted(set().union(*texts.values()) - set(own)):
            raise DemurError(
                f"{name} lacks questions that others answer (id {some_of(lacking)}). Predict on the same data."
            )

    scores = [combine.scores_of(examples, texts[name]) for name in names]
    members = combine.ranked(scores)
    winners = combine.voted([texts[name] for name in names], members)
    together = combine.scores_of(examples, winners)
    if as_file:
        predictions.write_predictions(out, [{"id": key, "answer": text} for key, text in winners.items()])
    else:
        combine.write_ensemble([readers[name] for name in names], members, together, words, out)
    rows = zip([*names, f"ensemble: {out}"], [*scores, together], strict=True)
    columns = ("exact", "f1", "f1_tp", "fpr")
    show_table(
        ["", "EM", "F1", "F1(TP)", "FPR"], [[name, *(shown(key, one[key]) for key in columns)] for name, one in rows]
    )
