// Every text reaches the page through these, as text and never as markup.
export const $ = (id) => document.getElementById(id);

const present = (children) => children.filter((child) => child || child === 0);

// `key` names an element across redrawings, so that it keeps the focus.
export function element(tag, { key, ...properties } = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  if (key) made.dataset.key = key;
  made.append(...present(children));
  return made;
}

export const button = (label, onclick, properties) => element("button", { type: "button", dir: "auto", onclick, ...properties }, label);

const drawnFrom = new WeakMap();

// Fills the container anew, unless it was last filled from these very inputs.
export function redraw(container, inputs, children) {
  if (drawnFrom.get(container)?.every((input, at) => input === inputs[at])) return;
  drawnFrom.set(container, inputs);
  container.replaceChildren(...present(children()));
}

// An item that has not changed keeps its elements, and so whatever is scrolled or opened in them.
export function drawEach(container, items, draw) {
  for (const [at, item] of items.entries()) if (!drawnFrom.has(item)) drawnFrom.set(item, [draw(item, at)].flat());
  const wanted = items.flatMap((item) => drawnFrom.get(item)), kept = new Set(wanted);
  for (const child of Array.from(container.children)) if (!kept.has(child)) child.remove();
  let next = container.firstChild;
  for (const child of wanted) child === next ? (next = next.nextSibling) : container.insertBefore(child, next);
}

export function keepingFocus(work) {
  const focused = document.activeElement;
  work();
  if (focused.isConnected) return;
  const successor = Array.from(document.querySelectorAll("[data-key]")).find((one) => one.dataset.key === focused.dataset.key);
  (successor ?? $(focused.id))?.focus({ preventScroll: true });
}

// Calls `work` each time that the element comes into view: when it is added or loaded, or its tab is opened.
export function onceShown(watched, work) {
  let wasShown = false;
  new ResizeObserver(() => {
    const isShown = watched.offsetHeight > 0 && (watched.complete ?? true);
    if (isShown && !wasShown) work();
    wasShown = isShown;
  }).observe(watched);
}

export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
export const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function placeOf({ name, source, page, section }) {
  return [name ?? source, page && `page ${page}`, section?.split(" > ").at(-1)].filter(Boolean).join(" · ");
}

// Whether the browser had room for it.
export function keep(key, value) {
  try {
    sessionStorage.setItem(key, value);
    return true;
  } catch {
    sessionStorage.removeItem(key);
    return false;
  }
}
