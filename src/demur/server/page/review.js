// The review page: one answer at a time.
import { call } from "./api.js";
import { $, element, keep, percent, placeOf } from "./dom.js";
import { showSource } from "./source.js";
import { attempt, report } from "./status.js";

const KEYS = { y: "right", n: "wrong", a: "none", s: "skip", u: "undo", c: "correct" };
const judged = JSON.parse(sessionStorage.getItem("judged")) ?? []; // This tab's own, so that Undo never takes back another tab's.
let item = null, busy = false;

function show(state) {
  item = state.item;
  $("file").textContent = state.file;
  $("count").textContent = `${state.judged} of ${state.size} judged` + (state.skipped ? `, ${state.skipped} skipped` : "");
  Object.assign($("done"), { max: state.size, value: state.judged });
  $("item").hidden = $("evidence").hidden = $("stopping").hidden = $("finish").hidden = !item;
  $("undo").disabled = !judged.length;
  $("correction").value = "";
  showRates();
  if (!item) return finish();
  $("written").textContent = "";
  $("question").textContent = item.field ? `${item.field}: ${item.question}` : item.question;
  $("verdict").textContent = item.answer;
  $("verdict").dataset.kind = item.kind ?? "";
  const isQuote = !item.value || item.value === item.answer.split(/\s+/).join(" ");
  $("value").textContent = isQuote ? "" : `In the table: ${item.value}`;
  $("evidence-title").textContent = placeOf(item) || "In its text";
  showSource($("source"), item.view);
}

async function showRates() {
  const subjects = await call("ui/rates", {}).catch(() => null);
  if (subjects) $("rates").replaceChildren(...subjects.map(({ subject, judged, wrong, certified, scope }) => {
    const rates = certified.map(([rate, outlook]) => element("li", {}, `At most ${percent(rate)} wrong: ${outlook}.`));
    const none = !rates.length && " That certifies no useful rate yet.";
    return element("li", {}, `On ${subject}: ${wrong} wrong of ${judged}.`, none, element("ul", {}, ...rates),
      rates.length > 0 && element("small", {}, scope));
  }));
}

async function judge(action) {
  if (action === "correct") return $("correction").focus();
  const key = action === "undo" ? judged.at(-1) : item?.key;
  if (busy || !key) return;
  const [verdict, correction] = action === "none" ? ["wrong", "none"] : [action, $("correction").value];
  let conflict;
  busy = true;
  await attempt("Saving…", async (signal) => {
    const state = await call("ui/judge", { key, verdict, correction }, signal).then((reply) => {
      action === "undo" ? judged.pop() : judged.push(key);
      keep("judged", JSON.stringify(judged));
      return reply;
    }, (error) => {
      if (error.status !== 409) throw error;
      if (action === "undo") judged.pop();
      conflict = error.message;
      return call("ui/next", {}, signal);
    });
    $("correction").blur();
    show(state);
  });
  busy = false;
  if (conflict) report(conflict, true);
}

function finish() {
  return attempt("Writing the reader…", async (signal) => {
    const { folder } = await call("ui/finish", {}, signal);
    $("written").replaceChildren("The calibrated reader is written. Use it with ",
      element("code", {}, `--model ${folder} --max-error R`), ", where R is a certified rate such as 0.2.");
  });
}

for (const action of ["right", "wrong", "none", "skip", "undo"]) $(action).onclick = () => judge(action);
$("finish").onclick = finish;
$("correcting").onsubmit = (event) => {
  event.preventDefault();
  judge("wrong");
};
$("source").onpointerup = () => {
  const selected = getSelection().toString().trim();
  if (selected) Object.assign($("correction"), { value: selected }).focus({ preventScroll: true });
};
document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  if (!selection.isCollapsed && $("source").contains(selection.anchorNode)) $("correction").value = selection.toString().trim();
});
document.addEventListener("keydown", (event) => {
  if (event.target === $("correction")) return event.key === "Escape" && Object.assign(event.target, { value: "" }).blur();
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  event.preventDefault();
  judge(action);
});
attempt("Starting…", async (signal) => show(await call("ui/next", {}, signal)));
