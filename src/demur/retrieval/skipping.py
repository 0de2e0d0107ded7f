"""Telling a user which files were not read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from demur.documents import scans
from demur.documents.extraction import FORMATS, not_a_document
from demur.errors import count_of, some_of

MOST_LISTED = 20
_MOST_WORTH_A_LINE_EACH = 3
_MOST_KINDS = 12


def skipped_files(skipped: Mapping[str, str]) -> str:
    return f"Skipped {count_of(len(skipped), 'file')}:{reasons_for(skipped)}"


def reasons_for(skipped: Mapping[str, str]) -> str:
    """Each on a line of its own. Files that are skipped only for their kind share one."""
    foreign = [name for name, cause in skipped.items() if cause == not_a_document(name)]
    pictures = [name for name in skipped if PurePath(name).suffix.lower() in FORMATS["image"] and not scans.available()]
    groups = {
        "are of kinds that demur does not read. To have some read as text, name them with --include.": foreign,
        f"are pictures. {scans.remedy()}": pictures,
    }
    groups = {cause: names for cause, names in groups.items() if len(names) > _MOST_WORTH_A_LINE_EACH}
    summed = {name for names in groups.values() for name in names}
    lines = [f"{_by_kind(names)} {cause}" for cause, names in groups.items()]
    others = [cause for name, cause in skipped.items() if name not in summed]
    more = [f"and {len(others) - MOST_LISTED:,} more"] * (len(others) > MOST_LISTED)
    return "".join(f"\n  {line}" for line in (*lines, *others[:MOST_LISTED], *more))


def _by_kind(names: Sequence[str]) -> str:
    kinds = defaultdict(list)
    for path in map(PurePath, names):
        kinds[path.suffix.lower()].append(path.name)
    largest_first = sorted(kinds.items(), key=lambda kind: -len(kind[1]))
    return some_of([f"{len(own):,} {suffix}" if own[1:] else own[0] for suffix, own in largest_first], _MOST_KINDS)
