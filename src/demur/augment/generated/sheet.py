"""A form in the making: its parts so far, and the ways to lay out labels with their values."""

from collections.abc import Sequence

from demur.augment.generated.grammar import templates
from demur.augment.generated.page import Grid, Part, tag
from demur.augment.generated.writer import Writer

Pair = tuple[str, str]
"""A label and its tagged value."""

_SEPARATORS = (": ", ": ", ": ", " : ", ":", ":  ", "  :  ", "  ", "  ", " ", " ")


class Sheet:
    def __init__(self, writer: Writer, kind: str) -> None:
        self.writer, self.kind = writer, kind
        self.parts: list[Part] = []
        self.questions: dict[str, str] = {}
        """By key, for what fields.toml does not list: line items, ticked options and invented labels."""
        self.choices: dict[str, list[str]] = {}
        """By key, the options of each group of boxes."""
        self.may_lack: list[str] = []
        """Keys that are worth asking for when they are not on the page."""
        self.separator = writer.random.choice(_SEPARATORS)

    def label(self, key: str) -> str:
        return self.writer.fill(templates("fields")["fields"][key]["label"], Kind=self.kind.title())

    def pair(self, key: str, value: str = "") -> Pair:
        return self.label(key), tag(key, value or self.writer.fill(templates("fields")["fields"][key]["value"]))

    def some(self, keys: str, probability: float) -> list[Pair]:
        """Each field with that probability. The others can be asked for in vain."""
        self.may_lack += keys.split()
        return [self.pair(key) for key in keys.split() if self.writer.chance(probability)]

    def add_lines(self, lines: Sequence[str]) -> None:
        self.parts.append("\n".join(filter(None, lines)))

    def add_pairs(self, pairs: Sequence[Pair], shuffled: bool = True) -> None:
        random = self.writer.random
        pairs = random.sample(pairs, len(pairs)) if shuffled else pairs
        lines = [self.separator.join(pair) for pair in pairs]
        layout = random.choice(("beside",) * 4 + ("above", "across", "across", "two", "grid", "wide grid", "dots"))
        if len(pairs) < 2 or layout == "beside":
            self.add_lines(lines)
        elif layout == "above":
            self.add_lines([f"{label}{self.separator.strip()}\n{value}" for label, value in pairs])
        elif layout == "across":
            width = random.randint(2, 5)
            self.parts.append(Grid(list(zip(*pairs[:width], strict=True))))
            self.add_pairs(pairs[width:], shuffled=False)
        elif layout == "two":
            gap = random.choice((" ", "    ", " | "))
            self.add_lines([gap.join(lines[at : at + 2]) for at in range(0, len(lines), 2)])
        elif layout == "grid":
            self.parts.append(Grid(pairs, has_header=False))
        elif layout == "wide grid":
            rows = [
                (f"{one[0]}:", one[1], f"{two[0]}:", two[1]) for one, two in zip(pairs[::2], pairs[1::2], strict=False)
            ]
            self.parts.append(Grid(rows, has_header=False))
            self.add_lines(lines[2 * len(rows) :])
        else:
            self.add_lines([f"{label} {'.' * max(3, 22 - len(label))} {value}" for label, value in pairs])

    def address(self, keys: str, on_one_line: bool = False) -> str:
        lines = self.writer.fill("<address>").split(";")
        joints = (", ", ", ", " ", " · ", " - ") if on_one_line else ("\n", "\n", "\n", ",\n", ",\n", ", ")
        usual, text = self.writer.random.choice(joints), lines[0]
        for line in lines[1:]:
            text += (usual if on_one_line or self.writer.chance(0.75) else self.writer.random.choice(joints)) + line
        return tag(keys, text)

    def contacts(self, probability: float) -> list[str]:
        """The issuer's."""
        lines = [self.separator.join(pair) for pair in self.some("phone", 2 * probability)]
        lines += [self.separator.join(pair) for pair in self.some("fax email website tax_id", probability)]
        return [" ".join(lines[:2]), *lines[2:]] if self.writer.chance(0.4) else lines

    def letterhead(
        self, name_keys: str, address_keys: str, on_one_line: bool = False, firm: str = "<firm>"
    ) -> list[str]:
        writer = self.writer
        name = writer.fill(firm)
        if not on_one_line and name.count(" ") > 1 and writer.chance(0.15):
            words = name.split()
            cut = writer.random.randrange(max(1, len(words) - 4), len(words) - (len(words) > 3))
            name = f"{' '.join(words[:cut])}\n{' '.join(words[cut:])}"
        lines = [tag(name_keys, name)]
        if writer.chance(0.45):
            number = tag("registration", writer.fill("<registration>"))
            lines[0] += writer.random.choice("\n ") + writer.fill(
                "(<n>)|(<n>)|<n>|{Co. Reg. No.|Company No:|Reg. No :} <n>|({Co. No.|Reg.} <n>)", n=number
            )
        elif writer.chance(0.12):
            lines.append(writer.fill("<slogan>"))
        self.may_lack += ["registration", "address"]
        contacts = self.contacts(0.25)
        if contacts and writer.chance(0.25):
            lines.append(contacts.pop())
        if writer.chance(0.92):
            lines.append(self.address(address_keys, on_one_line))
        return [*lines, *contacts]
