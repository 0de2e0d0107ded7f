"""The values of a type that a text holds. A new type is a function like these, and a line here."""

from collections.abc import Callable, Iterable
from functools import partial

from demur.values.amounts import money_in, numbers_in
from demur.values.dates import dates_in
from demur.values.durations import durations_in
from demur.values.found import DateOrder, DecimalMark, Found, Type

_HYPHENS = str.maketrans("\u2010\u2011\ufe63\uff0d", "----")


def values_in(text: str, kind: Type, order: DateOrder | None = None, mark: DecimalMark | None = None) -> list[Found]:
    """In the text's order. `order` settles 3/4/2024, and `mark` settles 1.125."""
    finders: dict[Type, Callable[[str], Iterable[Found]]] = {
        "date": partial(dates_in, order=order),
        "duration": partial(durations_in, mark=mark),
        "number": partial(numbers_in, mark=mark),
        "money": partial(money_in, mark=mark),
    }
    return sorted(finders[kind](text.translate(_HYPHENS)), key=lambda one: one.start) if kind in finders else []
