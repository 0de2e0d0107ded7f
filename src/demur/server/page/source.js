// A source with a quote in place: the page's picture for a PDF, and the text for every file.
import { button, element, onceShown } from "./dom.js";

// `turnTo` shows another page, if there is such a function. `key` tells this view's buttons from another's.
export function sourceView(view, turnTo, key) {
  const mark = view.quote && element("mark", {}, view.quote);
  const text = frame("The text around the quote", "text", view.before, mark, view.after);
  if (mark) onceShown(text, () => centre(text, mark));
  return element("div", { className: "source" }, view.pages > 1 && pager(view, turnTo, key), ...view.picture ? pictured(view, text) : [text]);
}

function pictured(view, text) {
  const boxes = view.boxes.map((shares) => {
    const [left, top, width, height] = shares.map((share) => `${100 * share}%`);
    const box = element("span", { className: "box" });
    Object.assign(box.style, { left, top, width, height });
    return box;
  });
  const image = element("img", { src: view.picture, alt: boxes.length ? "The page, with the quote marked" : "The page" });
  const picture = frame("The page", "picture", element("div", { className: "sheet" }, image, ...boxes));
  if (boxes.length) onceShown(image, () => centre(picture, boxes[0]));
  return [picture, element("details", { open: Boolean(view.quote) && !boxes.length }, element("summary", {}, "The page as text"), text)];
}

function pager({ page, pages }, turnTo, key) {
  const turn = (sign, name, to) => turnTo && button(sign, () => to >= 1 && to <= pages && turnTo(to),
    { className: "icon", ariaLabel: name, ariaDisabled: to < 1 || to > pages, key: `${name} ${key}` });
  return element("p", { className: "pager" }, turn("‹", "Previous page", page - 1), `Page ${page} of ${pages.toLocaleString("en")}`, turn("›", "Next page", page + 1));
}

function frame(label, className, ...children) {
  return element("div", { className: `frame ${className}`, tabIndex: 0, role: "region", ariaLabel: label, dir: "auto" }, ...children);
}

// A long quote shows its beginning. The window follows, if the quote would be outside it.
function centre(scrolled, target) {
  const spare = (room, size) => Math.max(12, (room - size) / 2);
  const left = scrolled.matches(".picture") ? target.offsetLeft - spare(scrolled.clientWidth, target.offsetWidth) : 0;
  scrolled.scrollTo(left, target.offsetTop - spare(scrolled.clientHeight, target.offsetHeight));
  const { top } = target.getBoundingClientRect();
  if (top > innerHeight - 90 && !scrolled.closest("dialog")) scrollBy(0, top - innerHeight + 120);
}
