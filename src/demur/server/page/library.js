// What the questions are put to: a pasted text, dropped files, or the server's own documents.
import { call } from "./api.js";
import { $, countOf, element, keep, remember } from "./dom.js";
import { attempt, report } from "./status.js";

const LONGEST_PARAGRAPH = 4500;
const LARGEST_FILE = 20e6;
let served = null, dropped = null, pasted = null;
let opening = Promise.resolve(true);

const chosen = () => $("form").elements.from.value;

function choose(from) {
  $("form").elements.from.value = from;
  keep("from", from);
  document.dispatchEvent(new Event("librarychange"));
}

// Which of the reader's calibrations a question would meet.
export function regime() {
  if (chosen() === "text") return Array.from($("text").value).length > LONGEST_PARAGRAPH ? "documents" : "paragraphs";
  return (chosen() === "served" ? served : dropped)?.regime;
}

// Waits for files that are still opening. A short text is returned as it is, unless files are needed.
export async function current(signal, tell, needsFiles = false) {
  if (!(await opening)) {
    opening = Promise.resolve(true);
    throw new Error($("notice").textContent || "The files could not be opened.");
  }
  if (chosen() !== "text") return chosen() === "served" ? served : dropped;
  const text = $("text").value;
  if (!text.trim()) throw new Error("There is nothing to read yet. Paste a text, or drop files.");
  if (regime() === "paragraphs" && !needsFiles) return { text };
  if (pasted?.pastedText !== text) {
    const files = [["pasted text.txt", new Blob([text])]];
    pasted = { ...(await shelve(files, pasted, signal, tell)), pastedText: text };
  }
  return pasted;
}

async function shelve(files, replacing, signal, tell) {
  const { shelf } = await call("ui/shelf", { shelf: replacing?.shelf }, signal);
  const warnings = [];
  for (const [number, [name, file]] of files.entries()) {
    tell(`Opening ${name}…`, number / files.length);
    if (file.size > LARGEST_FILE) warnings.push(`${name} is over 20 MB. Name it when starting demur serve.`);
    else await call(`ui/file?${new URLSearchParams({ shelf, name })}`, file, signal);
  }
  if (warnings.length === files.length) throw new Error(warnings[0] ?? "That folder has no files.");
  tell(`Reading ${countOf(files.length, "file")}…`);
  const found = await call("ui/documents", { shelf }, signal);
  return { ...found, shelf, warnings: [...warnings, ...found.warnings] };
}

function open(listFiles) {
  const before = opening;
  opening = attempt("Opening…", async (signal, tell) => {
    await before;
    const replaces = Boolean(dropped);
    showDropped(await shelve(await listFiles, null, signal, tell));
    if (replaces) $("dropped-names").append(" (in place of the earlier ones)");
    document.dispatchEvent(new Event("newfiles"));
    choose("dropped");
    $("question").focus();
  });
}

function showDropped(found) {
  dropped = found;
  keep("shelf", found.shelf);
  describe("dropped", found);
}

function describe(from, found) {
  const { sources, skipped, warnings } = found;
  $(`${from}-choice`).hidden = false;
  $(`${from}-names`).textContent = (sources.length > 3 ? countOf(sources.length, "file") : sources.join(", ")) +
    (skipped.length ? `, and ${skipped.length} skipped` : "");
  const faults = [...skipped.map((one) => `Skipped: ${one.cause}`), ...warnings];
  const more = faults.length > 8 ? [`And ${faults.length - 8} more.`] : [];
  $(`${from}-faults`).replaceChildren(...[...faults.slice(0, 8), ...more].map((fault) => element("li", {}, fault)));
}

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) found.push(...some);
  return (await Promise.all(found.map(filesIn))).flat();
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type !== "drop") return;
  const lists = Array.from(event.dataTransfer.items).filter((item) => item.kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
  });
  open(Promise.all(lists).then((all) => all.flat()));
}

export async function startLibrary(hasDocuments) {
  const [from, shelf] = ["from", "shelf"].map((key) => sessionStorage.getItem(key));
  if (hasDocuments) describe("served", (served = await call("ui/documents", {})));
  if (shelf) await call("ui/documents", { shelf }).then((found) => showDropped({ ...found, shelf }), () => report(""));
  const available = { text: true, served, dropped };
  if (!dropped || dropped.shelf === shelf) choose(available[from] ? from : served && !$("text").value ? "served" : "text");
}

remember($("text"));
$("text").addEventListener("input", () => choose($("text").value || !(dropped || served) ? "text" : dropped ? "dropped" : "served"));
for (const radio of $("form").elements.from) radio.onchange = () => choose(radio.value);
for (const id of ["files", "folder"]) {
  $(id).onchange = () => {
    const files = Array.from($(id).files, (file) => [file.webkitRelativePath || file.name, file]);
    $(id).value = "";
    if (files.length) open(files.filter(([name]) => !/(^|\/)\./.test(name)));
  };
}
for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
