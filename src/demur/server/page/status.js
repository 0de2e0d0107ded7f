// The bar at the foot of the window. It says what is under way and what went wrong, wherever the page is scrolled.
import { $ } from "./dom.js";

const PATIENCE = 8000;
const running = new Set();

export function report(text, failed = false) {
  $("notice").textContent = text;
  $("bar").className = failed ? "failed" : "";
  $("cancel").hidden = !running.size;
  $("progress").hidden = !running.size || failed;
}

// `work` gets a signal that Cancel aborts, and a function to tell of its progress. Resolves to whether it finished.
export async function attempt(notice, work, controller = new AbortController()) {
  let timer;
  const tell = (text, share) => {
    clearTimeout(timer);
    timer = setTimeout(() => report(`${text} The server is taking a long time.`), PATIENCE);
    if (share === undefined) $("progress").removeAttribute("value");
    else $("progress").value = share;
    report(text);
  };
  running.add(controller);
  tell(notice);
  const failure = await work(controller.signal, tell).then(() => null, (error) => error);
  clearTimeout(timer);
  running.delete(controller);
  if (failure && !controller.signal.aborted) report(failure.message, true);
  else if (!running.size) report(controller.signal.reason === "cancelled" ? "Cancelled." : "");
  return !failure;
}

$("cancel").onclick = () => running.forEach((controller) => controller.abort("cancelled"));
