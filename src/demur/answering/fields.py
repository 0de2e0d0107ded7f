"""A field: one thing that is asked of every document."""

from msgspec import Struct
from msgspec.structs import replace

from demur.values.found import DateOrder, DecimalMark, Type


class Field(Struct, frozen=True, kw_only=True):
    name: str
    wordings: tuple[str, ...] = ()
    type: Type = "text"
    many: bool = False
    choices: tuple[str, ...] = ()
    pattern: str | None = None
    columns: tuple["Field", ...] = ()
    """Of a field of records, which has no wordings itself. Each is named as in `items.price`."""
    is_column: bool = False
    date_order: DateOrder | None = None
    """How to read 3/4/2024 where the document does not show it."""
    decimal_mark: DecimalMark | None = None
    """How to read 1.125. Only a document's other numbers set it."""

    @property
    def takes_any_text(self) -> bool:
        """Otherwise it has a type, choices or a pattern, and only such a value answers it."""
        return self.type == "text" and not self.choices and not self.pattern

    @property
    def is_plain(self) -> bool:
        """Whether it asks just what a question does: for one quote, of any type."""
        return self.takes_any_text and not self.many and not self.is_column

    @property
    def asked(self) -> tuple["Field", ...]:
        """The fields that get rows: its columns, or else itself."""
        return self.columns or (self,)

    def in_document(self, order: DateOrder | None, mark: DecimalMark | None) -> "Field":
        """With the ways of writing that a document shows. The field's own date order comes first."""
        return replace(self, date_order=self.date_order or order, decimal_mark=mark)
