// Extracting a table, correcting it and downloading it. One request for each file shows progress, and can be cancelled.
import { call, send } from "./api.js";
import { $, element } from "./dom.js";
import { asSent, faultNamed } from "./fields.js";
import { current } from "./library.js";
import { state, update } from "./state.js";
import { attempt } from "./status.js";

let running, finished = null; // The last table that no run is filling.

export function extract() {
  running?.abort();
  if (state.table?.status !== "running") finished = state.table;
  const own = (running = new AbortController()), from = state.from;
  return attempt("Reading…", async (signal, tell) => {
    let isShown = false;
    try {
      const fields = await checked(signal), { place, listing } = await current(from, signal);
      if (!listing.files.length) throw new Error("There is nothing to read yet. Add files, or paste a text.");
      for (const [number, { source, name }] of listing.files.entries()) {
        tell(`Reading ${name}…`, number / listing.files.length);
        const { rows } = await call("ui/fields", { ...place, fields, source }, signal);
        const file = { name, rows: rows.map((row) => correctedBefore(row) ?? row) };
        const table = isShown ? state.table : { from, fields, all: listing.files, files: [], status: "running" };
        update({ table: { ...table, files: [...table.files, file] } });
        if (!isShown) $("table").scrollIntoView({ block: "nearest" });
        isShown = true;
      }
      update({ table: { ...state.table, status: "whole" } });
    } catch (error) {
      // A run that failed gives the finished table back. One that was cancelled keeps what it has.
      const partial = isShown && { ...state.table, status: "partial" };
      if (running === own) update({ table: (signal.aborted ? partial || finished : finished || partial) || null });
      if (!error.fault) throw error;
      update({ fault: error.fault });
      document.querySelector("[aria-invalid=true]")?.focus();
      if (!error.fault.path.length) throw error;
    }
  }, own);
}

// A correction stays for as long as the same question gets the same answer in the same file.
function correctedBefore(row) {
  const earlier = finished?.files.find((file) => file.rows[0].source === row.source)?.rows ?? [];
  return earlier.find((one) => one.correct && ["field", "question", "record", "answer"].every((key) => one[key] === row[key]));
}

async function checked(signal) {
  const fields = asSent(state.fields), fault = await call("ui/check", { fields }, signal);
  if (fault) throw faultNamed(fault.names, fault.key, fault.cause);
  update({ fault: null });
  return fields;
}

export function updateFile(number, changes) {
  update({ table: { ...state.table, files: state.table.files.with(number, { ...state.table.files[number], ...changes }) } });
}

export function correct(number, row, words) {
  return attempt("Correcting…", async (signal) => {
    const corrected = await call("ui/correct", { fields: state.table.fields, row, words }, signal);
    const { rows } = state.table.files[number] ?? {};
    if (rows?.includes(row)) updateFile(number, { rows: rows.with(rows.indexOf(row), corrected), editing: null });
  });
}

export function download() {
  return attempt("Writing the workbook…", async (signal) => {
    const { fields, files, all } = state.table, unread = all.slice(files.length).map((file) => file.source);
    const workbook = await send("ui/workbook", { fields, files: files.map((file) => file.rows), unread }, signal);
    element("a", { href: URL.createObjectURL(await workbook.blob()), download: unread.length ? "fields (partial).xlsx" : "fields.xlsx" }).click();
  });
}
