// The Extract tab: one request for each file, so that it shows its progress and can be cancelled.
import { call, send } from "./api.js";
import { $, countOf, element, keep, percent } from "./dom.js";
import { hideEvidence, quoteButton } from "./evidence.js";
import { current } from "./library.js";
import { attempt } from "./status.js";

let extracting, result;

const controlsOf = (row) => Array.from(row.querySelectorAll("input, select"));
const typed = () => Array.from($("fields").children, (row) => controlsOf(row).map((one) => one.type === "checkbox" ? one.checked : one.value));

function addField([name, question, type, many] = ["", "", "text", false]) {
  const row = $("field").content.firstElementChild.cloneNode(true);
  const controls = controlsOf(row);
  [controls[0].value, controls[1].value, controls[2].value, controls[3].checked] = [name, question, type, many];
  $("fields").append(row);
  return controls[0];
}

function fieldsTyped() {
  const rows = typed().filter(([name, question]) => name || question);
  const names = rows.map(([name, question]) => (name || question).trim());
  if (!rows.length) throw new Error("Type at least one question.");
  if (new Set(names).size < names.length) throw new Error("Two fields have the same name. Give each its own.");
  return Object.fromEntries(rows.map(([, question, kind, many], index) => {
    const [type, date_order] = kind.split(" ");
    return [names[index], { question, type, many, date_order }];
  }));
}

export function extract() {
  extracting?.abort();
  return attempt("Reading…", async (signal, tell) => {
    const [fields, library] = [fieldsTyped(), await current(signal, tell, true)];
    const sources = [...library.sources, ...library.skipped.map((one) => one.source)].sort();
    result = { fields, files: [] };
    hideEvidence();
    $("head").replaceChildren(...["File", ...Object.keys(fields)].map((name) => element("th", { scope: "col" }, name)));
    $("rows").replaceChildren();
    for (const [number, source] of sources.entries()) {
      tell(`Reading ${source}…`, number / sources.length);
      const { rows } = await call("ui/fields", { shelf: library.shelf, fields, source }, signal);
      result.files.push(rows);
      $("rows").append(tableRow(source, Object.keys(fields), rows, library));
      $("count").textContent = `${number + 1} of ${countOf(sources.length, "file")}. The shaded cells need a second look.`;
      $("table").hidden = false;
    }
  }, (extracting = new AbortController()));
}

function tableRow(source, names, rows, library) {
  const cells = rows[0].confidence === null
    ? [element("td", { colSpan: names.length }, `Skipped: ${rows[0].note}`)]
    : names.map((name) => element("td", {}, ...rows.filter((row) => row.field === name && row.answer).map((row) => {
      const shown = row.value ? [row.value, row.currency].filter(Boolean).join(" ") : row.answer;
      const remark = row.doubtful && element("small", {}, ` check: ${row.note ?? `${percent(row.confidence)} sure`}`);
      return element("div", { className: row.doubtful ? "doubtful" : "" }, quoteButton(shown, row, library), remark);
    })));
  return element("tr", {}, element("th", { scope: "row" }, source), ...cells);
}

$("download").onclick = () => attempt("Writing the workbook…", async (signal) => {
  const href = URL.createObjectURL(await (await send("ui/workbook", result, signal)).blob());
  element("a", { href, download: "fields.xlsx" }).click();
});
document.addEventListener("newfiles", () => {
  $("table").hidden = true;
  hideEvidence();
});
$("add").onclick = () => addField().focus();
$("fields").oninput = () => keep("fields", JSON.stringify(typed()));
for (const field of JSON.parse(sessionStorage.getItem("fields")) ?? [undefined]) addField(field);
