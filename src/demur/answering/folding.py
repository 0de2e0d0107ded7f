"""Of several answers to one field, those that name different things."""

from collections.abc import Sequence

from demur.answering import names
from demur.answering.candidate import Candidate
from demur.inference.reading import Reading


def folded(candidates: Sequence[Candidate], readings: Sequence[Reading]) -> list[int]:
    """Their indices. Of a name's forms the first stays, and what follows a name and only describes it goes."""
    text, kept = "\n".join(passage.text for one in readings for passage in one.query.passages), list[int]()
    for at, one in enumerate(candidates):
        earlier = [candidates[index].text for index in kept]
        stands_for_a_name = names.is_defined_term(one.text, text)
        describes_a_name = earlier and names.is_name(earlier[0]) and not names.is_name(one.text)
        if not (stands_for_a_name or describes_a_name or any(names.is_same(one.text, other) for other in earlier)):
            kept.append(at)
    return kept
