"""Till receipts, as OCR gives them."""

from demur.augment.generated.line_items import add_items, sums
from demur.augment.generated.page import Grid, keys_on, tag
from demur.augment.generated.sheet import Pair, Sheet


def receipt(sheet: Sheet) -> None:
    writer = sheet.writer
    stray = writer.fill("<stray_line>") if writer.chance(0.3) else ""
    head = sheet.letterhead("issuer seller shop", "address seller_address shop_address", firm="<shop>|<shop>|<firm>")
    if writer.chance(0.15):  # The name over the door, above that of the firm.
        head[0] = f"{tag('shop', writer.fill('<brand> {Cafe|Mart|Express|Store|Grill|}'))}\n{head[0]}"
    head.append(writer.fill("<branch_line>") if writer.chance(0.2) else "")
    sheet.add_lines([stray, *head, writer.fill("||Tax Invoice|Receipt|Cash Bill|Simplified Tax Invoice|Sales Receipt")])
    details = [sheet.separator.join(pair) for pair in sheet.some("number cashier", 0.6) + sheet.some("table till", 0.2)]
    writer.random.shuffle(details)
    when, at_top = _when(sheet), writer.chance(0.7)
    details.insert(writer.random.randint(0, len(details)), when if at_top else "")
    sheet.add_lines([" ".join(details[:2]).strip(), *details[2:]] if writer.chance(0.4) else details)
    net = add_items(sheet, "<groceries>|<groceries>|<goods>", 3.8, as_table=writer.chance(0.25))
    pairs, total = sums(sheet, net, at_till=True)
    if writer.chance(0.25):
        count = writer.fill("Total {Qty|Items|Item(s)}|Item Count"), writer.fill("`|1~")
        pairs.insert(0, count)
    closing = [(writer.fill("Total {Savings|Discount|Points}|You saved"), writer.fill("0.00|`.~0"))] * writer.chance(
        0.2
    )
    separator = writer.random.choice((" ", "  ", "  ", ": ", " :  ", "\n"))
    sheet.add_lines([separator.join(pair) for pair in pairs + _payment(sheet, total) + closing])
    if taxes := [value for _, value in pairs if keys_on([value]) == ["tax"]]:
        _add_tax_summary(sheet, net, taxes[0])
    sheet.add_lines(["" if at_top else when, *writer.distinct("<till_footer>", writer.random.randint(0, 4))])
    sheet.may_lack += [
        "customer",
        "due",
        "due",
        "due",
        "due",
        "delivery_date",
        "order",
        "change",
        "tendered",
        "time",
        "iban",
    ]


def _when(sheet: Sheet) -> str:
    writer = sheet.writer
    if writer.chance(0.04):
        sheet.may_lack += ["date"] * 5
        return ""
    return writer.fill(
        "{Date{:| :|}|} <d> {Time:|||} <t>|<t> <d>|{Date:|Dated|} <d>|Date/Time: <d> <t>|~~~~ ~~ ~~~ <d> <t>"
        "|<d> <t> {^^~~ ~~~~|T~ R~~~~~~}|{Closed|Printed|Bill Date:} <d> <t>",
        d=tag("date bought_on", writer.day()),
        t=tag("time", writer.fill("<clock>")),
    )


def _payment(sheet: Sheet, total: int) -> list[Pair]:
    writer = sheet.writer
    if writer.chance(0.3):
        card = tag("method", writer.fill("Visa|Mastercard|Debit Card|Credit Card|Amex"))
        return [
            (card, tag("tendered", writer.figure(total))),
            (writer.fill("Approval Code|Auth"), writer.fill("~~~~~~")),
        ]
    note = writer.random.choice((1, 100, 1000, 1000, 5000, 10_000))
    paid = -(-total // note) * note
    label = writer.fill("<cash>{||| Tendered| Received| Paid}", cash=tag("method", "Cash"))
    return [(label, tag("tendered", writer.figure(paid))), sheet.pair("change", writer.figure(paid - total))]


def _add_tax_summary(sheet: Sheet, net: int, tax: str) -> None:
    writer = sheet.writer
    if writer.chance(0.6):
        header = [writer.fill("<tax> Summary|Tax Code|Rate"), writer.fill("Amount|Net|Taxable Amount"), "Tax"]
        names = [writer.fill("SR|S|A|Standard"), *["Total"] * writer.chance(0.5)]
        rows = [header, *([name, writer.figure(net), tax] for name in names)]
        sheet.parts.append(Grid(rows) if writer.chance(0.4) else "\n".join(map("  ".join, rows)))
