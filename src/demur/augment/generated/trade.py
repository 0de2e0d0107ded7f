"""What firms send each other: invoices, credit notes, quotes, purchase orders and delivery notes."""

from demur.augment.generated.grammar import templates
from demur.augment.generated.line_items import add_items, sums
from demur.augment.generated.page import Grid, tag
from demur.augment.generated.sheet import Sheet


def trade_document(sheet: Sheet) -> None:
    writer, kind = sheet.writer, templates("fields")["trade"][sheet.kind]
    # A purchase order is the one that the buyer issues.
    role, other = ("customer", "seller") if sheet.kind == "purchase order" else ("seller", "customer")
    place = writer.fill("head|head|head|head|foot|labelled")
    issuer = sheet.letterhead(f"issuer {role}", f"address {role}_address", on_one_line=place == "foot")
    title, details = _title(sheet, writer.fill(kind["title"]))
    opening = [[title], issuer if place == "head" else []]
    for lines in writer.random.sample(opening, 2):
        sheet.add_lines(lines)
    details += sheet.some(kind["fields"], 0.25)
    details_first = writer.chance(0.5)
    sheet.add_pairs(details if details_first else [])
    if place == "labelled" and writer.chance(0.5):
        sheet.add_lines([f"{sheet.label(role) if writer.chance(0.6) else 'From'}:", *issuer])
        _add_parties(sheet, [f"{other} recipient"])
    elif place == "labelled":
        issuer = [tag(f"issuer {role}", writer.fill("<firm>")), sheet.address(f"address {role}_address", True)]
        recipient = [tag(f"{other} recipient", writer.fill("<firm>")), sheet.address(f"{other}_address", True)]
        columns = [[sheet.label(role), *issuer], [sheet.label(other), *recipient]]
        sheet.parts.append(Grid(list(zip(*writer.random.sample(columns, 2), strict=True))))
    else:
        _add_parties(sheet, [f"{other} recipient", "consignee"][: 1 + writer.chance(0.4)])
    sheet.add_pairs([] if details_first else details)
    net = add_items(sheet, "<goods>|<goods>|<services>", 5.3, as_table=writer.chance(0.9))
    if sheet.kind == "delivery note":
        sheet.may_lack += ["tax", "due", "discount"]
    else:
        sheet.add_pairs(sums(sheet, net, at_till=False)[0], shuffled=False)
    if sheet.kind == "invoice":
        sheet.add_pairs(sheet.some("iban bank swift", 0.2))
    sheet.add_lines(writer.distinct("<trade_footer>", writer.random.choice((0, 1, 1, 2, 5))))
    if place == "foot":
        sheet.add_lines([writer.random.choice((" | ", " · ", ", ", "\n")).join(filter(None, issuer))])


def _title(sheet: Sheet, title: str) -> tuple[str, list[tuple[str, str]]]:
    """The title line, and the number and date as far as they are not in it."""
    writer = sheet.writer
    number, day = sheet.pair("number"), sheet.pair("date")
    match writer.fill("apart|apart|apart|apart|apart|number in title|both in title|combined|combined|one missing"):
        case "number in title":
            return f"{title} {writer.fill('No. <n>|#<n>|<n>', n=number[1])}", [day]
        case "both in title":
            return f"{title} {writer.fill('{No.|} <n> {of|dated|from|-} <d>', n=number[1], d=day[1])}", []
        case "combined":
            return title, [
                (
                    writer.fill("{No.|Number|Doc. no.}{/| / }Date"),
                    f"{number[1]}{writer.random.choice(('/', ' / '))}{day[1]}",
                )
            ]
        case "one missing":
            sheet.may_lack += ["number", "date"] * 3
            return title, [writer.random.choice((number, day))]
    return title, [number, day]


def _add_parties(sheet: Sheet, parties: list[str]) -> None:
    writer = sheet.writer
    side_by_side = len(parties) == 2 and writer.chance(0.5)
    columns = []
    for keys in parties:
        role = keys.split()[0]
        name = tag(keys, writer.fill("<firm>" if role == "seller" else "<firm>|<firm>|<person>"))
        columns.append([sheet.label(role), name, sheet.address(f"{role}_address", side_by_side)])
    if side_by_side:
        sheet.parts.append(Grid(list(zip(*columns, strict=True))))
        return
    for label, name, address in columns:
        # A window envelope's address has no label.
        is_bare = len(columns) == 1 and sheet.kind != "purchase order" and writer.chance(0.4)
        lead = "" if is_bare else label + writer.random.choice((":\n", ": ", "\n"))
        attention = (
            f"Attn: {tag('attention', writer.fill('<person>'))}" if len(columns) == 1 and writer.chance(0.2) else ""
        )
        sheet.add_lines([lead + name, attention, address])
