// Files that are dropped or chosen, as a promise of [name, file] pairs.
import { $ } from "./dom.js";

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((...settle) => entry.file(...settle))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((...settle) => reader.readEntries(...settle))).length; ) found.push(...some);
  return (await Promise.all(found.map(filesIn))).flat();
}

export function onDropOrChoice(take) {
  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    const lists = Array.from(event.dataTransfer.items).filter((item) => item.kind === "file").map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesIn(entry) : [[file.name, file]];
    });
    take(Promise.all(lists).then((all) => all.flat()));
  }

  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  for (const id of ["files", "folder"]) {
    $(id).onchange = () => {
      const files = Array.from($(id).files, (file) => [file.webkitRelativePath || file.name, file]);
      $(id).value = "";
      if (files.length) take(files.filter(([name]) => !/(^|\/)\./.test(name)));
    };
  }
}
