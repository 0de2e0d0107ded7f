"""An address that stands beside other text. Read line by line, the two would be shuffled into each other."""

import re
from collections.abc import Iterator
from itertools import combinations

from demur.documents.formats.pdf.fragments import Fragment

FIELD = re.compile(r"[A-Z][\w /&().'-]{0,30}: (?=\S)")
"""The label that opens a line such as "Date: 3 May"."""
_STREET = re.compile(
    r"(?i)^(?=.*\d).*(?:\b(?:street|st|road|rd|avenue|ave|lane|drive|way|boulevard|blvd|place|square|court|close|row"
    r"|terrace|quay|hill|park|box|rue|via|calle|jalan)\b|(?:stra(?:\u00df|ss)e|str\.|weg|platz|gasse|straat|gatan|gata)\W*\d)"
)
_POSTCODE = re.compile(
    r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]{2,3},? \d{4,5}(?:-\d{4})?$|\b[A-Z]\d[A-Z] \d[A-Z]\d\b"
    r"|^(?:[A-Z]{1,2}-)?\d{4,5}(?: [A-Z]{2})? [A-Z][^\W\d]+(?:[ -][^\W\d]+){0,2}$"
)
_LABEL = re.compile(r"\D+(?:\b\d\W*)?")
"""Of a line in a form, as "Town" or "Address line 2"."""
_LONGEST_LINE, _MOST_LINES = 50, 9
_WIDEST_LEADING = 1.75
"""In type sizes."""


def around_an_address(fragments: list[Fragment]) -> tuple[list[list[Fragment]], list[Fragment]] | None:
    """What stands above the first such address, to its left, to its right and below it; and the address itself."""
    for address in _addresses(fragments):
        top, bottom = address[0].baseline - address[0].size, address[-1].baseline + address[-1].size / 2
        left, right = min(one.left for one in address), max(one.right for one in address)
        own = set(map(id, address))
        beside = [one for one in fragments if top < one.baseline < bottom and id(one) not in own]
        before, after = [one for one in beside if one.right <= left], [one for one in beside if one.left >= right]
        is_labelled = before and all(_LABEL.fullmatch(one.text) for one in before)
        levels = {round(one.baseline) for one in beside}
        # One cell such as "Box of 50" makes no address of a table's column. But a table's cells bear no labels.
        is_a_column = levels >= {round(one.baseline) for one in address} and not _has_street_and_town(address)
        is_a_column = is_a_column and len({found[0] for one in beside if (found := FIELD.match(one.text))}) < 2
        if len(before) + len(after) == len(beside) and len(levels) > 1 and not is_labelled and not is_a_column:
            above, below = (
                [one for one in fragments if one.baseline <= top],
                [one for one in fragments if one.baseline >= bottom],
            )
            return [above, before, after, below], address
    return None


def _has_street_and_town(lines: list[Fragment]) -> bool:
    return any(_STREET.search(one.text) and _POSTCODE.search(other.text) for one, other in combinations(lines, 2))


def is_address(lines: list[Fragment]) -> bool:
    """It has one street and one town at most. A table's column of addresses has many."""
    streets, towns = (sum(bool(pattern.search(one.text)) for one in lines) for pattern in (_STREET, _POSTCODE))
    is_short = all(len(one.text) <= _LONGEST_LINE for one in lines) and 2 <= len(lines) <= _MOST_LINES
    return (
        is_short
        and towns <= 1
        and streets <= 1 + towns
        and bool(streets + towns)
        and (len(lines) > 2 or streets + towns > 1)
    )


def _addresses(fragments: list[Fragment]) -> Iterator[list[Fragment]]:
    """Runs of lines that begin, or end, at one place."""
    short = [one for one in fragments if 5 < len(one.text) <= _LONGEST_LINE and not one.monospaced]
    for seed in [one for one in short if _STREET.search(one.text) or _POSTCODE.search(one.text)][:_MOST_LINES]:
        for edge in ("left", "right"):
            column = [one for one in fragments if abs(getattr(one, edge) - getattr(seed, edge)) < seed.size / 2]
            runs: list[list[Fragment]] = []
            for one in sorted(column, key=lambda one: one.baseline):
                is_next = runs and one.baseline - runs[-1][-1].baseline < _WIDEST_LEADING * one.size
                runs[-1].append(one) if is_next else runs.append([one])
            yield from (run for run in runs if any(one is seed for one in run) and is_address(run))
