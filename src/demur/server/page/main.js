import { call } from "./api.js";
import { ask, offerRates } from "./ask.js";
import { $ } from "./dom.js";
import { hideEvidence } from "./evidence.js";
import { startLibrary } from "./library.js";
import { attempt } from "./status.js";
import { extract } from "./table.js";

const job = () => $("form").elements.job.value;

function showTab() {
  for (const part of document.querySelectorAll("[data-job]")) part.classList.toggle("away", part.dataset.job !== job());
  $("question").required = job() === "ask";
  $("go").textContent = job() === "ask" ? "Ask" : "Extract";
  hideEvidence();
}

for (const tab of $("form").elements.job) tab.onchange = showTab;
$("form").onsubmit = (event) => {
  event.preventDefault();
  (job() === "ask" ? ask : extract)();
};
showTab();
attempt("Starting…", async (signal) => {
  const health = await call("health", undefined, signal);
  document.addEventListener("librarychange", () => offerRates(health));
  await startLibrary(health.documents);
  offerRates(health);
});
