"""How often each everyday edit is drawn."""

from typing import Annotated

from msgspec import Meta, Struct

Chance = Annotated[float, Meta(ge=0, le=1)]


class Chances(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    retype: Chance = 0
    shout: Chance = 0
    shorten: Chance = 0
    layout: Chance = 0
    distract: Chance = 0


EVERYDAY_EDITS = Chances.__struct_fields__
