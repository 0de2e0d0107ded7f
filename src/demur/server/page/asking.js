// Asking a question, and fetching the source of its answer.
import { call } from "./api.js";
import { percent } from "./dom.js";
import { current, regime } from "./library.js";
import { state, update, updateCard } from "./state.js";
import { attempt } from "./status.js";
import { sourceOf } from "./viewer.js";

const TEXTS = { paragraphs: "a short text", documents: "long texts and folders" };

// Why the chosen rate cannot be had, if it cannot.
export function refusalOfRate() {
  const rate = Number(state.rate), lowest = state.health?.lowest_error_rates[regime()];
  if (!rate || !state.health || rate >= lowest) return null;
  const best = lowest ? `The least that it can promise is ${Math.ceil(100 * lowest - 1e-6)}%.` : "It has not been tested for any rate.";
  return `${state.health.model} cannot promise at most ${percent(rate)} wrong on ${TEXTS[regime()]}. ${best} ` +
    "To earn a lower rate, judge 200 of its answers with “demur review”, and serve the reader that it writes.";
}

export async function ask(question) {
  const id = Math.max(0, ...state.cards.map((card) => card.id)) + 1, rate = Number(state.rate) || null;
  const earlier = state.cards.filter((card) => !(card.failure && card.question === question));
  update({ cards: [{ id, question, rate }, ...earlier] });
  let reply;
  await attempt("Reading…", async (signal) => {
    try {
      let from = state.from, { place } = await current(from, signal);
      if (from !== state.from) ({ place } = await current((from = state.from), signal)); // Files arrived meanwhile.
      if (refusalOfRate()) throw new Error(`Not asked, as at most ${percent(rate)} wrong cannot be promised here. Choose another limit.`);
      reply = await call("ui/ask", { ...place, question, max_error: rate }, signal);
      update({ cards: state.cards.map((card) => (card.id === id ? { ...card, reply, from } : card.source && card.id < id ? { ...card, source: null } : card)) });
    } catch (error) {
      updateCard(id, { failure: signal.aborted ? "Cancelled." : error.message });
    }
  });
  if (reply?.answer && state.cards[0].id === id) await showSourceOf(id);
}

export function showSourceOf(id, page) {
  const { reply, from } = state.cards.find((card) => card.id === id);
  return attempt("Fetching the source…", async (signal) => updateCard(id, { source: await sourceOf({ ...reply, from }, page, signal) }));
}
