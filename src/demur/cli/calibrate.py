"""demur calibrate"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import demur
from demur.cli import options as shared
from demur.cli.terminal import say, show, with_progress

if TYPE_CHECKING:
    from demur.calibration.fitting import Calibrated
    from demur.labels.judged.judgements import Judgement

_RATES = (0.2, 0.15, 0.1, 0.05, 0.01)


def calibrate(
    data: Annotated[
        Path, Argument(metavar="DATA", help="Labelled questions, or a file of answers with a `correct` column.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The calibrated copy of the reader.")],
    model: shared.Model = None,
    document_paths: shared.DocumentPaths = None,
    fields: shared.FieldsFile = None,
    max_answer_words: shared.MaxAnswerWords = None,
    precision: shared.Precision = None,
    include: shared.Include = None,
    exclude: shared.Exclude = None,
) -> None:
    """Certify error rates for a reader on your own labelled questions or judged answers."""
    from demur.answering.options import Options
    from demur.calibration.record import USELESS_RATE
    from demur.labels.judged.answer_files import open_answers
    from demur.labels.judged.judgements import judged_file, judgements_in
    from demur.saving import require_free_folder, require_writable
    from demur.tasks import calibrate as calibrating
    from demur.tasks import judged
    from demur.tasks.files_named import read_questions
    from demur.tasks.renewal import with_todays_answers
    from demur.tasks.shown_fields import require_a_table_for

    options = Options(max_answer_words=max_answer_words)
    require_a_table_for(fields, data)
    require_free_folder(out)
    require_writable(out)
    results: Mapping[Any, Calibrated]
    if file := judged_file(data):
        parts = reader_of(judgements_in(file), model, precision).parts
        data = with_todays_answers(
            parts, data, shared.scope_of(document_paths, include, exclude), fields, options, with_progress
        )
        results = by_subject = judged.from_judgements(parts, judgements_in(open_answers(data)), data, max_answer_words)
        judged.write_copy(parts, judged.judged_manifest(parts, by_subject, max_answer_words), out)
    else:
        labelled, documents = read_questions(data, shared.scope_of(document_paths, include, exclude))
        reader = demur.load(model, precision=precision)
        results = by_regime = calibrating.calibrate(reader, labelled.examples, documents, options, with_progress)
        calibrating.write_calibrated(reader, by_regime, out, max_answer_words)
    for subject, result in results.items():
        _show(subject, result)
    certified = any(result.calibration.lowest_rate < USELESS_RATE for result in results.values())
    command = "extract FIELDS PATH --out FILE" if any("field" in str(one) for one in results) else "ask QUESTION PATH"
    use, rate = ("Use it", " --max-error R") if certified else ("It certifies no useful rate. Use it", "")
    say(f"Wrote {out}. {use} with: demur {command} --model {shared.as_model(out)}{rate}")


def reader_of(rows: Sequence["Judgement"], model: str | None, precision: Any) -> "demur.Reader":
    """The one that is named, or else the shipped one that wrote the rows."""
    from demur.readers.folder import SHIPPED
    from demur.tasks.judged import writer_of

    return demur.load(model or (name if (name := writer_of(rows)) in SHIPPED else None), precision=precision)


def _show(subject: object, result: "Calibrated") -> None:
    calibration = result.calibration
    if result.answerable is None:
        show(f"On {subject} ({calibration.questions:,} judged answers, {result.sample.wrong.sum():,} of them wrong):")
    else:
        show(f"On {subject} ({calibration.questions:,} questions, {result.tested:,} of them for certifying):")
    for rate in _RATES:
        show(f"  at most {rate:3.0%} wrong: {result.outlook(rate)}")
    if calibration.thresholds:
        show(f"  The lowest rate that is certified is {calibration.thresholds[0][0]:.1%}.")
        if result.scope:
            show(f"  {result.scope}")
