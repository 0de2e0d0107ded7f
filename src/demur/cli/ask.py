"""demur ask"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import demur
from demur.cli.options import Exclude, Include, Json, MaxAnswerWords, MaxError, Model, Precision, TopK, scope_of
from demur.cli.terminal import one_line, place_of, say, show_json, visible

if TYPE_CHECKING:
    from demur.answering.answer import Answer


def ask(
    question: Annotated[str, Argument(metavar="QUESTION")],
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Documents, or folders of them. Default: standard input."),
    ] = None,
    model: Model = None,
    top_k: TopK = 1,
    max_error: MaxError = None,
    max_answer_words: MaxAnswerWords = None,
    precision: Precision = None,
    json: Json = False,
    include: Include = None,
    exclude: Exclude = None,
) -> None:
    """Answer a question from files, folders or standard input."""
    from demur.answering.answer import as_json

    scope_of(paths, include, exclude)
    context = (
        demur.Documents(paths, include=include, exclude=exclude)
        if paths and paths != [Path("-")]
        else _standard_input()
    )
    reader = demur.load(model, precision=precision)
    answer = reader.ask(question, context, max_error=max_error, top_k=top_k, max_answer_words=max_answer_words)
    if json:
        return show_json(as_json(answer))
    if answer.text is not None:
        _show(answer)
    else:
        _show_declined(answer, max_error)
    for alternative in answer.alternatives:
        print("\nAlternative: ", end="")
        _show(alternative)


def _standard_input() -> str:
    from demur.documents.limits import FILE_LIMIT
    from demur.files import decode, read_stream

    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        say(f"No path was given. Paste the text, then press {keys} on a new line.")
    content = read_stream(sys.stdin.buffer, "Standard input", FILE_LIMIT)
    return decode(content, "Standard input") if content else ""


def _show_declined(answer: "Answer", max_error: float | None) -> None:
    print("No answer. Closest:" if answer.closest else "No answer.")
    if closest := answer.closest:
        print(f"  {one_line(closest.context)}")
        if place := place_of(closest):
            print(f"  {', '.join(place)}")
    if max_error:
        print(f"Nothing is sure enough for an error rate of {100 * max_error:g}%.")


def _show(answer: "Answer") -> None:
    from typer import echo, style

    from demur.answering.answer import place_in_context
    from demur.answering.candidate import KINDS_WITH_LINES

    text, context, first = answer.text or "", answer.context or "", place_in_context(answer)
    before, quote, after = map(one_line, (context[:first], text, context[first + len(text) :]))
    place = [*place_of(answer), f"characters {answer.start}-{answer.end}"]
    echo(style(visible(text) if answer.kind in KINDS_WITH_LINES else quote, bold=True))
    if answer.kind == "phrase":
        echo(f"  {before}{style(quote, reverse=True)}{after}")
    echo(f"  {', '.join(place)}; confidence {answer.confidence:.2f}")
