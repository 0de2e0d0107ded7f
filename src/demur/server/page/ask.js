// The Ask tab.
import { call } from "./api.js";
import { $, element, percent, placeOf, remember } from "./dom.js";
import { hideEvidence, quoteButton, showEvidence } from "./evidence.js";
import { current, regime } from "./library.js";
import { attempt } from "./status.js";

const RATES = [0.3, 0.2, 0.15, 0.1, 0.05, 0.01];
const LEAST_WORTH_SHOWING = 0.05;
let asking;

export function ask() {
  asking?.abort(); // A slow reply must not replace a newer one.
  return attempt("Reading…", async (signal, tell) => {
    const library = await current(signal, tell);
    tell("Reading…");
    const body = { question: $("question").value, max_error: Number($("rate").value) || null };
    const reply = library.text
      ? await call("ask", { ...body, context: library.text, top_k: 4 }, signal)
      : await call("ui/ask", { ...body, shelf: library.shelf }, signal);
    show(reply, library, body.max_error);
  }, (asking = new AbortController()));
}

function describe(quote) {
  return [`confidence ${percent(quote.confidence)}`, placeOf(quote)].filter(Boolean).join(", in ");
}

function show(reply, library, rate) {
  const answered = reply.answer !== null;
  const why = rate ? `Nothing is sure enough for at most ${percent(rate)} wrong answers.` : "The text does not seem to say.";
  const closest = reply.closest ? ` The closest place is ${placeOf(reply.closest) ? `in ${placeOf(reply.closest)}` : "marked below"}.` : "";
  $("verdict").textContent = answered ? reply.answer : "No answer.";
  $("verdict").dataset.kind = reply.kind ?? "";
  $("detail").textContent = answered ? `Answered with ${describe(reply)}.` : why + closest;
  $("warnings").replaceChildren(...reply.warnings.map((warning) => element("li", {}, warning)));
  const others = reply.alternatives.filter((quote) => quote.confidence >= LEAST_WORTH_SHOWING);
  $("others-title").textContent = answered ? "The answer and its alternatives" : "Guesses that were held back";
  $("others").hidden = !others.length;
  $("choices").replaceChildren(...(answered ? [reply, ...others] : others).map((quote) =>
    element("li", {}, quoteButton(quote.answer, quote, library), ` ${describe(quote)}`)));
  $("answer").scrollIntoView({ block: "nearest" });
  if (answered || reply.closest) showEvidence(answered ? reply : reply.closest, library, false);
  else hideEvidence();
}

// Only the rates that the reader can certify for this kind of text.
export function offerRates(health) {
  const [chosen, lowest] = [$("rate").value, health.lowest_error_rates[regime()] ?? 1];
  const options = RATES.filter((rate) => rate >= lowest).map((rate) => new Option(`At most ${percent(rate)}`, rate));
  $("rate").replaceChildren(new Option("No limit", ""), ...options);
  // A limit that is no longer on offer becomes the strictest that is.
  $("rate").value = chosen && Number(chosen) < lowest ? options.at(-1)?.value ?? "" : chosen;
  $("promise").textContent = options.length
    ? `A limit holds for questions like those that ${health.model} was calibrated on.`
    : `To set a limit, calibrate ${health.model} with demur calibrate.`;
}

remember($("question"));
$("rate").onchange = () => asking && $("question").value && ask();
