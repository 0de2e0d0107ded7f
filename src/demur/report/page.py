"""The HTML report: one file that needs no network. Every text from the data is escaped here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import islice

from demur.data.example import Example
from demur.data.predictions import Prediction
from demur.metrics import LABELS, shown, summarise
from demur.readers.reader import parts_of
from demur.report import plots
from demur.report.attention import attention_maps, example_for_maps
from demur.report.intervals import intervals, sampling_units
from demur.report.systems import System

QUESTION_WORDS = ("what", "who", "where", "how", "when", "which", "why")
_MISTAKES = 8
_AROUND = 350

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { max-width: 64rem; margin: 0 auto; padding: 1.5rem; font: 15px/1.5 system-ui, sans-serif; color: #1d232a; }
h2 { margin: 2.2rem 0 .3rem; } h1, h3, article { overflow-wrap: anywhere; }
table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #dde; text-align: right; }
tr > :first-child { text-align: left; }
small, .note { color: #585f68; } img { max-width: 100%; vertical-align: top; } mark { background: #ffc9c2; }
article { margin: 1rem 0; padding-left: .9rem; border-left: 3px solid #dde; } article p { margin: .15rem 0; }
</style>"""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The header is text; the cells are HTML."""
    body = "".join(
        f"<tr><th>{first}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>" for first, *cells in rows
    )
    return f"<table><tr>{''.join(f'<th>{escape(name)}</th>' for name in header)}</tr>{body}</table>"


def _section(title: str, note: str, *parts: str) -> str:
    return f'<h2>{title}</h2><p class="note">{note}</p>' + "\n".join(parts)


def _with_interval(name: str, value: float | None, interval: tuple[float, float] | None) -> str:
    return shown(name, value) + (
        f" <small>({shown(name, interval[0])} to {shown(name, interval[1])})</small>" if interval else ""
    )


def _scores(systems: Sequence[System]) -> Iterator[str]:
    (unit, groups), first = sampling_units(systems[0].examples), systems[0]
    columns = [
        [_with_interval(name, system.metrics[name], found[name]) for name in LABELS]
        for system, found in ((system, intervals(system.outcomes, groups)) for system in systems)
    ]
    yield _section(
        "Scores",
        f"With 95% intervals, from resampling the {len(groups):,} {unit}s. An answer is wrong if the question is "
        "unanswerable or its F1 is under 0.5. TP: the answerable questions that were answered.",
        _table(["", *(system.name for system in systems)], zip(LABELS.values(), *columns, strict=True)),
    )
    if others := systems[1:]:
        columns = []
        for system in others:
            found, pairs = (
                intervals(system.outcomes, groups, first.outcomes),
                [(system.metrics[key], first.metrics[key]) for key in LABELS],
            )
            gaps = [None if ours is None or theirs is None else ours - theirs for ours, theirs in pairs]
            columns.append([_with_interval(name, gap, found[name]) for name, gap in zip(LABELS, gaps, strict=True)])
        table = _table(["", *(system.name for system in others)], zip(LABELS.values(), *columns, strict=True))
        yield _section("Differences", f"From {escape(first.name)}, with paired 95% intervals.", table)


def _confusion(systems: Sequence[System]) -> str:
    counts = [Counter((one.answerable, one.answered) for one in system.outcomes) for system in systems]
    cells = {
        "answerable, answered (TP)": (True, True),
        "answerable, declined (FN)": (True, False),
        "unanswerable, answered (FP)": (False, True),
        "unanswerable, declined (TN)": (False, False),
    }
    rows = ([label, *(f"{count[cell]:,}" for count in counts)] for label, cell in cells.items())
    return _section("Confusion matrix", "The decision to answer.", _table(["", *(one.name for one in systems)], rows))


def _by_question_word(systems: Sequence[System]) -> str:
    rows = []
    for word in QUESTION_WORDS:
        if chosen := [index for index, one in enumerate(systems[0].examples) if word in one.question.lower()]:
            scores = [summarise([system.outcomes[index] for index in chosen]) for system in systems]
            rows.append([word, f"{len(chosen):,}", *(f"{one['exact']:.2f} / {one['f1']:.2f}" for one in scores)])
    note = "EM / F1. A question counts under every word that it contains, even inside another word."
    return _section("By question word", note, _table(["", "questions", *(one.name for one in systems)], rows))


def _mistake(example: Example, prediction: Prediction) -> str:
    text, context = prediction.text or "", example.context
    start = (
        prediction.start
        if prediction.start is not None and context.startswith(text, prediction.start)
        else context.find(text)
    )
    before, after = context[: max(0, start)], context[start + len(text) :]
    quote = f"{'…' * (len(before) > _AROUND)}{escape(before[-_AROUND:])}<mark>{escape(text)}</mark>"
    quote = (
        f"{quote}{escape(after[:_AROUND])}{'…' * (len(after) > _AROUND)}"
        if start >= 0
        else escape(context[: 2 * _AROUND])
    )
    sure = "" if prediction.confidence is None else f" (confidence {prediction.confidence:.2f})"
    gold = "; ".join(dict.fromkeys(example.gold_texts)) or "no answer"
    return (
        f"<article><p><b>{escape(example.question)}</b> <small>{escape(example.id)}</small></p>"
        f'<p>Said: <mark>{escape(text)}</mark>{sure}. Gold: {escape(gold)}</p><p class="note">{quote}</p></article>'
    )


def _mistakes(systems: Sequence[System]) -> str:
    parts = []
    for system in systems:
        wrong = (_mistake(example, prediction) for example, prediction, outcome in system.answers if outcome.wrong)
        order = "" if system.has_confidences else " <small>(it has no confidences, so these are its first)</small>"
        parts += [f"<h3>{escape(system.name)}{order}</h3>", "".join(islice(wrong, _MISTAKES)) or "<p>None.</p>"]
    return _section("The most confident mistakes", "Wrong answers, in their context.", *parts)


def _pictures(systems: Sequence[System]) -> Iterator[str]:
    note = "Answers are added from the most confident down. A file without confidences is one point."
    yield _section("The price of answering more", note, plots.risk_plot(systems))
    if any(system.reader and parts_of(system.reader).manifest.curves for system in systems):
        yield _section("Training", "Each reader is validated on its own run's questions.", plots.curves_plot(systems))
    if (example := example_for_maps(systems[0].examples)) and (maps := list(attention_maps(systems, example))):
        note = f"Each row shows where one word of the context looks. The question: {escape(example.question)}"
        yield _section("Attention", note, *maps)


def report_html(data_name: str, systems: Sequence[System]) -> str:
    title = f"{escape(data_name)}: {len(systems[0].examples):,} questions"
    with plots.plot_style():
        sections = [
            *_scores(systems),
            _confusion(systems),
            _by_question_word(systems),
            *_pictures(systems),
            _mistakes(systems),
        ]
    return "\n".join([_HEAD, f"<title>{title}</title><h1>{title}</h1>", *sections, "</html>\n"])
