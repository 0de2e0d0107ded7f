// The documents that questions are put to: the server's, or a visitor's own files and pasted text.
import { call } from "./api.js";
import { countOf } from "./dom.js";
import { state, update } from "./state.js";
import { attempt } from "./status.js";

export const PASTED = "Pasted text.txt";
const LONGEST_PARAGRAPH = 4500, LARGEST_FILE = 20e6, GONE = 410;
const held = new Map(); // Each file by its name on the server, to send it again if the server loses it.
let sentText = null, turn = Promise.resolve();

export const hasDocuments = (from) => Boolean(state.listings[from]?.files.length || (from === "own" && state.text.trim()));

// Which of the reader's calibrations a question would meet.
export function regime() {
  const listing = state.listings[state.from];
  if (state.from === "served" || !state.text.trim()) return listing?.regime ?? "documents";
  const isAlone = !listing?.files.some((file) => file.source !== PASTED && !file.cause);
  return isAlone && state.text.length <= LONGEST_PARAGRAPH ? "paragraphs" : "documents";
}

// Changes to the shelf go one at a time. One that fails holds up no other.
function inTurn(work) {
  const done = turn.then(work);
  turn = done.catch(() => {});
  return done;
}

const placeOf = (from) => (from === "own" ? { shelf: state.shelf } : { without: state.setAside });
const upload = (name, file, signal) => call(`ui/file?${new URLSearchParams({ shelf: state.shelf, name })}`, file, signal);

async function list(from, signal) {
  const listing = await call("ui/documents", placeOf(from), signal);
  update({ listings: { ...state.listings, [from]: listing } });
  return listing;
}

// The server forgets a shelf when it restarts. Then all that this page still holds is sent again.
async function onShelf(work, signal) {
  try {
    if (state.shelf) return await work();
  } catch (error) {
    if (error.status !== GONE) throw error;
  }
  const isLost = (source) => source !== PASTED && ![...held.keys()].some((name) => `${source}/`.startsWith(`${name}/`));
  const lost = (state.listings.own?.files ?? []).filter((file) => isLost(file.source));
  const { shelf } = await call("ui/shelf", {}, signal);
  for (const [name, file] of held) await call(`ui/file?${new URLSearchParams({ shelf, name })}`, file, signal);
  sentText = "";
  update({ shelf });
  if (!lost.length) return work();
  await list("own", signal);
  throw new Error(`The server no longer has ${countOf(lost.length, "file")} of yours. Add ${lost.length > 1 ? "them" : "it"} again.`);
}

async function sendText(signal) {
  const text = state.text.trim() && state.text;
  if (text === sentText) return;
  sentText = null;
  await call("ui/remove", { shelf: state.shelf, name: PASTED }, signal);
  if (text) await upload(PASTED, new Blob([text]), signal);
  sentText = text;
}

// Waits for files that are still opening, and gives the documents as they are now, with the place to ask for them.
export function current(from, signal) {
  return inTurn(async () => {
    if (from !== "own") return { place: placeOf("served"), listing: await list("served", signal) };
    const listing = await onShelf(() => sendText(signal).then(() => list("own", signal)), signal);
    return { place: placeOf("own"), listing };
  });
}

export function addFiles(given) {
  return attempt("Opening…", (signal, tell) => inTurn(async () => {
    const all = await given, files = all.filter(([, file]) => file.size <= LARGEST_FILE);
    if (!all.length) throw new Error("That folder has no files.");
    try {
      for (const [number, [name, file]] of files.entries()) {
        tell(`Opening ${name}…`, number / files.length);
        const stored = await onShelf(() => upload(name === PASTED ? `${name}.txt` : name, file, signal), signal);
        held.set(stored.name, file);
        update({ from: "own" });
      }
      tell(`Reading ${countOf(files.length, "file")}…`);
      if (files.length) await list("own", signal);
    } catch (error) {
      if (state.shelf) list("own").catch(() => {}); // What did arrive is on the shelf, so it must be in the list.
      throw error;
    }
    const large = all.filter((pair) => !files.includes(pair)).map(([name]) => name);
    if (large.length) throw new Error(`Left out, as over 20 MB: ${large.join(", ")}. Name such files when starting demur serve.`);
  }));
}

export function removeFile(source) {
  const from = state.from;
  return attempt("Removing…", (signal) => inTurn(async () => {
    if (from === "served") update({ setAside: [...state.setAside, source] });
    else {
      const { name } = await onShelf(() => call("ui/remove", { shelf: state.shelf, name: source }, signal), signal);
      held.delete(name);
    }
    await list(from, signal);
  }));
}

export function restoreServed() {
  update({ setAside: [] });
  return attempt("Reading…", (signal) => current("served", signal));
}

export function startLibrary(signal) {
  const served = state.health.documents;
  update({ from: served ? state.from ?? "served" : "own" });
  return inTurn(async () => {
    if (served) await list("served", signal);
    if (state.shelf) await list("own", signal).catch((error) => {
      if (error.status !== GONE) throw error;
      update({ shelf: null });
      throw new Error("The server no longer has the files that you added. Add them again.");
    });
  });
}
