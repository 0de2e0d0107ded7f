// The fields of a table: their form, and what is sent to the server. A path is a field's index, and then a column's.
import { $, button, element, redraw } from "./dom.js";
import { emptyField, state, update } from "./state.js";

const KINDS = {
  text: "Text", date: "Date", "date dmy": "Date, day first", "date mdy": "Date, month first", number: "Number", money: "Money",
  duration: "Duration", choices: "One of a list", pattern: "Pattern", columns: "Line items",
};
const DETAILS = { choices: ["The choices", "Cash, Card, Transfer"], pattern: ["A regular expression", "[A-Z]{2}-\\d{5}"] };

const listAt = (path) => (path.length ? state.fields[path[0]].columns : state.fields);
const isBlank = (field) => !field.name.trim() && (field.kind === "columns" ? field.columns.every(isBlank) : !field.question.trim());
export const nameOf = (field) => field.name.trim() || (field.kind === "columns" ? "items" : field.question.trim());

// Typing changes a field in place, and so redraws nothing. Any other change makes a new list.
const changed = (isTyping) => update({ fields: isTyping ? state.fields : [...state.fields], ...isTyping ? {} : { fault: null } });

export function addField(path) {
  const at = listAt(path).push(emptyField()) - 1;
  changed();
  $(`name-${[...path, at].join("-")}`).focus();
}

export function drawFields({ fields, fault }) {
  redraw($("fields"), [fields, fault], () => fields.map((field, at) => fieldRow(field, [at], fault)));
}

function fieldRow(field, path, fault) {
  const id = path.join("-"), isFaulty = fault?.path.join("-") === id, hasColumns = field.kind === "columns", isColumn = path.length > 1;
  const input = (key, ariaLabel, placeholder) => element("input", {
    type: "text", id: `${key}-${id}`, className: key, ariaLabel, placeholder, value: field[key], dir: "auto", autocomplete: "off",
    ariaInvalid: isFaulty && fault.key === key,
    oninput: ({ target }) => changed(Object.assign(field, { [key]: target.value })),
  });
  const kinds = Object.entries(KINDS).filter(([kind]) => !isColumn || kind !== "columns");
  const select = element("select", { id: `kind-${id}`, ariaLabel: "Kind of value" }, ...kinds.map(([kind, label]) => new Option(label, kind, false, kind === field.kind)));
  select.onchange = () => {
    Object.assign(field, { kind: select.value, columns: field.columns.length ? field.columns : [emptyField()] });
    changed();
  };
  const many = element("input", { type: "checkbox", id: `many-${id}`, checked: field.many, onchange: () => changed(Object.assign(field, { many: many.checked })) });
  const remove = () => {
    listAt(path.slice(0, -1)).splice(path.at(-1), 1);
    changed();
    $("add").focus();
  };
  return element("div", { className: "field", role: "group", ariaLabel: `${isColumn ? "Column" : "Field"} ${path.at(-1) + 1}` },
    input("name", "Name", "Name"), !hasColumns && input("question", "Question", "Question"), select,
    !hasColumns && !isColumn && element("label", { className: "choice" }, many, "Several"),
    button("×", remove, { className: "icon", ariaLabel: `Remove this ${isColumn ? "column" : "field"}`, title: "Remove" }),
    field.kind in DETAILS && input("detail", ...DETAILS[field.kind]),
    isFaulty && element("p", { className: "fault", role: "alert" }, fault.message),
    hasColumns && element("div", { className: "columns" }, ...field.columns.map((column, at) => fieldRow(column, [...path, at], fault)),
      button("Add a column", () => addField(path), { className: "link" })));
}

// Throws an error with a `fault`, which says where it is.
export function asSent(fields, above = []) {
  const sent = new Map();
  for (const [at, field] of fields.entries()) {
    const path = [...above, at], name = nameOf(field), [type, order] = field.kind.split(" ");
    if (isBlank(field)) continue;
    if (sent.has(name.toLowerCase())) throw faultAt(path, "name", "Another field has this name. Give each its own.");
    if (type !== "columns" && !field.question.trim()) throw faultAt(path, "question", "Type a question for this field.");
    const choices = field.detail.split(/[,;]/).map((one) => one.trim()).filter(Boolean);
    if (type === "choices" && !choices.length) throw faultAt(path, "detail", "List the choices, with commas between them.");
    const value = { choices: { choices }, pattern: { pattern: field.detail } }[type] ?? { type, date_order: order };
    sent.set(name.toLowerCase(), [name, type === "columns" ? { columns: asSent(field.columns, path) } : { question: field.question, many: field.many, ...value }]);
  }
  if (!sent.size) throw faultAt(fields.length ? [...above, 0] : above, "question", "Type at least one question.");
  return Object.fromEntries(sent.values());
}

// For a fault that the server found.
export function faultNamed(names, key, message) {
  const path = [];
  for (const name of names) path.push(listAt(path).findIndex((field) => !isBlank(field) && nameOf(field) === name));
  return faultAt(path, key in DETAILS ? "detail" : key === "question" ? key : "name", message);
}

const faultAt = (path, key, message) => Object.assign(new Error(message), { fault: { path, key, message } });
