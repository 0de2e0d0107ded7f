// An answer, set as what it is: a value, steps, code or prose.
import { element } from "./dom.js";

const ITEM = /^(\s*)(?:\(?(\d{1,3})[.)]|[-*+•◦▪–])\s+(.*)$/;

export function quoted(text, kind) {
  const parts = kind === "list" ? listed(text) : kind === "code" ? [element("pre", { tabIndex: 0 }, element("code", {}, text))] : [text];
  return element("div", { className: `quote ${kind ?? "phrase"}`, dir: "auto" }, ...parts);
}

// Each step keeps the number that it has in the document.
function listed(text) {
  const parts = [];
  let list = null, indent = 0, afterGap = false;
  for (const line of text.split(/\r?\n/)) {
    const [, space, number, words] = line.match(ITEM) ?? [], tag = number ? "ol" : "ul";
    if (!line.trim()) {
      afterGap = true;
      continue;
    }
    if (words !== undefined && !(list && space.length > indent)) {
      if (list?.localName !== tag) parts.push((list = element(tag)));
      list.append(element("li", number ? { value: Number(number) } : {}, words));
      indent = space.length;
    } else if (list && (!afterGap || /^\s/.test(line))) {
      list.lastChild.append(words === undefined && !afterGap ? " " : "\n", line.trim());
    } else {
      parts.push(element("p", {}, line));
      list = null;
    }
    afterGap = false;
  }
  return parts;
}
