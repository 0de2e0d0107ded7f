// Two made-up documents, with a question and some fields to try on them.
import { ask } from "./asking.js";
import { addFiles } from "./library.js";
import { emptyField, state, update } from "./state.js";

const QUESTION = "How do I descale the kettle?";
const FILES = {
  "Kettle manual.md": `# Dipper kettle

## Using it

The kettle holds 1.5 litres. It switches itself off when the water boils.

## Descaling

Descale the kettle once a month:

1. Fill it to the MAX line with one part vinegar and two parts water.
2. Boil it, and leave it to stand for an hour.
3. Pour the water away, and rinse the kettle twice.

## Guarantee

The guarantee lasts two years from the day of purchase.
`,
  "Invoice 2087.txt": `Dipper Kitchenware Ltd
12 Mill Street, Ludlow SY8 1BE

Invoice number: DK-2087
Invoice date: 18 March 2025

Description        Qty   Unit price   Amount
Dipper kettle        1       £34.00   £34.00
Spare filter         3        £2.50    £7.50
Total                                 £41.50

Payment is due within 30 days.
`,
};

const field = (name, question, kind = "text", columns = []) => ({ ...emptyField(), name, question, kind, columns });

export async function tryExample() {
  if (!(await addFiles(Object.entries(FILES).map(([name, text]) => [name, new Blob([text])])))) return;
  const fields = state.fields.some((one) => one.name || one.question) ? state.fields : [
    field("number", "What is the invoice number?"),
    field("total", "What is the total amount?", "money"),
    field("terms", "Within how long is payment due?", "duration"),
    field("items", "", "columns", [field("item", "What is the item?"), field("quantity", "How many?", "number"), field("amount", "What is the line's total?", "money")]),
  ];
  update({ job: "ask", question: QUESTION, fields });
  ask(QUESTION);
}
