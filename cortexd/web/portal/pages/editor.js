// Writes a new memory, or changes one. What is typed outlasts a visit to another page.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { changed, whileBusy } from "../parts/actions.js";
import { dialog, submitOnControlEnter } from "../parts/forms.js";
import { changesOf, differing, memoryFields, valuesFrom, valuesIn } from "../parts/memory_form.js";
import { callouts, problem, section, stored } from "../parts/text.js";
import { go, href } from "../router.js";
import { session } from "../session.js";

// By id: what is in the form, and what it started from.
const drafts = new Map();

addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

// An agent may have written to the same field while the form was open.
async function mayOverwrite(id, before, values) {
  const now = valuesFrom(await call("memory_show", { id, peek: true }));
  const clashes = differing(before, values).filter((name) => differing(before, now).includes(name));
  const shown = (value) =>
    Array.isArray(value) ? value.map(({ label, body }) => `${label}: ${body}`).join("\n") : value;
  if (!clashes.length) return true;
  return dialog({
    title: "It was changed while you were editing",
    content: clashes.map((name) => section(`Its ${name} is now`, h("div.card", stored(shown(now[name]))))),
    confirm: "Replace it with mine",
    danger: true,
  });
}

async function save(id, before, values) {
  const changes = changesOf(id ? before : valuesFrom({}), values);
  if (!id) return call("memory_add", changes);
  if (Object.values(changes).every((value) => value === undefined)) return { id, summary: "Nothing was changed" };
  return (await mayOverwrite(id, before, values)) && call("memory_update", { id, ...changes, replace_sections: true });
}

export async function editor({ id, parameters }) {
  const blank = { kind: parameters.kind ?? "memory", wing: parameters.wing };
  const memory = id ? await call("memory_show", { id, peek: true }) : blank;
  const { before, values } = drafts.get(id) ?? { before: valuesFrom(memory), values: valuesFrom(memory) };
  const complaint = h("div");
  const accept = h("button.primary", { type: "submit" }, "Save");

  const oninput = () => {
    const typed = valuesIn(form);
    if (differing(before, typed).length) drafts.set(id, { before, values: typed });
    else drafts.delete(id);
  };
  const store = async () => {
    const result = await save(id, before, valuesIn(form));
    if (!result) return;
    drafts.delete(id);
    await changed(result, href(`drawer/${result.id}`));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    whileBusy(accept, store, (error) => put(complaint, problem(error)).scrollIntoView({ block: "nearest" }));
  };
  const discard = () => {
    drafts.delete(id);
    go(href(id ? `drawer/${id}` : "memories"));
  };
  const form = h(
    "form.editor",
    { oninput, onsubmit, onkeydown: submitOnControlEnter },
    memoryFields(values, { ...session, needsTitle: !id || memory.titled }),
    complaint,
    h(
      "div.tools",
      accept,
      h("button", { type: "button", onclick: discard }, "Discard"),
      h("span.muted", "Ctrl+Enter saves"),
    ),
  );
  const reminder = drafts.has(id) && callouts(["These are your changes from before. They are not saved yet."]);
  return { title: id ? "Edit memory" : "New memory", content: [reminder, form] };
}
