"""One row of a table or one line of a list, and a question for one of its columns. Records are read in this way."""

import re
from random import Random

from demur.augment.generated.grammar import templates
from demur.augment.generated.page import Grid, Part, example_of, keys_on, tag
from demur.augment.generated.writer import Writer
from demur.labels.example import Example

_UNANSWERABLE_SHARE, _LIST_SHARE = 0.2, 0.25
_NAMING = "What is the <it>?|What is the <it>?|What is the <it>?|<it>|<it>?|What <it> is {given|listed}?"


def draw_row(random: Random) -> Example:
    part, key, question = row_with_question(random)
    restyle = str.upper if random.random() < 0.12 else str
    return example_of([part], key, question, "row", random, restyle, always_built=True)


def row_with_question(random: Random) -> tuple[Part, str, str]:
    """The row with its tags, the key of the column that is asked for, and the question."""
    writer, kinds, columns = Writer(random), list(templates("rows")["kinds"].values()), templates("rows")["columns"]
    [kind] = random.choices(kinds, [one["share"] for one in kinds])
    usual = kind["columns"].replace("?", "").split()
    figures, sign = _figures(writer), re.sub(r"[\d.,' ]", "", writer.money(0))
    cells = {key: tag(key, figures.get(key) or writer.fill(columns[key]["value"])) for key in usual}
    part: Part
    if writer.chance(_LIST_SHARE):
        part = writer.fill(random.choice(kind["lines"]), **cells).replace(";", "\n")
    else:
        shown = _shown(kind["columns"].split(), writer)
        heads = {writer.fill(columns[key]["head"], sign=sign): key for key in shown}
        part = Grid([list(heads), [cells[key] for key in heads.values()]])
    present = keys_on([part])
    others = dict.fromkeys([*usual, *random.sample(list(columns), 3)])
    absent = [key for key in others if {key, *columns[key].get("like", "").split()}.isdisjoint(present)]
    keys = absent if absent and writer.chance(_UNANSWERABLE_SHARE) else present
    [key] = random.choices(keys, [columns[key].get("weight", 1) for key in keys])
    if "ask" in columns[key] and writer.chance(0.4):
        return part, key, writer.fill(columns[key]["ask"]).replace(" ?", "?")
    return part, key, writer.fill(_NAMING, it=writer.fill(columns[key]["name"]))


def _shown(columns: list[str], writer: Writer) -> list[str]:
    kept = [key.rstrip("?") for key in columns if writer.chance(0.3 if key.endswith("?") else 0.92)]
    if len(kept) < 2:
        return [key.rstrip("?") for key in columns[:3]]
    if writer.chance(0.4):
        kept.insert(writer.random.randrange(len(kept)), kept.pop(writer.random.randrange(len(kept))))
    return kept


def _figures(writer: Writer) -> dict[str, str]:
    """Those that must add up."""
    count, cents = writer.random.choice((1, 1, 2, 2, 3, 4, 5, 8, 12, 25, 100)), int(10 ** writer.random.uniform(2, 5))
    show = writer.money if writer.chance(0.4) else writer.figure
    quantity = writer.figure(100 * count) if writer.chance(0.15) else str(count)
    price = show(cents)
    sums = {"amount": show(count * cents), "tax": show(count * cents // 5)}
    return {"quantity": quantity, "hours": quantity, "price": price, "rate": price} | sums
