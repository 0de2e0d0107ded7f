"""The everyday edits, which make tidy examples look like real questions on real documents."""

from collections.abc import Sequence
from random import Random

from demur.augment.chances import Chances
from demur.augment.distracting import Distractor
from demur.augment.layouts import layout, shorten, shout
from demur.augment.retyping import retype
from demur.labels.example import Example


class EverydayEditor:
    """For the examples of one data set. Each edit returns None where it cannot keep the label true."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._distractor = Distractor(examples)
        self._on_context: dict[str, list[Example]] = {}
        for example in examples:
            self._on_context.setdefault(example.context, []).append(example)

    def edited(self, example: Example, chances: Chances, random: Random) -> Example:
        """Each edit is drawn by its own chance, so several may apply. Retyping comes last, as the others read words."""
        for edit in ("distract", "shorten", "layout", "shout", "retype"):
            if random.random() < getattr(chances, edit):
                example = self.apply(edit, example, random) or example
        return example

    def apply(self, edit: str | None, example: Example, random: Random) -> Example | None:
        if example.unplaced:
            return None
        match edit:
            case "retype":
                return retype(example, random)
            case "shout":
                return shout(example)
            case "shorten":
                return shorten(example)
            case "layout":
                return layout(example, random, self._on_context.get(example.context, ()))
            case "distract":
                return self._distractor.distract(example, random)
        return None
