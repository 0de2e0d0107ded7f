"""The values of a type that a text holds. A new type is a function like these, and a case here."""

from demur.fields.amounts import durations_in, money_in, numbers_in
from demur.fields.dates import dates_in
from demur.fields.definition import DateOrder, Type
from demur.fields.found import Found


def values_in(text: str, kind: Type, order: DateOrder | None = None) -> list[Found]:
    """In the text's order. Money may be a bare number, as in a table whose header names the currency."""
    match kind:
        case "date":
            return sorted(dates_in(text, order), key=lambda one: one.start)
        case "duration":
            return sorted(durations_in(text), key=lambda one: one.start)
        case "number":
            return list(numbers_in(text))
        case "money":
            sums = list(money_in(text))
            bare = [one for one in numbers_in(text) if not any(one.start < s.end and s.start < one.end for s in sums)]
            return sorted(
                [*sums, *(_with_cents(one) for one in bare if text[one.end - 1].isdigit())], key=lambda one: one.start
            )
    return []


def _with_cents(found: Found) -> Found:
    whole, _, cents = (found.value or "").partition(".")
    return found._replace(value=f"{whole}.{cents:0<2}") if found.value else found
