"""Documents that are mostly labels and values: statements, payslips, bookings, data sheets and filled forms."""

from demur.augment.generated.grammar import templates
from demur.augment.generated.page import tag
from demur.augment.generated.sheet import Pair, Sheet

_BOXES = (("☒", "☐"),) * 4 + (("☑", "☐"), ("[x]", "[ ]"), ("[X]", "[ ]"), ("(•)", "( )"), ("(x)", "( )"), ("●", "○"))
_ASKING = (
    "What is the <it>?|What is the <it>?|<it>|<it>?|{Which|What} <it> is {given|stated|listed|shown}?|Give the <it>."
)


def record(sheet: Sheet) -> None:
    writer, kind = sheet.writer, templates("fields")["records"][sheet.kind]
    opening = [[writer.fill(kind["title"])], sheet.letterhead(kind["issuer"], "address") if "issuer" in kind else []]
    for lines in writer.random.sample(opening, 2):
        sheet.add_lines(lines)
    for number, keys in enumerate(kind["sections"], 1):
        pairs = sheet.some(keys, 0.6)
        if pairs and writer.chance(0.25):
            sheet.add_lines([writer.fill("{Section|Part} <n>", n=str(number))])
        sheet.add_pairs(pairs)
    sheet.add_pairs(_invented(sheet, writer.random.randint(*kind.get("invented", (0, 1)))))
    if kind.get("ticks"):
        _add_ticks(sheet)


def _invented(sheet: Sheet, count: int) -> list[Pair]:
    """Labels share their words, so that only the whole label tells them apart. One more is asked for in vain."""
    if not count:
        return []
    writer, values = sheet.writer, templates("fields")["label_endings"]
    beginnings = writer.distinct("<label_word>|<label_word>|<word>", 2 + count // 2)
    endings = writer.random.sample(list(values), 1 + count // 2)
    labels = [(beginning, ending) for beginning in beginnings for ending in endings]
    pairs = []
    for number, (beginning, ending) in enumerate(writer.random.sample(labels, min(len(labels), count + 1))):
        label, key = f"{beginning} {ending}", f"invented{number}"
        sheet.questions[key] = writer.fill(_ASKING, it=label)
        sheet.may_lack.append(key)
        if number:
            pairs.append((label.capitalize(), tag(key, writer.fill(values[ending]))))
    return pairs


def _add_ticks(sheet: Sheet) -> None:
    writer, random = sheet.writer, sheet.writer.random
    (ticked, empty), gap = random.choice(_BOXES), random.choice((" ", "  ", "\n"))
    boxes_follow = writer.chance(0.12)
    for number, (label, listed, question) in enumerate(
        random.sample(templates("fields")["ticks"], random.randint(1, 4))
    ):
        key, options = f"tick{number}", listed.split("|")
        options = random.sample(options, random.randint(2, len(options)))
        chosen = random.sample(options, random.choices((0, 1, 2), (20, 72, 8))[0])
        pairs = [(ticked, tag(key, option)) if option in chosen else (empty, option) for option in options]
        boxes = [" ".join(pair[::-1] if boxes_follow else pair) for pair in pairs]
        sheet.add_lines([f"{label}{'' if label.endswith('?') else ':'}{gap}{gap.join(boxes)}"])
        named = "<it>?" if label.endswith("?") else f"{_ASKING}|Which <it> {{is ticked|was chosen|was selected}}?"
        sheet.questions[key] = writer.fill(question if writer.chance(0.5) else named, it=label.lower().rstrip("?"))
        sheet.choices[key] = options
        sheet.may_lack += [key] * 8
