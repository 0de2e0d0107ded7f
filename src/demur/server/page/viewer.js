// The dialog that shows a file, or a quote in its file.
import { call } from "./api.js";
import { $, redraw } from "./dom.js";
import { current } from "./library.js";
import { sourceView } from "./source.js";
import { update } from "./state.js";
import { attempt } from "./status.js";

// `found` is a file, a passage, an answer or a cell. On another page than its own, nothing is marked.
export async function sourceOf(found, page, signal) {
  const { place } = await current(found.from, signal), isOwn = !page || page === found.page;
  const quote = isOwn ? found.answer ?? found.context ?? "" : "";
  return call("ui/source", { ...place, source: found.source, page: page ?? found.page, start: found.start, quote }, signal);
}

export function view(found, page) {
  return attempt("Fetching the source…", async (signal) => update({ viewer: { found, source: await sourceOf(found, page, signal) } }));
}

export function drawViewer({ viewer }) {
  $("viewer-title").textContent = viewer?.found.name ?? "";
  redraw($("viewed"), [viewer], () => [viewer && sourceView(viewer.source, (page) => view(viewer.found, page), "viewer")]);
  if (Boolean(viewer) !== $("viewer").open) viewer ? $("viewer").showModal() : $("viewer").close();
}
