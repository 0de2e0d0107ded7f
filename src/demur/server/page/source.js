// A source with a quote in place: the page's picture for a PDF, and the text for every file.
import { element } from "./dom.js";

export function showSource(container, view) {
  const mark = element("mark", {}, view.quote);
  const text = frame("The text around the quote", "text", view.before, mark, view.after);
  if (!view.picture) {
    container.replaceChildren(text);
    return centre(text, mark);
  }
  const boxes = view.boxes.map((shares) => {
    const [left, top, width, height] = shares.map((share) => `${100 * share}%`);
    const box = element("span", { className: "box" });
    Object.assign(box.style, { left, top, width, height });
    return box;
  });
  const image = element("img", { src: view.picture, alt: "The page, with the quote marked" });
  const picture = frame("The page", "picture", element("div", { className: "sheet" }, image, ...boxes));
  const asText = element("details", { open: !boxes.length }, element("summary", {}, "The page as text"), text);
  image.onload = () => boxes.length && centre(picture, boxes[0]);
  asText.ontoggle = () => centre(text, mark);
  container.replaceChildren(picture, asText);
}

function frame(label, className, ...children) {
  const properties = { className: `frame ${className}`, tabIndex: 0, role: "region", ariaLabel: label, dir: "auto" };
  return element("div", properties, ...children);
}

function centre(scrolled, target) {
  scrolled.scrollTo(target.offsetLeft - scrolled.clientWidth / 2, target.offsetTop - scrolled.clientHeight / 2);
}

// For a text that the page holds itself. Offsets count code points, and a JavaScript string counts UTF-16 units.
export function viewOf(text, quote, start) {
  const at = start === null ? text.indexOf(quote) : Array.from(text).slice(0, start).join("").length;
  return { before: text.slice(0, at), quote, after: text.slice(at + quote.length) };
}
