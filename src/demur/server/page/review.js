// The review page: one answer at a time.
import { call } from "./api.js";
import { $, element, keep, percent, placeOf } from "./dom.js";
import { quoted } from "./quotes.js";
import { sourceView } from "./source.js";
import { attempt, report } from "./status.js";

const KEYS = { y: "right", n: "wrong", a: "none", s: "skip", u: "undo", c: "correct" };
const VERDICTS = ["right", "wrong", "none", "skip"];
const GLANCE = 350; // In milliseconds. Nobody judges an answer this soon, so it is a second click or key meant for the last.
const judged = JSON.parse(sessionStorage.getItem("verdicts")) ?? []; // This tab's own, so that Undo never takes back another tab's.
let item = null, busy = false, unseen = null, selected = "";

function holdBack(timer) {
  unseen = timer;
  for (const verdict of VERDICTS) $(verdict).ariaDisabled = Boolean(timer);
}

function show(state, afterInput = false) {
  clearTimeout(unseen);
  holdBack(afterInput && setTimeout(() => holdBack(null), GLANCE));
  item = state.item;
  $("file").textContent = state.file;
  $("count").textContent = `${state.judged} of ${state.size} judged` + (state.skipped ? `, ${state.skipped} skipped` : "");
  Object.assign($("done"), { max: state.size, value: state.judged });
  $("item").hidden = $("controls").hidden = $("evidence").hidden = $("stopping").hidden = $("finish").hidden = !item;
  $("undo").disabled = !judged.length;
  $("correction").value = selected = "";
  showRates();
  if (!item) return finish();
  $("written").textContent = "";
  $("question").textContent = item.field ? `${item.field}: ${item.question}` : item.question;
  $("verdict").replaceChildren(quoted(item.answer, item.kind));
  const isQuote = !item.value || item.value === item.answer.split(/\s+/).join(" ");
  $("value").textContent = isQuote ? "" : `In the table: ${item.value}`;
  $("evidence-title").textContent = placeOf(item) || "In its text";
  Object.assign($("missing"), { textContent: item.missing ?? "", hidden: !item.missing });
  $("source").replaceChildren(sourceView(item.view));
}

async function showRates() {
  const subjects = await call("ui/rates", {}).catch(() => null);
  if (subjects) $("rates").replaceChildren(...subjects.map(({ subject, judged, wrong, certified, scope, advice }) => {
    const rates = certified.map(([rate, outlook]) => element("li", {}, `At most ${percent(rate)} wrong: ${outlook}.`));
    return element("li", {}, `On ${subject}: ${wrong} wrong of ${judged}. ${advice}`, element("ul", {}, ...rates),
      rates.length > 0 && element("small", {}, scope));
  }));
}

async function judge(action) {
  if (action === "correct") return $("correction").focus();
  const undo = action === "undo";
  if (busy || !(undo ? judged.length : item && !unseen)) return;
  const [verdict, correction] = action === "none" ? ["wrong", "none"] : [action, $("correction").value];
  const wish = undo ? { ...judged.at(-1), undo } : { key: item.key, verdict, correction };
  let conflict;
  busy = true;
  await attempt("Saving…", async (signal) => {
    const state = await call("ui/judge", wish, signal).then((reply) => {
      undo ? judged.pop() : judged.push({ key: wish.key, verdict });
      return reply;
    }, (error) => {
      if (error.status !== 409) throw error;
      if (undo) judged.pop();
      conflict = error.message;
      return call("ui/next", {}, signal);
    });
    keep("verdicts", JSON.stringify(judged));
    $("correction").blur();
    show(state, true);
  });
  busy = false;
  if (conflict) report(conflict, true);
}

function finish() {
  return attempt("Writing the reader…", async (signal) => {
    const { options, certified } = await call("ui/finish", {}, signal);
    $("written").replaceChildren(...certified
      ? ["The calibrated reader is written. Use it with ", element("code", {}, options), ", or another rate that is certified below."]
      : ["The reader is written, but certifies no useful rate. The reason stands below. Without a rate, use it with ", element("code", {}, options), "."]);
  });
}

for (const action of [...VERDICTS, "undo"]) $(action).onclick = (event) => event.detail > 1 || judge(action);
$("finish").onclick = finish;
$("correcting").onsubmit = (event) => {
  event.preventDefault();
  judge("wrong");
};
// The box shows the words for as long as they are selected. Those that were typed, or taken over by a click or C, stay.
document.addEventListener("selectionchange", () => {
  const selection = getSelection(), box = $("correction");
  if (document.activeElement === box) return void (selected = "");
  const words = $("source").contains(selection.anchorNode) ? selection.toString().trim() : "";
  if (box.value === selected) box.value = selected = words;
});
document.addEventListener("keydown", (event) => {
  if (event.repeat && (event.key === "Enter" || event.target.matches("button"))) return event.key === "Tab" || event.preventDefault();
  if (event.key === "Escape") {
    getSelection().removeAllRanges();
    return Object.assign($("correction"), { value: "" }).blur();
  }
  if (event.target === $("correction")) return;
  if (event.key === "Enter" && selected && !event.target.matches("button, summary")) return judge("wrong");
  const action = KEYS[event.key.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  event.preventDefault();
  judge(action);
});
attempt("Starting…", async (signal) => show(await call("ui/next", {}, signal)));
