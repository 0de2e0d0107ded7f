"""A question on a table of numbers whose rows, and whose columns, have names that look alike."""

from dataclasses import dataclass
from random import Random

from demur.augment.generated.grammar import templates
from demur.augment.generated.page import Grid, example_of, tag
from demur.augment.generated.writer import Writer
from demur.labels.example import Example

_LOOKUP = (
    "What is the <column> {of|for} <row>?|What is the <column> {of|for} <row>?|What <column> does <row> have?"
    "|<row> <column>|<column> {of|for|} <row>{?|}|For <row>, what is the <column>?|What{ is|'s| was} <row>'s <column>?"
    "|What <column> is {listed|given|shown} for <row>?|How {much|high} is the <column> for <row>?"
    "|{Give|Find|Look up} the <column> {of|for} <noun> <row>."
)
_REVERSE = (
    "Which <noun> has {a|the} <column> of <value>?|For which <noun> is the <column> <value>?"
    "|<noun> with <column> <value>"
)


@dataclass(frozen=True, slots=True)
class Lookup:
    """A table, and the row and column that a question names. One of them may not be in the table."""

    caption: str
    cells: list[list[str]]
    """The header comes first, and each row begins with its name."""
    row: str
    column: str


def draw_lookup(writer: Writer, answerable: bool) -> Lookup:
    random, data = writer.random, templates("tables")
    subject = random.choice(data["subjects"])
    rows = writer.distinct(subject["rows"], random.choice((4, 4, 5, 5, 6, 7, 9)))
    if writer.chance(0.7):
        rows.sort()
    columns: dict[str, str] = {}
    for measure in random.sample(subject["measures"], random.randint(1, 2)):
        variants, unit = writer.distinct(measure[0], random.randint(2, 3)), writer.fill(measure[1])
        number = random.choice(data["numbers"])
        in_header = unit and writer.chance(0.6)
        columns |= {
            f"{name} ({unit})" if in_header else name: f"{number} {'' if in_header else unit}" for name in variants
        }
    row, column = random.choice(rows), random.choice(list(columns))
    if not answerable:
        columns.pop(column) if len(columns) > 2 and writer.chance(0.6) else rows.remove(row)
    cells = [[subject["noun"], *columns], *([name, *map(writer.fill, columns.values())] for name in rows)]
    return Lookup(writer.fill("|{Table `{.|:}|} <title>", title=writer.fill(subject["title"])), cells, row, column)


def draw_table(random: Random) -> Example:
    writer = Writer(random)
    return ask_about(draw_lookup(writer, answerable=writer.chance(0.78)), writer)


def ask_about(lookup: Lookup, writer: Writer) -> Example:
    cells = [list(row) for row in lookup.cells]
    header, column = cells[0], lookup.column.split(" (")[0]
    if writer.chance(0.5):
        spelt_out = templates("tables")["spelt_out"]
        column = " ".join(spelt_out.get(word, word) for word in column.lower().split())
    names = {"row": lookup.row, "column": column, "noun": header[0].lower()}
    question, is_reverse = writer.fill(_LOOKUP, **names), False
    for row in cells[1:]:
        if row[0] == lookup.row and lookup.column in header:
            at = header.index(lookup.column)
            is_reverse = writer.chance(0.14) and sum(other[at] == row[at] for other in cells) == 1
            if is_reverse:
                question, at = writer.fill(_REVERSE, value=row[at], **names), 0
            row[at] = tag("cell", row[at])
    is_turned = len(cells) <= 6 and not is_reverse and writer.chance(0.3)
    grid = Grid(list(zip(*cells, strict=True)) if is_turned else cells)
    note = writer.fill("|||Figures are rounded.|Source: <firm>|Last updated <today>.")
    return example_of([lookup.caption, grid, note], "cell", question, "table", writer.random)
