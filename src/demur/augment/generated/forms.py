"""A question on a form-like document of any kind."""

import re
from collections.abc import Callable, Iterator
from random import Random

from demur.augment.generated.grammar import templates
from demur.augment.generated.letters import letter
from demur.augment.generated.page import Part, example_of, keys_on
from demur.augment.generated.receipts import receipt
from demur.augment.generated.records import record
from demur.augment.generated.sheet import Sheet
from demur.augment.generated.trade import trade_document
from demur.augment.generated.writer import Writer
from demur.labels.example import Example

_UNANSWERABLE_SHARE = 0.22
_USUAL_LENGTH, _LONGEST = 900, 1800
_NAMING = (
    "What is the <it>?|What is the <it>?|What's the <it>?|<it>|<it>?"
    "|{Find|Give|Tell me} the <it>.|What <it> is {given|shown|stated}?"
)


def draw_form(random: Random) -> Example:
    longest = _LONGEST if random.random() < 0.3 else _USUAL_LENGTH
    examples = (_example(*asked) for asked in sheets_with_questions(random))
    return next(one for one in examples if len(one.context) <= longest)


def sheets_with_questions(random: Random) -> Iterator[tuple[Sheet, str, str]]:
    """Endless, and all of one kind. Each comes with the key of a field, and a question for it."""
    shares = templates("fields")["shares"]
    kind = random.choices(list(shares), list(shares.values()))[0]
    answerable = random.random() >= _UNANSWERABLE_SHARE
    while True:
        sheet = Sheet(Writer(random), kind)
        trade_or_record = trade_document if kind in templates("fields")["trade"] else record
        {"receipt": receipt, "letter": letter}.get(kind, trade_or_record)(sheet)
        present = keys_on(sheet.parts)
        if present and (keys := present if answerable else _surely_absent(sheet, present)):
            key = random.choices(keys, [_weight(key) if answerable else 1 for key in keys])[0]
            yield sheet, key, _question(sheet, key)


def _surely_absent(sheet: Sheet, present: list[str]) -> list[str]:
    """`unless` lists the fields that one could take for an answer."""
    fields = templates("fields")["fields"]
    return [key for key in sheet.may_lack if {key, *fields.get(key, {}).get("unless", "").split()}.isdisjoint(present)]


def _weight(key: str) -> float:
    if key.startswith(("item", "tick")):
        return 0.15 if key.startswith("item") else 6
    return templates("fields")["fields"].get(key, {}).get("weight", 1)


def _question(sheet: Sheet, key: str) -> str:
    writer = sheet.writer
    if not (question := sheet.questions.get(key, "")):
        field, noun = templates("fields")["fields"][key], writer.fill("<kind>|<kind>|document", kind=sheet.kind)
        if "ask" in field and writer.chance(0.55):
            question = writer.fill(field["ask"], kind=noun)
        else:
            question = writer.fill(_NAMING, it=writer.fill(field["name"], kind=noun))
    return question.lower().rstrip("?.") if writer.chance(0.08) else question


def _around(parts: list[Part], key: str, writer: Writer) -> list[Part]:
    """Often only the top of the page, or the part with the answer. A short example is learned from sooner."""
    holding = [at for at, part in enumerate(parts) if key in keys_on([part])]
    if writer.chance(0.45):
        return parts
    holding = holding or [writer.random.choice([at for at, part in enumerate(parts) if part])]
    first = writer.random.randint(0, holding[0]) if holding[0] > 2 else 0
    return parts[first : holding[-1] + writer.random.randint(1, 5)]


def _example(sheet: Sheet, key: str, question: str) -> Example:
    restyle, writer = restyling(sheet), sheet.writer
    return example_of(_around(sheet.parts, key, writer), key, question, sheet.kind, writer.random, restyle)


def restyling(sheet: Sheet) -> Callable[[str], str]:
    """Some documents are in capitals, and some have the stray spaces of a scan."""
    writer, is_scanned = sheet.writer, sheet.kind == "receipt"
    shouts, is_noisy = writer.chance(0.65 if is_scanned else 0.08), writer.chance(0.3 if is_scanned else 0.05)

    def misspaced(found: re.Match[str]) -> str:
        return writer.random.choice((found[0].strip(), f" {found[0]}")) if writer.chance(0.25) else found[0]

    def restyle(text: str) -> str:
        text = re.sub(r"[,:] ", misspaced, text) if is_noisy else text
        return text.upper() if shouts else text

    return restyle
