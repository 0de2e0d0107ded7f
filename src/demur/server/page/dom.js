// Every text reaches the page through these, as text and never as markup.
export const $ = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const percent = (share) => `${Math.min(99, Math.round(100 * share))}%`;
export const countOf = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function placeOf({ source, page, section }) {
  return [source, page && `page ${page}`, section && `under “${section}”`].filter(Boolean).join(", ");
}

// What someone has typed outlives a reload.
export function remember(field, key = field.id) {
  field.value = sessionStorage.getItem(key) ?? field.value;
  field.addEventListener("input", () => keep(key, field.value));
}

export function keep(key, value) {
  try {
    sessionStorage.setItem(key, value);
  } catch {
    sessionStorage.removeItem(key); // Too long for the browser to keep.
  }
}
