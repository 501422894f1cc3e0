// The links of a drawer, and making and removing them.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { counted, excerpt, percent, words } from "../format.js";
import { button, change, changed } from "./actions.js";
import { PAGE_SIZE, dialog, field, input, select } from "./forms.js";
import { chip, empty, kindChip, nodeLine, problem, section, standing } from "./text.js";

// How each type reads from its target's side.
const BACKWARDS = {
  relates_to: "relates to",
  depends_on: "needed by",
  contains: "part of",
  implements: "implemented by",
  blocked_by: "blocks",
  subtask_of: "has subtask",
  supersedes: "superseded by",
  about: "subject of",
  came_from: "led to",
  changed: "changed by",
};
const CHOICES_SHOWN = 6;
const NEARLY_AS_GOOD = 0.8;

// Reads as a sentence from the end that is not `otherId` to that one.
export const relation = (link, otherId) => (link.to_id === otherId ? words(link.type) : BACKWARDS[link.type]);

// The best hits of all projects. Those of `wing` come first, unless they are clearly worse.
async function candidates(query, wing, except) {
  const search = async (scope) =>
    (await call("search", { query, limit: CHOICES_SHOWN + 1, memories: true, ...scope })).results;
  const [all, own] = await Promise.all([search({}), wing ? search({ wing }) : []]);
  const near = own.filter((hit) => hit.score >= NEARLY_AS_GOOD * (all[0]?.score ?? 0));
  const byId = new Map([...near, ...all].map((hit) => [(hit.memory ?? hit).id, hit]));
  byId.delete(except);
  return [...byId.values()].slice(0, CHOICES_SHOWN);
}

// A search whose results are radio buttons named `chosen`.
export function picker(label, wing, except) {
  const choices = h("div.choices", { role: "radiogroup", "aria-label": "Results", "aria-live": "polite" });
  const box = input("", "", { type: "search", "aria-label": label, placeholder: label, autofocus: true });
  const find = async () => {
    try {
      const others = await candidates(box.value, wing, except);
      put(choices, others.length ? others.map(choice) : empty("Nothing found."));
    } catch (error) {
      put(choices, problem(error));
    }
  };
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    find();
  });
  return [h("div.filters", box, button("Find", find)), choices];
}

function choice(hit, place) {
  const radio = h("input", { type: "radio", name: "chosen", value: (hit.memory ?? hit).id, checked: place === 0 });
  const title = h("bdi.grow", hit.memory?.title ?? excerpt(hit.text, 90));
  return h("label.flag", radio, kindChip(hit.kind), title, standing(hit), h("bdi.muted", hit.wing));
}

export function chosenId(values) {
  if (!values.chosen) throw new Error("Find a memory first, and choose it.");
  return values.chosen;
}

async function addLink({ id, wing }) {
  const types = Object.keys(BACKWARDS).map((type) => [type, words(type)]);
  await changed(
    await dialog({
      title: "Add a link",
      content: [field("This one", select("type", types)), picker("Find the other end", wing, id)],
      confirm: "Link",
      run: (values) => call("memory_link", { from_id: id, to_id: chosenId(values), type: values.type }),
    }),
  );
}

function row(link, drawer) {
  const { from_id, to_id, type, other, strength } = link;
  const remove = { class: "quiet", "aria-label": `Remove the link to ${other.title}` };
  return h(
    "li.row",
    h("span.relation", relation(link, other.id)),
    h(
      "span.grow",
      nodeLine(other),
      other.wing !== drawer.wing && h("span.muted", " in ", h("bdi", other.wing)),
      strength !== null && [" ", chip(`by the DMN, ${percent(strength)}`)],
    ),
    !drawer.read_only && change("Remove", "memory_unlink", { from_id, to_id, type }, remove),
  );
}

export function links(drawer) {
  const list = h("ul.rows");
  const more = button("", () => showMore()[0].querySelector("a").focus());
  const showMore = () => {
    const rows = drawer.links
      .slice(list.children.length, list.children.length + PAGE_SIZE)
      .map((link) => row(link, drawer));
    list.append(...rows);
    const left = drawer.links.length - list.children.length;
    put(more, `Show more (${counted(left, "link")} left)`).hidden = !left;
    return rows;
  };
  showMore();
  const add = !drawer.read_only && button("Add a link", () => addLink(drawer), { id: "add-link" });
  return (
    (add || drawer.links.length > 0) && section("Links", drawer.links.length > 0 && list, h("div.tools", add, more))
  );
}
