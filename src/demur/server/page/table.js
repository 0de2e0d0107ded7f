// Draws the extracted table.
import { $, button, countOf, drawEach, element, percent, redraw } from "./dom.js";
import { correct, updateFile } from "./extracting.js";
import { view } from "./viewer.js";

const MOST_RECORDS = 200, LONGEST_UNBROKEN = 14;

export function drawTable({ table }) {
  $("table").hidden = !table;
  if (!table) return;
  const count = `${table.files.length} of ${countOf(table.all.length, "file")}`;
  $("count").textContent = {
    running: `${count} so far.`,
    partial: `Stopped after ${count}. This table is partial, and its workbook says so.`,
    whole: `${countOf(table.files.length, "file")}. A shaded value needs a second look. Choose one to see it in its file.`,
  }[table.status];
  redraw($("head"), [table.fields], () => headings(["File", ...Object.keys(table.fields)]));
  drawEach($("rows"), table.files, (file, number) => fileRows(table, file, number));
}

const headings = (names) => names.map((name) => element("th", { scope: "col", dir: "auto" }, name));

function fileRows(table, file, number) {
  const names = Object.keys(table.fields), title = element("th", { scope: "row", dir: "auto" }, file.name);
  const cell = (rows) => element("td", {}, ...rows.map((row) => value(row, file, number, table.from)));
  if (file.rows[0].confidence === null) {
    return element("tr", {}, title, element("td", { colSpan: names.length, className: "quiet" }, `Skipped. ${file.rows[0].note}`));
  }
  const recordsOf = (name) => {
    const columns = Object.keys(table.fields[name].columns).map((column) => `${name}.${column}`);
    return [...Map.groupBy(file.rows.filter((row) => row.record && columns.includes(row.field)), (row) => row.record).values()];
  };
  const opener = (name) => {
    const records = recordsOf(name), isOpen = file.opened === name;
    if (!records.length) return element("td", {}, element("span", { className: "absent" }, "not found"));
    return element("td", {}, button(countOf(records.length, "line"), () => updateFile(number, { opened: isOpen ? null : name }),
      { className: "opener", ariaExpanded: isOpen, key: `lines ${number} ${name}` }));
  };
  const cells = names.map((name) => (table.fields[name].columns ? opener(name) : cell(file.rows.filter((row) => row.field === name))));
  const own = element("tr", {}, title, ...cells);
  if (!file.opened) return own;
  const records = recordsOf(file.opened);
  const lines = element("table", { ariaLabel: `${file.opened} of ${file.name}` },
    element("thead", {}, element("tr", {}, ...headings(Object.keys(table.fields[file.opened].columns)))),
    element("tbody", {}, ...records.slice(0, MOST_RECORDS).map((rows) => element("tr", {}, ...rows.map((row) => cell([row]))))));
  const more = records.length > MOST_RECORDS && element("p", { className: "quiet" }, `The workbook has all ${countOf(records.length, "line")}.`);
  return [own, element("tr", { className: "lines" }, element("td", { colSpan: names.length + 1 }, lines, more))];
}

function value(row, file, number, from) {
  const key = `correct ${number} ${file.rows.indexOf(row)}`, isCorrected = Boolean(row.correction);
  if (file.editing === row) return editor(row, number, key);
  const shown = !row.shown ? element("span", { className: "absent" }, "not found")
    : isCorrected ? element("span", { dir: "auto" }, row.shown)
    : button(row.shown, () => view({ ...row, from, name: file.name }), { className: row.shown.length > LONGEST_UNBROKEN ? "value" : "value short" });
  const remark = isCorrected ? "corrected" : row.note ?? (row.doubtful && `${percent(row.confidence)} sure`);
  return element("div", { className: row.doubtful ? "cell doubtful" : "cell" },
    element("div", {}, shown, remark && element("small", {}, remark)),
    button("✎", () => updateFile(number, { editing: row }), { className: "icon", ariaLabel: `Correct ${row.field} of ${file.name}`, title: "Correct", key }));
}

function editor(row, number, key) {
  const words = row.correction ? row.shown && row.correction : (row.answer ?? "").split(/\s+/).join(" ");
  const input = element("input", {
    type: "text", value: words, dir: "auto", key, ariaLabel: `The right words for ${row.field}`, placeholder: "Not in this file",
    onkeydown: (event) => void (event.key === "Escape" && updateFile(number, { editing: null })),
  });
  const onsubmit = (event) => {
    event.preventDefault();
    correct(number, row, input.value);
  };
  return element("form", { className: "cell", onsubmit }, input, element("button", { className: "icon", ariaLabel: "Save", key }, "✓"));
}
