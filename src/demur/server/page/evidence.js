// Showing one quote in its source, for both tabs.
import { call } from "./api.js";
import { $, element, placeOf } from "./dom.js";
import { showSource, viewOf } from "./source.js";
import { attempt } from "./status.js";

let showing;

export function hideEvidence() {
  showing?.abort();
  $("evidence").hidden = true;
}

// `found` is an answer, or the closest place. `library` is what it was asked of.
export function showEvidence(found, library, scroll = true) {
  const [quote, start] = [found.answer ?? found.context, found.start ?? null];
  hideEvidence();
  return attempt("Fetching the source…", async (signal) => {
    const wanted = { shelf: library.shelf, source: found.source, page: found.page, start, quote };
    const view = library.text ? viewOf(library.text, quote, start) : await call("ui/source", wanted, signal);
    $("evidence-title").textContent = placeOf(found) || "In your text";
    $("evidence").hidden = false;
    showSource($("source"), view);
    if (scroll) $("evidence").scrollIntoView({ block: "nearest" });
  }, (showing = new AbortController()));
}

export function quoteButton(label, found, library) {
  return element("button", { type: "button", className: "link", dir: "auto", onclick: () => showEvidence(found, library) }, label);
}
