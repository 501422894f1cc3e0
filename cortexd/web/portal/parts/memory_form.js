// The fields of a memory, as a form holds them: all are strings, but for the list of sections.

import { parseJson } from "../api.js";
import { h } from "../dom.js";
import { MEMORY_KINDS } from "../format.js";
import { field, input, select, splitTags } from "./forms.js";

const CATEGORIES = ["naming", "architecture", "testing", "style", "security", "documentation", "tooling", "other"];
const TEXTS = ["kind", "title", "content", "status", "category", "tags", "wing", "room", "importance", "metadata"];

const isRationale = (label) => label.toLowerCase() === "rationale";

export function valuesFrom(memory) {
  return {
    ...Object.fromEntries(TEXTS.map((name) => [name, String(memory[name] ?? "")])),
    title: memory.titled ? memory.title : "",
    tags: (memory.tags ?? []).join(", "),
    metadata: Object.keys(memory.metadata ?? {}).length ? JSON.stringify(memory.metadata, null, 2) : "",
    sections: memory.sections ?? [],
  };
}

export function valuesIn(form) {
  const entries = new FormData(form);
  const [bodies, labels] = [entries.getAll("body"), entries.getAll("label")];
  return {
    ...Object.fromEntries(TEXTS.map((name) => [name, entries.get(name).replaceAll("\r\n", "\n")])),
    sections: labels
      .map((label, at) => ({ label: label.trim(), body: bodies[at].replaceAll("\r\n", "\n") }))
      .filter(({ label, body }) => body || (label && !isRationale(label))),
  };
}

export function differing(one, other) {
  return Object.keys(one).filter((name) => JSON.stringify(one[name]) !== JSON.stringify(other[name]));
}

// For the daemon, and only what was edited, so that the rest is not written over.
export function changesOf(before, values) {
  const edited = Object.fromEntries(differing(before, values).map((name) => [name, values[name]]));
  const readers = {
    tags: splitTags,
    importance: (text) => (text ? Number(text) : undefined),
    category: (text) => (values.kind === "convention" && text) || undefined,
    wing: (text) => text.trim() || undefined,
    room: (text) => text.trim() || "general",
    status: (text) => text.trim(),
    metadata: parsedMetadata,
    sections: checked,
  };
  return Object.fromEntries(
    Object.entries(edited).map(([name, value]) => [name, readers[name] ? readers[name](value) : value]),
  );
}

function parsedMetadata(text) {
  try {
    return parseJson(text.trim() || "{}");
  } catch (error) {
    throw new Error(`The metadata is not JSON: ${error.message}`);
  }
}

// The daemon would take a section without text for one to remove.
function checked(sections) {
  const blank = sections.find(({ body }) => !body.trim());
  if (sections.some(({ label }) => !label)) throw new Error("A section has no label. Give it one.");
  if (blank) throw new Error(`The section “${blank.label}” has no text. Give it some, or remove it.`);
  return sections;
}

function textarea(name, text, rows) {
  return h("textarea", { name, rows, dir: "auto" }, text);
}

// The rationale is a section too, which always has its field, and keeps its place among the others.
function sectionRows(stored) {
  const sections = stored.some(({ label }) => isRationale(label))
    ? stored
    : [{ label: "Rationale", body: "" }, ...stored];
  const rationale = sections.find(({ label }) => isRationale(label));
  const row = (section) => {
    const { label, body } = section;
    if (section === rationale) {
      return h(
        "div.rationale",
        h("input", { type: "hidden", name: "label", value: label }),
        field("Rationale", textarea("body", body, 2), "why"),
      );
    }
    const remove = () => {
      add.focus();
      element.remove();
      add.dispatchEvent(new Event("input", { bubbles: true }));
    };
    const element = h(
      "div.section-row",
      field("Section label", input("label", label)),
      field("Section text", textarea("body", body, 2)),
      h("button.quiet", { type: "button", onclick: remove }, "Remove section"),
    );
    return element;
  };
  const rows = h("div", sections.map(row));
  const onclick = () =>
    rows
      .appendChild(row({ label: "", body: "" }))
      .querySelector("input")
      .focus();
  const add = h("button", { type: "button", onclick }, "Add a section");
  return [rows, h("div.tools", add)];
}

export function memoryFields(values, { wings, own, needsTitle }) {
  const text = (name, attributes) => input(name, values[name], attributes);
  const suggestions = (id, choices) =>
    h(
      "datalist",
      { id },
      choices.map((value) => h("option", { value })),
    );
  return [
    field("Title", text("title", { required: needsTitle, dir: "auto", "data-focus": true })),
    field("Content", textarea("content", values.content, 9)),
    sectionRows(values.sections),
    h(
      "div.field-grid",
      field("Kind", select("kind", MEMORY_KINDS, values.kind)),
      h(
        "div.of-conventions",
        field("Category", select("category", [["", "guess it"], ...CATEGORIES], values.category)),
      ),
      field("Status", text("status", { list: "statuses" })),
      field("Tags", text("tags"), "with commas"),
      field("Project", text("wing", { list: "wings", placeholder: own })),
      field("Room", text("room", { placeholder: "general" })),
      field("Importance", text("importance", { type: "number", min: 0, max: 1, step: "any" }), "0 to 1"),
    ),
    h(
      "details",
      { open: !!values.metadata },
      h("summary", "For programs"),
      field("Metadata", textarea("metadata", values.metadata, 4), "a JSON object"),
    ),
    suggestions("statuses", ["open", "doing", "blocked", "done"]),
    suggestions("wings", wings),
  ];
}
