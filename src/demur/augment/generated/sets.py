"""The generators by name. Each draws one fresh example, which depends on nothing but the `Random` it is given."""

from collections.abc import Callable
from random import Random

from demur.augment.generated.forms import draw_form
from demur.augment.generated.relations import draw_relation
from demur.augment.generated.rows import draw_row
from demur.augment.generated.tables import draw_table
from demur.labels.example import Example

GENERATORS: dict[str, Callable[[Random], Example]] = {
    "forms": draw_form,
    "tables": draw_table,
    "rows": draw_row,
    "relations": draw_relation,
}
