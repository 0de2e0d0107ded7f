"""Shout, shorten and layout: the same context, as other documents would set it."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from random import Random

import msgspec

from demur.augment.rewriting import Splice, rewrite, whole_sentences
from demur.documents.blocks import ParsedDocument
from demur.documents.formats.plain import document_of
from demur.labels.example import Example, Gold
from demur.retrieval.cutting import LONGEST, passages_of, whole_passage
from demur.retrieval.passage import Passage
from demur.retrieval.terms import terms_of
from demur.text.words import STOP_WORDS, split_words

_LONGEST_FIELD = 6
"""In words, for a form's names and for its values."""


def shout(example: Example) -> Example | None:
    """A letter whose capital is two letters stays, so that no offset moves."""
    context = "".join(capital if len(capital := letter.upper()) == 1 else letter for letter in example.context)
    answers = tuple(Gold(context[gold.start : gold.end], gold.start) for gold in example.answers)
    return replace(example, context=context, answers=answers) if context != example.context else None


def shorten(example: Example) -> Example | None:
    """To the answer's sentence, if that holds all that the context says of the question. Else, to the likest one."""
    asked = set(terms_of(example.question)) & set(terms_of(example.context))
    sentences = {span: asked & set(terms_of(example.context[slice(*span)])) for span in whole_sentences(example)}
    if len(sentences) < 2:
        return None
    gold = example.answers[0] if example.answers else None
    own = [span for span in sentences if not gold or (span[0] <= gold.start and gold.end <= span[1])]
    if not own:
        return None
    start, end = max(own, key=lambda span: len(sentences[span]))
    if gold and (not asked or sentences[start, end] != asked):
        return None
    answers = tuple(
        Gold(one.text, one.start - start) for one in example.answers if start <= one.start <= one.end <= end
    )
    return replace(example, context=example.context[start:end], answers=answers)


def layout(example: Example, random: Random, siblings: Sequence[Example]) -> Example | None:
    """`siblings`: the other questions on its context, from which a form takes its other fields."""
    way = random.choice(("title", "title", "moved title", "list", "clause", "wrapped", "form"))
    match way:
        case "moved title":
            changed = _without_title(example)
        case "list":
            changed = _marked(example, [f"\n{random.choice('-*')} "] * len(example.context))
        case "clause":
            clause = random.randrange(1, 20)
            changed = _marked(example, [f"\n\n{clause}.{number + 1} " for number in range(len(example.context))])
        case "wrapped":
            changed = _wrapped(example, random.randrange(60, 90))
        case "form":
            changed = _form(example, random, siblings)
        case _:
            changed = example
    placed = changed and in_passage_form(changed, document_of(changed.context))
    return placed if placed and placed.context != example.context else None


def in_passage_form(example: Example, document: ParsedDocument) -> Example | None:
    """As a reader is shown `document`, whose text is the context. Of a long one, the passage with the first answer."""
    if not document.blocks:
        return None
    document = msgspec.structs.replace(document, title=document.title or title_of_article(example.article))
    is_short = len(example.context) <= LONGEST or (not example.answers and len(example.context) <= 2 * LONGEST)
    for passage in [whole_passage(document)] if is_short else passages_of(document):
        placed = [gold_in(passage, gold) for gold in example.answers]
        if all(placed[:1]):
            return replace(example, context=passage.text, answers=tuple(filter(None, placed)))
    return None


def gold_in(passage: Passage, gold: Gold, page: int = 0) -> Gold | None:
    """Where a stretch of a document's page stands in a passage, if one run holds all of it."""
    on_page = (piece for piece in passage.pieces if (passage.excerpts[piece.excerpt].page or 1) == page + 1)
    places = [(piece, passage.excerpts[piece.excerpt].offset + piece.offset) for piece in on_page]
    for first, start in places:
        for last, end in places if 0 <= gold.start - start < first.end - first.start else ():
            if last.run == first.run and 0 < gold.end - end <= last.end - last.start:
                low, high = first.start + gold.start - start, last.start + gold.end - end
                return Gold(passage.text[low:high], low)
    return None


def title_of_article(article: str) -> str:
    return " ".join(article.replace("_", " ").split())


def _outside_answers(example: Example, start: int, end: int) -> bool:
    return not any(gold.start < end and start < gold.end for gold in example.answers)


def _without_title(example: Example) -> Example | None:
    """A manual names its product on the cover, and calls it "it" from then on."""
    if not (title := title_of_article(example.article)):
        return None
    mentions = re.finditer(rf"(?:\b[Tt]he )?(?<![\w-]){re.escape(title)}(?= [a-z]+(?:s|ed)\b)", example.context)
    splices = [
        Splice(*found.span(), "It" if example.context[: found.start()].rstrip()[-1:] in ".!?" else "it")
        for found in mentions
        if _outside_answers(example, *found.span())
    ]
    return rewrite(example, splices) if splices else None


def _marked(example: Example, marks: Sequence[str]) -> Example | None:
    """Each sentence on a line of its own, behind a mark."""
    ends, splices = 0, []
    for (start, end), mark in zip(whole_sentences(example), marks, strict=False):
        if ends == start > 0 or any(ends <= gold.start < start or ends < gold.end <= start for gold in example.answers):
            return None
        splices.append(Splice(ends, start, mark if ends else mark.lstrip()))
        ends = end
    return rewrite(example, splices) if len(splices) > 1 else None


def _wrapped(example: Example, width: int) -> Example | None:
    if example.context != " ".join(example.context.split()):
        return None
    context = "\n".join(textwrap.wrap(example.context, width, break_long_words=False, break_on_hyphens=False))
    answers = tuple(Gold(context[gold.start : gold.end], gold.start) for gold in example.answers)
    return replace(example, context=context, answers=answers)


def _form(example: Example, random: Random, siblings: Sequence[Example]) -> Example | None:
    """Each question becomes a field's name, and its answer the value. No other field may be like the one asked for."""
    asked = set(terms_of(example.question))
    unlike = [one for one in siblings if 2 * len(asked & set(terms_of(one.question))) < len(asked)]
    fields = {_field_name(one): one.answers[0].text for one in (*unlike, example) if _field_name(one)}
    if not (own := _field_name(example)) or len(fields) < 3:
        return None
    lines = [f"{name}: {value}" for name, value in random.sample(list(fields.items()), len(fields))]
    context, before = "\n".join(lines), lines[: lines.index(f"{own}: {fields[own]}")]
    start = sum(len(line) + 1 for line in before) + len(own) + 2
    return replace(example, context=context, answers=(Gold(fields[own], start),))


def _field_name(example: Example) -> str:
    words = [word for word in split_words(example.question) if word.isalnum() and word.lower() not in STOP_WORDS]
    value = example.answers[0].text if example.answers else ""
    fits = 0 < len(words) <= _LONGEST_FIELD and 0 < len(value.split()) <= _LONGEST_FIELD and "\n" not in value
    return " ".join(words).capitalize() if fits else ""
