// The page that corrects a table: one document at a time, with all its fields.
import { call } from "./api.js";
import { $, countOf, element } from "./dom.js";
import { attempt, report } from "./status.js";

const GLANCE = 350; // In milliseconds. An Enter that comes sooner was meant for the last document.
let state, chosen = 0, busy = false, shownAt = 0;

const onOneLine = (text) => text.trim().split(/\s+/).join(" ");
const inputs = () => Array.from($("fields").querySelectorAll("textarea"));

function show(fresh) {
  [state, shownAt] = [fresh, performance.now()];
  const { document: shown, done, number } = state, count = done.filter(Boolean).length;
  $("file").textContent = state.file;
  $("count").textContent = `${count} of ${countOf(done.length, "document")} corrected`;
  Object.assign($("done"), { max: done.length, value: count });
  $("document").hidden = $("evidence").hidden = $("stop").hidden = !shown;
  $("end").hidden = Boolean(shown);
  $("back").disabled = !number;
  $("summary").textContent = `${countOf(count, "document")} corrected`;
  $("command").textContent = state.command;
  if (!shown) return;
  $("name").textContent = `${number + 1}. ${shown.source}`;
  $("missing").hidden = Boolean(shown.pages);
  Object.assign($("printed"), { hidden: !shown.has_pictures, open: false });
  $("fields").replaceChildren(...shown.fields.map(fieldRow));
  inputs().forEach(showWhole);
  choose(0);
  inputs()[0].focus({ preventScroll: true });
}

function fieldRow(field, at) {
  const input = element("textarea", {
    rows: 1, id: `field-${at}`, dir: "auto", autocomplete: "off", placeholder: "Not in this document",
    value: onOneLine(field.text), onfocus: () => at === chosen || choose(at),
    oninput: () => {
      Object.assign(field, { text: input.value, start: null });
      showWhole(input);
    },
  });
  const label = element("label", { htmlFor: input.id }, field.name, " ", element("small", {}, field.question));
  return element("div", { className: "correction" }, label, input);
}

// Nobody can confirm words that are cut off.
function showWhole(input) {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight + input.offsetHeight - input.clientHeight}px`;
}

function choose(at) {
  const field = state.document.fields[(chosen = at)];
  inputs().forEach((input, index) => input.parentElement.classList.toggle("chosen", index === at));
  $("source").replaceChildren(...(state.document.pages ?? []).map((text, index) => {
    const page = element("div", { className: "page" }, text);
    if (index + 1 !== (field.page ?? 1) || field.start === null) return page;
    const start = Array.from(text).slice(0, field.start).join("").length, end = start + field.text.length;
    page.replaceChildren(text.slice(0, start), element("mark", {}, text.slice(start, end)), text.slice(end));
    return page;
  }));
  const mark = $("source").querySelector("mark");
  if (mark) $("source").scrollTop = mark.offsetTop - $("source").clientHeight / 2;
}

function takeSelection() {
  const selection = getSelection(), range = selection.rangeCount && selection.getRangeAt(0);
  const pages = Array.from($("source").children), at = pages.findIndex((page) => range && page.contains(range.commonAncestorContainer));
  if (at < 0 || !range.toString().trim()) return;
  const before = new Range(), words = range.toString();
  before.setStart(pages[at], 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = Array.from(before.toString()).length + words.length - words.trimStart().length;
  Object.assign(state.document.fields[chosen], { text: words.trim(), page: at + 1, start });
  inputs()[chosen].value = onOneLine(words);
  showWhole(inputs()[chosen]);
}

async function go(notice, path, body) {
  if (busy) return;
  busy = true;
  let conflict;
  await attempt(notice, async (signal) => show(await call(path, body, signal).catch((error) => {
    if (error.status !== 409) throw error;
    conflict = error.message;
    return call("ui/open", { number: Math.min(state.number, state.done.length) }, signal);
  })));
  busy = false;
  if (conflict) report(conflict, true);
}

const open = (number) => go("Opening…", "ui/open", { number });

function save() {
  if (performance.now() - shownAt < GLANCE) return;
  const words = state.document.fields.map(({ text, page, start }) => ({ text, page, start }));
  go("Saving…", "ui/save", { number: state.number, version: state.document.version, words });
}

$("document").onsubmit = (event) => {
  event.preventDefault();
  save();
};
$("source").onkeydown = $("fields").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  if (!event.repeat) save();
};
$("skip").onclick = () => open(state.number + 1);
$("back").onclick = () => open(state.number - 1);
$("stop").onclick = () => open(state.done.length);
$("printed").ontoggle = () => $("printed").open && attempt("Drawing the page…", async (signal) => {
  $("picture").removeAttribute("src");
  $("picture").src = await call("ui/picture", { number: state.number, page: state.document.fields[chosen].page ?? 1 }, signal);
});
document.addEventListener("selectionchange", () => state?.document && takeSelection());
open(null);
