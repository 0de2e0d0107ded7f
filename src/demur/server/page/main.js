// The served page. Events call actions, actions update the state, and `draw` shows the state.
import { call } from "./api.js";
import { ask } from "./asking.js";
import { drawAsking } from "./cards.js";
import { $, keepingFocus } from "./dom.js";
import { onDropOrChoice } from "./dropping.js";
import { tryExample } from "./example.js";
import { download, extract } from "./extracting.js";
import { addField, drawFields } from "./fields.js";
import { drawFiles } from "./files.js";
import { addFiles, hasDocuments, startLibrary } from "./library.js";
import { drawWith, state, update } from "./state.js";
import { attempt } from "./status.js";
import { drawTable } from "./table.js";
import { drawViewer } from "./viewer.js";

function draw(state) {
  const isEmpty = !hasDocuments("served") && !hasDocuments("own") && !state.cards.length && !state.table && !state.isPasting;
  document.body.classList.toggle("empty", isEmpty);
  $("work").hidden = isEmpty;
  for (const name of ["job", "from"]) {
    for (const radio of document.getElementsByName(name)) radio.checked = radio.value === state[name];
  }
  for (const name of ["question", "text"]) if ($(name).value !== state[name]) $(name).value = state[name];
  for (const part of document.querySelectorAll("[data-job]")) part.hidden = part.dataset.job !== state.job;
  keepingFocus(() => [drawFiles, drawAsking, drawFields, drawTable, drawViewer].forEach((part) => part(state)));
}

function onSubmit(form, action) {
  $(form).onsubmit = (event) => {
    event.preventDefault();
    action();
  };
}

for (const name of ["job", "from"]) {
  for (const radio of document.getElementsByName(name)) radio.onchange = () => update({ [name]: radio.value });
}
$("question").oninput = () => update({ question: $("question").value });
$("text").oninput = () => update({ text: $("text").value, from: "own", isPasting: true });
$("rate").onchange = () => update({ rate: $("rate").value });
$("paste").onclick = () => {
  update({ isPasting: true, from: "own" });
  $("text").focus();
};
$("example").onclick = tryExample;
$("add").onclick = () => addField([]);
$("download").onclick = download;
$("close").onclick = $("viewer").onclose = () => update({ viewer: null });
onSubmit("asking", () => ask(state.question));
onSubmit("extracting", extract);
onDropOrChoice(async (files) => (await addFiles(files)) && state.job === "ask" && $("question").focus());
drawWith(draw);
attempt("Starting…", async (signal) => {
  update({ health: await call("health", undefined, signal) });
  await startLibrary(signal);
});
