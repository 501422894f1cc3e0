// One memory, whole, or one passage with those around it.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, excerpt, filing, origin, percent } from "../format.js";
import { button, change, changed } from "../parts/actions.js";
import { PAGE_SIZE, dialog } from "../parts/forms.js";
import { links } from "../parts/links.js";
import { callouts, cautions, chip, details, drawerLink, labels, section, stored } from "../parts/text.js";
import { href } from "../router.js";

async function forget(drawer, verb, next) {
  const result = await dialog({
    title: `${verb} this ${drawer.kind}?`,
    content: h("p", "It leaves the palace, and no remine brings it back. History can undo this. No file is changed."),
    confirm: verb,
    danger: true,
    run: () => call("forget", { id: drawer.id }),
  });
  await changed(result, href(next));
}

function commonTools({ id, pinned }) {
  return [
    h("a.button", { href: href(`graph/${id}`) }, "Show in graph"),
    change(pinned ? "Unpin" : "Pin", pinned ? "unpin" : "pin", { id }, { id: "pin" }),
  ];
}

function summary(drawer, ...more) {
  const { id, importance, accesses } = drawer;
  const figures = [`importance ${percent(importance)}`, `used ${counted(accesses, "time")}`];
  return [h("p.heading", labels(drawer)), details(id, filing(drawer), figures, more), cautions(drawer)];
}

function memoryPage(memory) {
  const { id, stale, origin: said, files, metadata } = memory;
  const fileRow = (file) =>
    h("li", chip(file.state, file.state === "same" ? "good" : "warn"), " ", h("code", file.path));
  const body = [
    memory.content && stored(memory.content),
    memory.sections.map(({ label, body }) => section(label, stored(body))),
  ];
  return {
    title: memory.titled ? memory.title : memory.kind === "diary" ? "Diary entry" : "Note",
    tools: [
      h("a.button.primary", { href: href(`edit/${id}`) }, "Edit"),
      !memory.accepted && change("Accept", "memory_update", { id, accepted: true }),
      commonTools(memory),
      change(stale ? "Revive" : "Mark stale", "memory_update", { id, stale: !stale }, { id: "stale" }),
      button("Delete", () => forget(memory, "Delete", "memories")),
    ],
    content: [
      callouts(memory.notices),
      summary(memory, memory.mentions > 1 && `said ${memory.mentions} times`),
      (memory.content || memory.sections.length > 0) && h("div.card", body),
      said && section(`What the ${said.speaker} said`, h("div.card", stored(said.passage))),
      files.length > 0 && section("Files that it names", h("ul.plain", files.map(fileRow))),
      Object.keys(metadata).length > 0 && section("Metadata", h("pre", JSON.stringify(metadata, null, 2))),
      links(memory),
    ],
  };
}

function passagePage(drawer) {
  const beside = (other) =>
    h("div.card.beside", stored(other.text, other.kind), details(drawerLink(other.id, origin(other, 0) ?? other.id)));
  const copy = (other) => h("li", drawerLink(other.id, origin(other) ?? other.id));
  const copies = drawer.origins.slice(1);
  return {
    title: drawer.heading || origin(drawer, 0) || excerpt(drawer.text, 60),
    tools: [commonTools(drawer), button("Forget", () => forget(drawer, "Forget", "search"))],
    content: [
      summary(drawer, origin(drawer)),
      drawer.before.map(beside),
      h("div.card.chosen", stored(drawer.text, drawer.kind)),
      drawer.after.map(beside),
      copies.length > 0 &&
        section(`Also in ${counted(copies.length, "place")}`, h("ul.plain", copies.slice(0, PAGE_SIZE).map(copy))),
      links(drawer),
    ],
  };
}

export async function drawer({ id }) {
  try {
    return memoryPage(await call("memory_show", { id }));
  } catch (error) {
    if (error.reason !== "not_found") throw error;
    return passagePage(await call("get", { id, around: 1 }));
  }
}
