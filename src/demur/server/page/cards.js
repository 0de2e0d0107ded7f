// Draws the question's form, and a card for each question.
import { ask, refusalOfRate, showSourceOf } from "./asking.js";
import { $, button, drawEach, element, percent, placeOf, redraw } from "./dom.js";
import { quoted } from "./quotes.js";
import { sourceView } from "./source.js";
import { updateCard } from "./state.js";
import { view } from "./viewer.js";

const RATES = [0.3, 0.2, 0.15, 0.1, 0.05];
const LEAST_WORTH_SHOWING = 0.05, LONGEST_PREVIEW = 240;

export function drawAsking(state) {
  redraw($("rate"), [], () => [new Option("No limit", ""), ...RATES.map((rate) => new Option(`At most ${percent(rate)}`, rate))]);
  $("rate").value = state.rate;
  const refusal = refusalOfRate(), promise = state.rate && state.health && `This holds for questions like those that ${state.health.model} was tested on.`;
  Object.assign($("promise"), { textContent: refusal ?? (promise || ""), className: refusal ? "fault" : "quiet" });
  drawEach($("cards"), state.cards, drawCard);
}

function drawCard(card) {
  const { reply, failure } = card;
  const [look, ...parts] = failure ? failed(card) : !reply ? ["waiting", element("p", { className: "quiet" }, "Reading…")] : reply.answer === null ? declined(card) : answered(card);
  const warnings = (reply?.warnings ?? []).map((text) => element("li", {}, text));
  return element("article", { className: `card ${look}` },
    element("h2", { dir: "auto" }, card.question), ...parts, element("ul", { className: "warnings" }, ...warnings));
}

function failed({ question, failure }) {
  return ["failed", element("p", { className: "fault" }, failure, " ", button("Try again", () => ask(question), { className: "link" }))];
}

function declined({ reply, rate, from }) {
  const why = rate ? `Nothing is sure enough for at most ${percent(rate)} wrong answers.` : "The documents do not seem to say.";
  return ["declined",
    element("p", { className: "verdict" }, element("strong", {}, "No answer."), ` ${why}`),
    reply.passages.length > 0 && element("h3", {}, "These passages come closest"),
    element("ol", { className: "others" }, ...reply.passages.map((one) => other(one, one.context, from)))];
}

function answered({ id, reply, from, source }) {
  const others = reply.alternatives.filter((one) => one.confidence >= LEAST_WORTH_SHOWING);
  const toggle = () => (source ? updateCard(id, { source: null }) : showSourceOf(id));
  return ["answered",
    quoted(reply.answer, reply.kind),
    element("p", { className: "place" },
      element("span", { className: "badge" }, `${percent(reply.confidence)} sure`),
      element("span", { dir: "auto" }, placeOf(reply)),
      button(source ? "Hide the source" : "Show the source", toggle, { className: "link", ariaExpanded: Boolean(source), key: `source ${id}` })),
    source && sourceView(source, (page) => showSourceOf(id, page), id),
    others.length > 0 && element("details", {}, element("summary", {}, "Other candidates"),
      element("ol", { className: "others" }, ...others.map((one) => other(one, one.answer, from))))];
}

function other(found, text, from) {
  const preview = text.length > LONGEST_PREVIEW ? `${text.slice(0, LONGEST_PREVIEW)}…` : text;
  return element("li", {}, element("p", { dir: "auto" }, preview),
    button(placeOf(found), () => view({ ...found, from }), { className: "link" }),
    "confidence" in found && element("small", {}, ` ${percent(found.confidence)} sure`));
}
