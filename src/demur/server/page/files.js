// Draws the list of documents.
import { $, button, countOf, element, redraw } from "./dom.js";
import { PASTED, hasDocuments, removeFile, restoreServed } from "./library.js";
import { update } from "./state.js";
import { view } from "./viewer.js";

const FEW = 8, MANY = 500;

export function drawFiles(state) {
  const listing = state.listings[state.from];
  $("groups").hidden = !state.health?.documents || !(hasDocuments("own") || state.from === "own");
  $("text").hidden = state.from === "served" || !(state.isPasting || state.text);
  $("paste").hidden = !$("text").hidden;
  redraw($("listing"), [listing, state.from, state.showsAllFiles, state.setAside], () => {
    const files = (listing?.files ?? []).filter((file) => file.source !== PASTED);
    const shown = files.slice(0, state.showsAllFiles ? MANY : FEW), rest = files.length - shown.length;
    const skipped = files.filter((file) => file.cause).length, setAside = state.from === "served" && state.setAside.length;
    return [
      element("ul", { className: "files" }, ...shown.map((file) => fileRow(file, state.from))),
      rest > 0 && element("p", { className: "quiet" }, `${countOf(files.length, "file")} in all${skipped ? `, ${skipped} skipped` : ""}. `,
        !state.showsAllFiles && button("Show more", () => update({ showsAllFiles: true }), { className: "link" })),
      setAside > 0 && element("p", { className: "quiet" }, `${countOf(setAside, "file")} left out. `, button("Put back", restoreServed, { className: "link" })),
      element("ul", { className: "warnings" }, ...(listing?.warnings ?? []).slice(0, FEW).map((text) => element("li", {}, text))),
    ];
  });
}

function fileRow({ source, name, pages, cause }, from) {
  const title = cause ? element("span", { dir: "auto" }, name) : button(name, () => view({ from, source, name }), { className: "link", key: `open ${source}` });
  const remark = cause ? `Skipped. ${cause}` : pages && countOf(pages, "page");
  return element("li", { className: cause ? "skipped" : "" },
    element("div", {}, title, remark && element("small", {}, remark)),
    button("×", () => removeFile(source), { className: "icon", ariaLabel: `Remove ${name}`, title: "Remove" }));
}
