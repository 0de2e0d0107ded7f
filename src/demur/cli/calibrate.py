"""demur calibrate"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import demur
from demur.cli import options as shared
from demur.cli.terminal import say, show, with_progress

if TYPE_CHECKING:
    from demur.calibration.fitting import Calibrated

_RATES = (0.2, 0.1, 0.05, 0.01)


def calibrate(
    data: shared.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The calibrated copy of the reader.")],
    model: shared.Model = None,
    document_paths: shared.DocumentPaths = None,
    max_answer_words: shared.MaxAnswerWords = None,
    precision: shared.Precision = None,
) -> None:
    """Certify error rates for a reader on your own labelled questions."""
    from demur.data.labelled.loading import read_labelled
    from demur.files import require_free_folder
    from demur.readers.options import Options
    from demur.tasks import calibrate as calibrating

    options = Options(max_answer_words=max_answer_words)
    require_free_folder(out)
    examples = read_labelled(data, contexts=not document_paths).examples
    documents = demur.Documents(document_paths) if document_paths else None
    reader = demur.load(model, precision=precision)
    results = calibrating.calibrate(reader, examples, documents, options, with_progress)
    calibrating.write_calibrated(reader, results, out)
    for regime, result in results.items():
        show(f"On {regime} ({result.calibration.questions:,} questions, {result.tested:,} of them for certifying):")
        for rate in _RATES:
            show(f"  at most {rate:3.0%} wrong: {_outlook(result, rate)}")
        if result.calibration.thresholds:
            show(f"  The lowest rate that is certified is {result.calibration.thresholds[0][0]:.1%}.")
    certified = any(result.calibration.thresholds for result in results.values())
    arguments = f"--model {shared.as_model(out)}{' --max-error R' * certified}"
    say(f"Wrote {out}. Use it with: demur ask QUESTION PATH {arguments}")


def _outlook(result: "Calibrated", rate: float) -> str:
    if shares := result.at(rate):
        return f"answers {shares[0]:.1%} of the questions (yield {shares[1]:.2f})"
    more, reachable = result.more_labels(rate)
    needed = f"not certified; needs {'about' if reachable else 'at least'} {more:,} more labelled questions"
    return needed if reachable else f"{needed}, and probably a stronger reader"
