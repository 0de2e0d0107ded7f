const $ = (id) => document.getElementById(id);
const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
const RATES = [0.3, 0.2, 0.15, 0.1, 0.05, 0.01];
let latest = 0; // A slow reply must not replace a newer one.

async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is demur serve still running?");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

function announce(verdict, detail = "", kind = "") {
  Object.assign($("verdict"), { textContent: verdict, className: kind });
  $("detail").textContent = detail;
  $("passage").hidden = $("others").hidden = true;
}

async function attempt(notice, request, show) {
  const turn = ++latest;
  announce(notice, "", "quiet");
  try {
    const reply = await request();
    if (turn === latest) show(reply);
  } catch (error) {
    if (turn === latest) announce(error.message, "", "failed");
  }
}

function describe(quote) {
  const place = [quote.source, quote.page && `page ${quote.page}`].filter(Boolean).join(", ");
  return `confidence ${percent(quote.confidence)}${place && `, in ${place}`}`;
}

function highlight(quote, text) {
  // Offsets count code points, and a JavaScript string counts UTF-16 units.
  const characters = Array.from(text ?? quote.context);
  const shift = text === null ? quote.context_start : 0;
  const part = (from, to) => characters.slice(from, to).join("");
  const mark = document.createElement("mark");
  mark.textContent = part(quote.start - shift, quote.end - shift);
  $("passage").replaceChildren(part(0, quote.start - shift), mark, part(quote.end - shift));
  $("passage").hidden = false;
  $("passage").scrollTop = mark.offsetTop - $("passage").clientHeight / 2;
}

function showReply(reply, text, rate) {
  const answered = reply.answer !== null;
  if (answered) {
    announce(reply.answer, `Answered with ${describe(reply)}.`);
    highlight(reply, text);
  } else if (rate) {
    announce("No answer.", `Nothing in the text is sure enough for at most ${percent(rate)} wrong answers.`);
  } else {
    announce("No answer.", "The text does not seem to answer this question.");
  }
  $("detail").append(...reply.warnings.map((warning) => ` ${warning}`));
  const quotes = answered ? [reply, ...reply.alternatives] : reply.alternatives;
  $("others-title").textContent = answered ? "The answer and its alternatives" : "Guesses that were held back";
  $("others").hidden = !reply.alternatives.length;
  $("choices").replaceChildren(...quotes.map((quote) => {
    const [item, button] = [document.createElement("li"), document.createElement("button")];
    Object.assign(button, { textContent: quote.answer, onclick: () => highlight(quote, text) });
    item.append(button, ` ${describe(quote)}`);
    return item;
  }));
  $("result").scrollIntoView({ block: "nearest" });
}

function ask() {
  const [text, rate] = [$("text").value.trim() ? $("text").value : null, Number($("rate").value) || null];
  const body = JSON.stringify({ question: $("question").value, context: text, max_error: rate, top_k: 4 });
  const request = () => call("ask", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  attempt("Reading…", request, (reply) => showReply(reply, text, rate));
}

function open(files) {
  if (files.length > 1) return announce("Drop one file at a time.", "", "failed");
  const [file] = files;
  if (!file) return;
  const request = () => call(`extract?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
  attempt(`Opening ${file.name}…`, request, (reply) => {
    $("text").value = reply.text;
    announce(`Opened ${file.name}. Ask a question about it.`, "", "quiet");
    $("question").focus();
  });
}

$("form").onsubmit = (event) => { event.preventDefault(); ask(); };
$("rate").onchange = () => { if (latest && $("form").checkValidity()) ask(); };
$("file").onchange = () => open($("file").files);
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open(event.dataTransfer.files);
  });
}

const health = await call("health");
const lowest = Math.min(...Object.values(health.lowest_error_rates));
$("rate").append(...RATES.filter((rate) => rate >= lowest).map((rate) => new Option(`At most ${percent(rate)}`, rate)));
$("promise").textContent = $("rate").length > 1
  ? `A limit holds for questions like those that ${health.model} was calibrated on.`
  : `To set a limit, calibrate ${health.model} with demur calibrate.`;
$("text").required = !health.documents;
if (health.documents) $("text").placeholder = "Leave this empty to ask the server's documents, or paste a text.";
