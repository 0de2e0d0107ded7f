"""All the sets that a scorer is fitted and certified on, read by the network."""

from collections.abc import Iterable
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from demur.answering.deciding import spans_needed
from demur.answering.features.table import table_of
from demur.answering.options import Options
from demur.labels.example import Example
from demur.readers.parts import Parts
from recipes.scorer import folders, forms, generated, held_out, traps
from recipes.scorer.belief import Case
from recipes.scorer.trials import Trial, merits_of

_GENERATED = 300
_OF_SQUAD = 1500
"""The fit sees those of so many questions that do not certify. More would crowd out the documents."""

Sets = dict[str, list[Case]]


class Gathered(NamedTuple):
    folders: Sets
    fields: Sets
    """Both are fitted on, and certify the rates on documents."""
    others: Sets
    """Only fitted on."""
    paragraphs: Sets
    """They only certify the rates on short texts."""


def gathered(parts: Parts, data: Path, mixture: Path, short_texts: bool) -> Gathered:
    sets = held_out.held_out_of(mixture)
    squad = sets.pop(held_out.SQUAD)
    on_folders = {
        name: folders.on_folder(*paths) for name, paths in folders.folders(data, mixture.parent / "packages").items()
    }
    fields = {"contracts": forms.on_contracts(data / "contracts"), "receipts": forms.on_receipts(data / "receipts")}
    mixed = [trial for own in sets.values() for trial in held_out.on_paragraphs(own, edited=True)]
    for_fields, lists, whole, documents = map(_for_fitting, (squad, sets["lists"], sets["whole"], sets["documents"]))
    others = {
        "generated forms": generated.on_forms(3 * _GENERATED),
        "generated tables": generated.on_tables(_GENERATED),
        "generated rows": generated.on_rows(_GENERATED),
        "invented files": held_out.in_invented_documents(documents),
        "changelogs": traps.beside_a_changelog(documents),
        "strangers": traps.about_a_stranger(documents),
        "off the topic": traps.off_the_topic(whole + documents, _GENERATED // 2),
        "typed": held_out.with_types(for_fields),
        "many": held_out.with_many(for_fields + lists + documents, _GENERATED // 2),
        held_out.SQUAD: held_out.on_paragraphs(_for_fitting(held_out.sample_of(squad, _OF_SQUAD)), edited=False),
        "mixture": [one for one in mixed if not held_out.certifies(one.example)],
    }
    paragraphs: dict[str, Iterable[Trial]] = {
        held_out.SQUAD: held_out.on_paragraphs(list(filter(held_out.certifies, squad)), edited=False),
        "mixture": [one for one in mixed if held_out.certifies(one.example)],
    }
    groups = (on_folders, fields, others, paragraphs if short_texts else {})
    return Gathered(*({name: cases_of(parts, own) for name, own in group.items()} for group in groups))


def _for_fitting(examples: list[Example]) -> list[Example]:
    return [one for one in examples if not held_out.certifies(one)]


def cases_of(parts: Parts, trials: Iterable[Trial]) -> list[Case]:
    ahead, behind = tee(trials)
    asked = ((query, spans_needed(one.request.field, Options())) for one in ahead for query in one.request.queries)
    readings, cases = parts.finder.read(asked, parts.manifest.max_answer_words), []
    for trial in behind:
        found = table_of(trial.request.field, [next(readings) for _ in trial.request.queries], None)
        cases.append(Case(example=trial.example, table=found, merits=merits_of(trial, found.candidates)))
    return cases
