"""What was bought, and the sums under it."""

from demur.augment.generated.page import Grid, keys_on, tag
from demur.augment.generated.sheet import Pair, Sheet

_QUESTIONS = {
    "quantity": "How many <it> {were there|are listed|were ordered}?"
    "|What {is the quantity of|quantity is given for} <it>?|{quantity|qty} <it>|How many units of <it>?",
    "price": "What is the {unit price|price per unit} {of|for} <it>?"
    "|{How much|What} does one <it> cost?|unit price <it>",
    "amount": "What is the {amount|line total} for <it>?|How much {was|is} charged for <it> {in all|altogether}?",
}


def add_items(sheet: Sheet, goods: str, dearest: float, as_table: bool) -> int:
    """Returns their sum in cents. `dearest` is a power of ten."""
    writer, total, rows = sheet.writer, 0, []
    *names, missing = writer.distinct(goods, writer.random.choice((2, 2, 3, 3, 4, 5, 6, 8, 14)))
    for number, name in enumerate(names):
        quantity, price = (
            writer.random.choice((1, 1, 1, 2, 2, 3, 4, 6, 12)),
            int(10 ** writer.random.uniform(2, dearest)),
        )
        total += quantity * price
        cells = {"quantity": str(quantity), "price": writer.figure(price), "amount": writer.figure(quantity * price)}
        rows.append({"name": name} | {column: tag(f"item_{column}{number}", cell) for column, cell in cells.items()})
        for column in cells:
            sheet.questions[f"item_{column}{number}"] = writer.fill(_QUESTIONS[column], it=name.lower())
    if not any(missing.split()[0] in name for name in names):
        sheet.questions["item_missing"] = writer.fill(
            writer.random.choice(list(_QUESTIONS.values())), it=missing.lower()
        )
        sheet.may_lack.append("item_missing")
    if as_table:
        headers = {
            "name": "Description|Item|Product|Particulars|Details|Article",
            "quantity": "Qty|Quantity|Units|QTY",
            "price": "Unit Price|Price|Rate|U/Price|Unit cost|Each",
            "amount": "Amount|Total|Line Total|Amt|Value",
        }
        order = writer.fill("name quantity price amount|quantity name price amount|name price quantity amount").split()
        body = [[row[column] for column in order] for row in rows]
        sheet.parts.append(Grid([[writer.fill(headers[column]) for column in order], *body]))
    else:
        layout = writer.random.choice(
            (
                "<name>\n<quantity> x <price> <amount>",
                "<quantity> <name> <amount>",
                "~~~~~~~~ <name>\n<quantity> X <price> <amount> {SR|ZR|S|T}",
                "<name> <quantity> @ <price> <amount>",
                "<quantity> x <name> <amount>",
            )
        )
        sheet.add_lines([writer.fill(layout.replace("\n", ";"), **row).replace(";", "\n") for row in rows])
    return total


def sums(sheet: Sheet, net: int, at_till: bool) -> tuple[list[Pair], int]:
    """The lines from the subtotal to the final total, and that total."""
    writer, pairs, total = sheet.writer, list[Pair](), net
    show = writer.money if writer.chance(0.3) else writer.figure
    sheet.may_lack += ["discount", "shipping", "tax", "service"]
    for key, probability, share in (("discount", 0.2, -0.1), ("service" if at_till else "shipping", 0.2, 0.08)):
        if writer.chance(probability):
            change = round(net * share * writer.random.choice((0.5, 1, 1.5)))
            pairs.append(sheet.pair(key, writer.fill("-|") * (change < 0) + show(abs(change))))
            total += change
    if writer.chance(0.7):
        rate = writer.random.choice((5, 6, 6, 7, 8, 10, 15, 18, 19, 20, 21, 23))
        tax, shown = round(total * rate / 100), tag("tax_rate", f"{rate}%")
        label = writer.fill("<tax> {<rate>|@ <rate>|(<rate>)|Amount|}|{Total|Add} <tax> {<rate>|}", rate=shown)
        pairs.append((label, tag("tax", show(tax))))
        total += tax
    if pairs or writer.chance(0.3):
        before_tax = len(pairs) == 1 and total > net and keys_on([pairs[0][1]]) == ["tax"] and writer.chance(0.5)
        label = writer.fill("Total {Sales |}{excl.|(Excluding|before} <tax>") if before_tax else sheet.label("subtotal")
        pairs.insert(0, (label + ")" * ("(" in label), tag("subtotal", show(net))))
    label = sheet.label("total")
    if writer.chance(0.5 if at_till else 0.05):
        rounded = 5 * round(total / 5)
        pairs.append((writer.fill("Total|Total {Sales |Amt |}{Incl.|Inclusive of} <tax>|Total Amount"), show(total)))
        pairs.append((writer.fill("Rounding{| Adj| Adjustment}|Round{ Off|ing Amt}"), writer.figure(rounded - total)))
        label, total = (
            writer.fill("{Rounded|Grand|Net|Nett|Final||} Total|Total {Rounded|Payable|Due|after Rounding}"),
            rounded,
        )
    pairs.append(
        (label, tag("total spent" if at_till else "total", writer.money(total) if writer.chance(0.4) else show(total)))
    )
    return pairs, total
