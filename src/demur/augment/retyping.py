"""Retype: the same question, as people type it into a search box or a chat."""

import re
from collections.abc import Callable
from dataclasses import replace
from random import Random

from demur.labels.example import Example
from demur.text.words import NEGATIONS, QUESTION_WORDS, STOP_WORDS, split_words

_GREETINGS = ("hi, ", "hello! ", "hey ", "Hi there, ", "Good morning. ", "quick question: ", "ok so ", "Sorry, ")
_REQUESTS = ("", "", "can you tell me ", "could you please tell me ", "does anyone know ", "please let me know ")
_THANKS = ("", "", "", " thanks", " Thank you!", " please", " Thanks in advance.")
_FIRST_PERSON = (
    "I need to know ",
    "I'm trying to find out ",
    "i was wondering ",
    "I can't remember ",
    "im not sure ",
    "I'd like to know ",
    "my colleague asked me ",
    "I looked everywhere and still don't know ",
)
_EMPTY_WORDS = frozenset("what which is are was were do does did the a an of to in for has have had be been".split())
_ANYONE = re.compile(r"\b(can|do|should|must|may|would) (?:you|one|a user|a person)\b(?! tell| know)", re.IGNORECASE)
_NEIGHBOURING_KEYS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SHORTEST_MISTYPED = 5


def retype(example: Example, random: Random) -> Example | None:
    ways: list[Callable[[Example, Random], str]] = [_lower_case, _keywords, _first_person, _greeting, _typing_error]
    question = random.choice(ways)(example, random)
    return replace(example, question=question) if question.strip() and question != example.question else None


def _lower_case(example: Example, random: Random) -> str:
    """An option such as -C is another one in lower case."""
    words = [word if word.startswith("-") else word.lower() for word in example.question.split()]
    return " ".join(words).rstrip(random.choice(("?", "?", "")))


def _keywords(example: Example, random: Random) -> str:
    """Words that say what kind of answer is wanted stay. A trick question may hang on any word, and keeps them all."""
    kept = [word for word in _lower_case(example, random).rstrip("?").split() if word not in _EMPTY_WORDS]
    enough = sum(word not in STOP_WORDS for word in kept) >= 2
    return " ".join(kept) if enough and example.answerable else example.question


def _first_person(example: Example, random: Random) -> str:
    if not re.search(r"\byour?\b", personal := _ANYONE.sub(r"\1 I", example.question)) and personal != example.question:
        return personal
    first, *others = example.question.split()
    if first.lower() not in QUESTION_WORDS:
        return example.question
    return random.choice(_FIRST_PERSON) + " ".join([first.lower(), *others]).rstrip("?")


def _greeting(example: Example, random: Random) -> str:
    question = _lower_case(example, random) if random.random() < 0.5 else example.question
    first = question.split()[0].lower()
    request = random.choice(_REQUESTS) if first in QUESTION_WORDS else ""
    question = question[0].lower() + question[1:] if request else question
    return random.choice(_GREETINGS) + request + question + random.choice(_THANKS)


def _typing_error(example: Example, random: Random) -> str:
    """In a long, common word. The result must not be another word of the text."""
    words = re.finditer(rf"(?<!\S)[a-z]{{{_SHORTEST_MISTYPED},}}(?![^\s?,.])", example.question)
    if not (found := [word for word in words if word[0] not in NEGATIONS | QUESTION_WORDS]):
        return example.question
    word = random.choice(found)
    text, at = word[0], random.randrange(1, len(word[0]) - 1)
    row = next(row for row in _NEIGHBOURING_KEYS if text[at] in row)
    beside = row[abs(row.index(text[at]) - 1)]
    slip = text[:at] + random.choice((text[at + 1], text[at + 1] + text[at], beside + text[at + 1])) + text[at + 2 :]
    if slip in split_words(example.context.lower()):
        return example.question
    return example.question[: word.start()] + slip + example.question[word.end() :]
