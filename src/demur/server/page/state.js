// All that the page knows. Only `update` changes it, and each change is drawn from it afresh.
import { keep } from "./dom.js";

const KEPT = ["job", "from", "shelf", "setAside", "text", "question", "rate", "cards", "fields"];
const MOST_CARDS_KEPT = 30;

export const emptyField = () => ({ name: "", question: "", kind: "text", detail: "", many: false, columns: [] });

export const state = {
  health: null,
  job: "ask",
  from: null, // "served" or "own". Null until the server has said whether it has documents.
  listings: { served: null, own: null },
  shelf: null, // The server's key for this visitor's own files.
  setAside: [], // The server's documents that this visitor leaves out.
  showsAllFiles: false,
  text: "",
  isPasting: false,
  question: "",
  rate: "",
  cards: [], // Newest first.
  fields: [emptyField()],
  fault: null, // Of one field: { path, message }.
  table: null,
  viewer: null,
  ...JSON.parse(sessionStorage.getItem("state")),
};

let draw = () => {};

export function update(changes) {
  Object.assign(state, changes);
  if (KEPT.some((key) => key in changes)) remember();
  draw(state);
}

export function drawWith(drawing) {
  (draw = drawing)(state);
}

export function updateCard(id, changes) {
  update({ cards: state.cards.map((card) => (card.id === id ? { ...card, ...changes } : card)) });
}

// What someone has typed and been told outlives a reload. Pictures of pages are too large for that.
function remember() {
  const cards = state.cards.filter((card) => card.reply).slice(0, MOST_CARDS_KEPT).map((card) => ({ ...card, source: null }));
  const kept = { ...Object.fromEntries(KEPT.map((key) => [key, state[key]])), cards };
  if (!keep("state", JSON.stringify(kept))) keep("state", JSON.stringify({ ...kept, text: "" }));
}
