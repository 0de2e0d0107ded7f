"""The HTML report: one file that needs no network. Every text from the data is escaped here."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from html import escape
from itertools import islice
from pathlib import Path, PurePath

from demur.answering.options import Options
from demur.errors import count_of
from demur.labels.example import Example
from demur.metrics import LABELS, Outcome, shown, summarise
from demur.report import plots
from demur.report.attention import attention_maps, example_for_maps
from demur.report.intervals import cautious_intervals, sampling_units
from demur.report.mistakes import mistake_html
from demur.report.systems import System
from demur.text.sentences import encodable

QUESTION_WORDS = ("what", "who", "where", "how", "when", "which", "why")
_MISTAKES = 8
_RATES = (0.2, 0.1, 0.05)

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
_GLOSSARY = """<dl>
<dt>EM, F1<dd>Whether an answer equals a gold one, and how many of their words agree. Rightly declining scores 100.
<dt>AvNA<dd>Answer versus no answer: how often the choice to answer or to decline was right, whatever was said.
<dt>EM(TP), F1(TP)<dd>EM and F1 on the answerable questions that were answered.
<dt>FPR<dd>The false positive rate: the share of the unanswerable questions that got an answer.
<dt>error rate<dd>The share of the answers given that are wrong: the question had no answer, or F1 is under 0.5.
<dt>yield<dd>The share of the answerable questions that were answered, and not wrongly.
</dl>"""


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """The header is text; the cells are HTML."""
    body = "".join(
        f"<tr><th>{first}</th>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>" for first, *cells in rows
    )
    return f"<table tabindex=0><tr>{''.join(f'<th>{escape(name)}</th>' for name in header)}</tr>{body}</table>"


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
        for system, found in ((system, cautious_intervals(system.outcomes, groups)) for system in systems)
    ]
    yield _section(
        "Scores",
        f"With 95% intervals, from resampling the {len(groups):,} {unit}s.",
        _table(["", *(system.name for system in systems)], zip(LABELS.values(), *columns, strict=True)),
    )
    if others := systems[1:]:
        columns = []
        for system in others:
            found, pairs = (
                cautious_intervals(system.outcomes, groups, first.outcomes),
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


def by_question_word(examples: Sequence[Example], outcomes: Sequence[Sequence[Outcome]]) -> list[list[str]]:
    """For each word: its count, and each system's EM and F1."""
    rows = []
    for word in QUESTION_WORDS:
        if chosen := [index for index, one in enumerate(examples) if word in one.question.lower()]:
            scores = [summarise([own[index] for index in chosen]) for own in outcomes]
            rows.append([word, f"{len(chosen):,}", *(f"{one['exact']:.2f} / {one['f1']:.2f}" for one in scores)])
    return rows


def _by_question_word(systems: Sequence[System]) -> str:
    rows = by_question_word(systems[0].examples, [one.outcomes for one in systems])
    note = "EM / F1. A question counts under every word that it contains, even inside another word."
    return _section("By question word", note, _table(["", "questions", *(one.name for one in systems)], rows))


def _mistakes(systems: Sequence[System]) -> str:
    parts = []
    for system in systems:
        wrong = (mistake_html(example, prediction) for example, prediction, outcome in system.answers if outcome.wrong)
        order = "" if system.has_confidences else " <small>(it has no confidences, so these are its first)</small>"
        parts += [f"<h3>{escape(system.name)}{order}</h3>", "".join(islice(wrong, _MISTAKES)) or "<p>None.</p>"]
    return _section(
        "The most confident mistakes", "What was said is shaded, and the gold answer is underlined.", *parts
    )


def _pictures(systems: Sequence[System]) -> Iterator[str]:
    note = "Answers are added from the most confident down. A file without confidences is one point."
    note += " The table takes the best threshold with hindsight, so it promises nothing."
    yield _section("The price of answering more", note, _answered_at(systems), plots.risk_plot(systems))
    if any(system.reader and system.reader.parts.manifest.curves for system in systems):
        yield _section("Training", "Each reader is validated on its own run's questions.", plots.curves_plot(systems))
    if (example := example_for_maps(systems[0].examples)) and (maps := list(attention_maps(systems, example))):
        note = (
            f"Each row shows where one word of the context looks. The question: <bdi>{escape(example.question)}</bdi>"
        )
        yield _section("Attention", note, *maps)


def _answered_at(systems: Sequence[System]) -> str:
    rows = []
    for rate in _RATES:
        shares = (system.share_answered_at(rate) for system in systems)
        rows.append(
            [f"at most {rate:.0%} wrong", *("no confidences" if one is None else f"{one:.1%}" for one in shares)]
        )
    return _table(["share answered", *(one.name for one in systems)], rows)


def _setting(systems: Sequence[System], shown_as: Sequence[System], options: Options, remarks: Sequence[str]) -> str:
    names = [
        f"<li><b>{escape(short.name)}</b>: {escape(own.name)}</li>"
        for own, short in zip(systems, shown_as, strict=True)
        if own.name != short.name
    ]
    rate, words = options.max_error, options.max_answer_words
    notes = [
        f"The readers were held to at most {100 * rate:g}% wrong answers." if rate else "No error rate was asked for."
    ]
    notes += [f"Answers had at most {words} words."] * bool(words) + list(remarks)
    notes = notes if any(system.reader for system in systems) else []
    if not all(system.reader for system in systems):
        notes.append("A predictions file is scored as it is, whatever settings it was made with.")
    return _section("Systems and settings", escape(" ".join(notes)), f"<ul>{''.join(names)}</ul>" if names else "")


def short_names(names: Sequence[str]) -> list[str]:
    """Of each path, as much of its end as tells it from the others."""
    paths = [PurePath(name).parts for name in names]

    def short(parts: tuple[str, ...]) -> str:
        others = [other for other in paths if other != parts]
        size = next((size for size in range(1, len(parts)) if all(one[-size:] != parts[-size:] for one in others)), 0)
        return str(PurePath(*parts[-size:]))

    return list(map(short, paths))


def report_html(data_name: str, named: Sequence[System], options: Options, remarks: Sequence[str]) -> str:
    """`remarks`: sentences on how the readers ran."""
    title = f"{escape(data_name)}: {count_of(len(named[0].examples), 'question')}"
    systems = [
        replace(one, name=name) for one, name in zip(named, short_names([one.name for one in named]), strict=True)
    ]
    sections = [
        _setting(named, systems, options, remarks),
        *_scores(systems),
        _section("What the figures mean", "", _GLOSSARY),
        _confusion(systems),
        _by_question_word(systems),
        *_pictures(systems),
        _mistakes(systems),
    ]
    style = Path(__file__).with_name("style.css").read_text("utf-8")
    return encodable(
        "\n".join([_HEAD, f"<style>{style}</style><title>{title}</title><h1>{title}</h1>", *sections, "</html>\n"])
    )
