"""Business letters, whose date, sender and recipient have no label."""

import re

from demur.augment.generated.grammar import templates
from demur.augment.generated.page import keys_on, tag
from demur.augment.generated.sheet import Sheet


def letter(sheet: Sheet) -> None:
    writer, wording = sheet.writer, templates("fields")["letter"]
    recipient, head_at_top = writer.fill("<person>"), writer.chance(0.8)
    head = sheet.letterhead("issuer", "address", on_one_line=not head_at_top)
    sheet.add_lines(head if head_at_top else [])
    dated = writer.fill("<d>|<d>|<town>, <d>|Date: <d>", d=tag("date", writer.day())) if writer.chance(0.9) else ""
    blocks = [
        [dated],
        [tag("recipient", recipient), sheet.address("recipient_address")],
        [sheet.separator.join(pair) for pair in sheet.some("our_reference your_reference", 0.45)],
        [sheet.separator.join(pair) for pair in sheet.some("born start", 0.35)],
    ]
    for lines in writer.random.sample(blocks, len(blocks)):
        sheet.add_lines(lines)
    greeting = writer.fill("Dear {<first>|Sir or Madam|Sir/Madam},", first=recipient.split()[0])
    subject = writer.fill("{Re:|Subject:|RE:|} <s>", s=tag("subject", writer.fill(wording["subject"])))
    sheet.add_lines([*writer.random.sample([greeting, subject], 2)])
    sentences = [writer.fill(wording["opening"])]
    unsaid = [key for key in wording["facts"] if key not in keys_on(sheet.parts)]
    for key in writer.random.sample(unsaid, writer.random.randint(1, 3)):
        value = tag(key, writer.fill(templates("fields")["fields"][key]["value"]))
        sentences.append(writer.fill(wording["facts"][key], it=value))
    sheet.add_lines([re.sub(r"\.\.", ".", " ".join([*sentences, writer.fill(wording["closing"])]))])
    farewell = writer.fill("Yours {sincerely|faithfully},|{Kind|Best} regards,|Sincerely,")
    sheet.add_lines([farewell, tag("signer", writer.fill("<person>")), tag("signer_role", writer.fill("<role>"))])
    sheet.add_lines([] if head_at_top else [" | ".join(filter(None, head))])
    sheet.may_lack += ["date", "date", *wording["facts"]]
