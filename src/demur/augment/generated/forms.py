"""A question on a form-like document of any kind."""

import re
from random import Random

from demur.augment.generated.grammar import templates
from demur.augment.generated.letters import letter
from demur.augment.generated.page import example_of, keys_on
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
    shares = templates("fields")["shares"]
    kind = random.choices(list(shares), list(shares.values()))[0]
    answerable, longest = random.random() >= _UNANSWERABLE_SHARE, _LONGEST if random.random() < 0.3 else _USUAL_LENGTH
    while True:
        sheet = Sheet(Writer(random), kind)
        trade_or_record = trade_document if kind in templates("fields")["trade"] else record
        {"receipt": receipt, "letter": letter}.get(kind, trade_or_record)(sheet)
        present = keys_on(sheet.parts)
        if present and (keys := present if answerable else _surely_absent(sheet, present)):
            key = random.choices(keys, [_weight(key) if answerable else 1 for key in keys])[0]
            example = _ask(sheet, key)
            if len(example.context) <= longest:
                return example


def _surely_absent(sheet: Sheet, present: list[str]) -> list[str]:
    """`unless` lists the fields that one could take for an answer."""
    fields = templates("fields")["fields"]
    return [key for key in sheet.may_lack if {key, *fields.get(key, {}).get("unless", "").split()}.isdisjoint(present)]


def _weight(key: str) -> float:
    if key.startswith(("item", "tick")):
        return 0.15 if key.startswith("item") else 4
    return templates("fields")["fields"].get(key, {}).get("weight", 1)


def _ask(sheet: Sheet, key: str) -> Example:
    writer = sheet.writer
    if not (question := sheet.questions.get(key, "")):
        field, noun = templates("fields")["fields"][key], writer.fill("<kind>|<kind>|document", kind=sheet.kind)
        if "ask" in field and writer.chance(0.55):
            question = writer.fill(field["ask"], kind=noun)
        else:
            question = writer.fill(_NAMING, it=writer.fill(field["name"], kind=noun))
    if writer.chance(0.08):
        question = question.lower().rstrip("?.")
    is_scanned = sheet.kind == "receipt"
    shouts, is_noisy = writer.chance(0.65 if is_scanned else 0.08), writer.chance(0.3 if is_scanned else 0.05)

    def misspaced(found: re.Match[str]) -> str:
        return writer.random.choice((found[0].strip(), f" {found[0]}")) if writer.chance(0.25) else found[0]

    def restyle(text: str) -> str:
        text = re.sub(r"[,:] ", misspaced, text) if is_noisy else text
        return text.upper() if shouts else text

    return example_of(sheet.parts, key, question, sheet.kind, writer.random, restyle)
