"""Made-up trials of what the labelled sets have too little of: a stale changelog, another name, another topic."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from demur.answering.fields import Field
from demur.answering.request import request_with, requests_on_document
from demur.documents.extraction import extract
from demur.documents.formats.plain import document_of
from demur.labels.example import Example
from demur.retrieval.index import index_of
from demur.retrieval.questions import names_in
from demur.retrieval.terms import words_of
from demur.text.sentences import sentences_around
from demur.text.words import STOP_WORDS
from recipes.scorer.held_out import file_of
from recipes.scorer.trials import Trial, merit_of, trial_of

_MENTIONS = ("document the {}, #{}", "fix the {} (#{})", "Mention the {} in the guide. Issue {}.")
_CHANGES = ("the {} is now {}, #{}", "Set the {} to {} (#{})", "{}: {}. Issue {}.")
_STRANGERS = ("Avocet", "Brixmoor", "Calloway", "Dunmarsh", "Okapi", "Quillfeather", "Zenra", "XK40")
_NAMES = ("CHANGELOG.md", "changes.md", "release-notes.md", "history.md")


def beside_a_changelog(examples: Sequence[Example]) -> Iterator[Trial]:
    """Each question on its own file, with a changelog that only repeats the question, or gives an older figure.

    That figure stands in the file's own sentence, or in the question's words.
    """
    random = Random(0)
    for one in (one for one in examples if one.answerable and re.search(r"\d", one.gold_texts[0])):
        gold, path = one.answers[0], file_of(one)
        start, end = sentences_around(one.context, gold.start, gold.end)
        older = re.sub(r"\d+", lambda number: str(int(number[0]) + random.randrange(2, 30)), gold.text)
        stale = one.context[start : gold.start] + older + one.context[gold.end : end]
        subject = " ".join(word for word in words_of(one.question) if word.lower() not in STOP_WORDS)
        issue = random.randrange(100, 9000)
        echoes = random.choice(_MENTIONS).format(subject, issue), random.choice(_CHANGES).format(subject, older, issue)
        for entry in (" ".join(stale.split()), *echoes):
            log = (
                f"# Changes\n\n## Version 3.1\n\n- Small repairs.\n\n## Version 1.{random.randrange(9)}\n\n- {entry}\n"
            )
            names = [path.name, random.choice(_NAMES)]
            index = index_of(list(map(extract, (path.read_bytes(), log.encode()), names)), names)
            yield Trial(example=one, request=request_with(index.query(one.question)), merit=_with_digits_of(one))


def _with_digits_of(example: Example) -> Callable[[str], float]:
    """An older figure beside the same unit would pass for half right."""
    merit, digits = partial(merit_of, example), re.findall(r"\d+", example.gold_texts[0])
    return lambda quote: merit(quote) * set(digits).issubset(re.findall(r"\d+", quote))


def about_a_stranger(examples: Sequence[Example]) -> Iterator[Trial]:
    """Each question on its own file, but about a product or a firm that the file never mentions."""
    random = Random(0)
    for one in (one for one in examples if one.answerable):
        stranger, path = random.choice(_STRANGERS), file_of(one)
        if names := names_in(one.question):
            question = one.question.replace(names[0], stranger)
        else:
            question = f"{one.question.rstrip('?')} {random.choice(('at', 'for the', 'with'))} {stranger}?"
        index = index_of([extract(path.read_bytes(), path.name)], [path.name])
        yield trial_of(replace(one, question=question, answers=(), unplaced=()), request_with(index.query(question)))


def off_the_topic(examples: Sequence[Example], count: int) -> Iterator[Trial]:
    """Questions on one short text, put to that of another article."""
    random = Random(0)
    for one in random.sample(examples, count):
        other = random.choice([text for text in examples if text.article != one.article])
        [request] = requests_on_document([Field(name="", wordings=(one.question,))], document_of(other.context), None)
        yield trial_of(replace(one, context=other.context, answers=(), unplaced=()), request)
