"""Lines that add the others up, and so are no records."""

import re
from typing import Literal

Sum = Literal["carried", "partial", "final"]

_WORD = re.compile(r"[^\W\d_]{2,}|\b[bc]/f")
_TOTALS = frozenset("total totals subtotal sum balance due payable".split())
_CARRIED = frozenset("carried brought forward forwarded carryover b/f c/f".split())
_EARLIER = frozenset("opening previous page".split())
_TAXES = frozenset("tax taxes vat gst hst pst sst cgst sgst igst taxable untaxed net gross rounding round".split())
_ADJUSTMENTS = frozenset(
    "discount disc shipping freight delivery handling postage service charge charges tip gratuity deposit less".split()
)
_PAYMENTS = frozenset("paid cash change tendered received".split())
_FILLERS = frozenset(
    "sub grand amount amt invoice order bill sales price value cost items item qty quantity goods lines of to the for "
    "and at on off pay before after with without incl including inclusive excl excluding exclusive ex inc plus add "
    "closing new this next from adj adjustment rate usd eur gbp chf inr aud cad rm rs".split()
)
_ALL = _TOTALS | _CARRIED | _EARLIER | _TAXES | _ADJUSTMENTS | _PAYMENTS | _FILLERS


def sum_named_by(text: str, is_sparse: bool, is_full: bool) -> Sum | None:
    """`is_sparse`: it lacks cells that the records have. `is_full`: it has a count and a price, as a record does.

    "Total Care shampoo" and "Rent due" are no sums, as they have words of their own.
    """
    words = _WORD.findall(text.lower())
    names, has_own_words = set(words), not _ALL.issuperset(words)
    if "subtotal" in names or words[:2] in (["sub", "total"], ["total", "for"]):
        return "partial"
    is_total = not names.isdisjoint(("total", "totals"))
    if has_own_words:
        return "partial" if is_sparse and is_total else None
    if is_full and not is_total:
        return None
    if names & _CARRIED or (names & _EARLIER and names & _TOTALS):
        return "carried"
    return "final" if names & (_TOTALS | _PAYMENTS) else "partial" if names & _TAXES else None


def names_a_tax(text: str) -> bool:
    return not _TAXES.isdisjoint(_WORD.findall(text.lower()))


def is_adjustment(text: str) -> bool:
    """Under a subtotal, such a line is no item either."""
    return not (_ADJUSTMENTS | _TAXES | _PAYMENTS).isdisjoint(_WORD.findall(text.lower()))
