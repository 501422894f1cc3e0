// One memory, whole, or one passage with those around it.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, excerpt, filing, minute, origin, percent } from "../format.js";
import { button, change, changed } from "../parts/actions.js";
import { PAGE_SIZE, dialog } from "../parts/forms.js";
import { links } from "../parts/links.js";
import { callouts, cautions, chip, details, drawerLink, labels, section, stored } from "../parts/text.js";
import { evidenceTurns } from "../parts/turns.js";
import { href } from "../router.js";

const TURNS_SHOWN = 10;

// The daemon says what would go, which may be more than what is shown.
async function forget({ id }, verb, next) {
  const { summary, notices } = await call("forget", { id, dry_run: true });
  const result = await dialog({
    title: `${summary.replace("Would forget", verb)}?`,
    content: [callouts(notices), h("p", "No remine brings it back, and no file is changed. History can undo this.")],
    confirm: verb,
    danger: true,
    run: () => call("forget", { id }),
  });
  await changed(result, href(next));
}

const graphLink = ({ id }) => h("a.button", { href: href(`graph/${id}`) }, "Show in graph");
const pinButton = ({ id, pinned }) => change(pinned ? "Unpin" : "Pin", pinned ? "unpin" : "pin", { id }, { id: "pin" });

function summary(drawer, ...more) {
  const { id, importance, accesses } = drawer;
  const figures = [`importance ${percent(importance)}`, `used ${counted(accesses, "time")}`];
  return [h("p.heading", labels(drawer)), details(id, filing(drawer), figures, more), cautions(drawer)];
}

function memoryPage(memory, turns) {
  const { id, stale, files, metadata } = memory;
  const fileRow = (file) =>
    h("li", chip(file.state, file.state === "same" ? "good" : "warn"), " ", h("code", file.path));
  const body = [
    memory.content && stored(memory.content),
    memory.sections.map(({ label, body }) => section(label, stored(body))),
  ];
  return {
    title: memory.titled ? memory.title : memory.kind === "diary" ? "Diary entry" : "Note",
    tools: memory.read_only
      ? graphLink(memory)
      : [
          h("a.button.primary", { href: href(`edit/${id}`) }, "Edit"),
          !memory.accepted && change("Accept", "memory_update", { id, accepted: true }),
          graphLink(memory),
          pinButton(memory),
          change(stale ? "Revive" : "Mark stale", "memory_update", { id, stale: !stale }, { id: "stale" }),
          button("Delete", () => forget(memory, "Delete", "memories")),
        ],
    content: [
      callouts(memory.notices),
      summary(memory, !turns.length && memory.mentions > 1 && `said ${memory.mentions} times`),
      (memory.content || memory.sections.length > 0) && h("div.card", body),
      turns.length > 0 && section("Where it came from", evidenceTurns(turns)),
      files.length > 0 && section("Files that it names", h("ul.plain", files.map(fileRow))),
      Object.keys(metadata).length > 0 && section("Metadata", h("pre", JSON.stringify(metadata, null, 2))),
      links(memory),
    ],
  };
}

function passagePage(drawer, turns) {
  const beside = (other) =>
    h("div.card.beside", stored(other.text, other.kind), details(drawerLink(other.id, origin(other, 0) ?? "Open it")));
  const copy = (other) => h("li", drawerLink(other.id, (!drawer.speaker && origin(other)) || minute(other.timestamp)));
  const copies = drawer.origins.slice(1);
  return {
    title: drawer.heading || origin(drawer, 0) || excerpt(drawer.text, 60),
    tools: [
      drawer.conversation &&
        h(
          "a.button",
          { href: href("conversation", { id: drawer.conversation, turn: drawer.id }) },
          "Open the conversation",
        ),
      graphLink(drawer),
      !drawer.read_only && [pinButton(drawer), button("Forget", () => forget(drawer, "Forget", "search"))],
    ],
    content: [
      summary(drawer, !drawer.speaker && origin(drawer)),
      drawer.before.map(beside),
      h("div.card.chosen", stored(drawer.text, drawer.kind)),
      drawer.after.map(beside),
      turns.length > 0 && section("Where it came up", evidenceTurns(turns)),
      copies.length > 0 &&
        section(`Also in ${counted(copies.length, "place")}`, h("ul.plain", copies.slice(0, PAGE_SIZE).map(copy))),
      links(drawer),
    ],
  };
}

async function turnsOf({ id }) {
  return (await call("evidence", { ids: [id], limit: TURNS_SHOWN })).turns[id];
}

export async function drawer({ id }) {
  try {
    const memory = await call("memory_show", { id });
    return memoryPage(memory, memory.origin || memory.kind === "diary" ? await turnsOf(memory) : []);
  } catch (error) {
    if (error.reason !== "not_found") throw error;
    const passage = await call("get", { id, around: 1 });
    return passagePage(passage, passage.kind === "pattern" ? await turnsOf(passage) : []);
  }
}
