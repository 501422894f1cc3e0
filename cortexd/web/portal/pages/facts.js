// The timeline of facts: what held when.

import { call, wingNames } from "../api.js";
import { h } from "../dom.js";
import { counted, day, words } from "../format.js";
import { button, changed } from "../parts/actions.js";
import { dialog, field, filter, filters, input, pageOf, pager, submit } from "../parts/forms.js";
import { callouts, empty } from "../parts/text.js";
import { href } from "../router.js";

const DATE_HINT = "2026-03, yesterday…";
const DAY_MS = 86_400_000;

async function addFact(wing) {
  const part = (label, name) => field(label, input(name, "", { required: true }));
  const result = await dialog({
    title: "Add a fact",
    content: [
      h("div.field-grid", part("Subject", "subject"), part("Predicate", "predicate"), part("Object", "object")),
      h(
        "div.field-grid",
        field("From", input("valid_from", "", { placeholder: DATE_HINT })),
        field("Until", input("valid_to")),
        field("Wing", input("wing", wing, { placeholder: "this project" })),
      ),
    ],
    confirm: "Add",
    run: (values) => call("kg_add", values),
  });
  await changed(result);
}

async function endFact({ subject, predicate, object, wing }) {
  const result = await dialog({
    title: "End this fact",
    content: [
      h("p", h("bdi", `${subject} ${words(predicate)} ${object}`)),
      field("When it ended", input("at", "", { placeholder: "now" }), DATE_HINT),
      field("What holds instead", input("replace"), "if anything"),
    ],
    confirm: "End it",
    run: (values) => call("kg_invalidate", { subject, predicate, object, wing, ...values }),
  });
  await changed(result);
}

// Where a time lies from 0 to 1, among all the times of these facts and the present.
function scaleOf(facts) {
  const times = [
    Date.now(),
    ...facts
      .flatMap((fact) => [fact.valid_from, fact.valid_to])
      .filter(Boolean)
      .map(Date.parse),
  ];
  const margin = Math.max((Math.max(...times) - Math.min(...times)) / 25, DAY_MS);
  const [start, end] = [Math.min(...times) - margin, Math.max(...times) + margin];
  return {
    place: (time) => (time - start) / (end - start),
    ticks: [start, (start + end) / 2, end].map((time) => day(new Date(time).toISOString())),
  };
}

function row(fact, place) {
  const { valid_from: from, valid_to: to } = fact;
  const entity = (name) => h("a", { href: href("facts", { entity: name }) }, h("bdi", name));
  const state = fact.current ? "holds" : from && Date.parse(from) > Date.now() ? "upcoming" : "ended";
  const period = [from && `from ${day(from)}`, to && `until ${day(to)}`].filter(Boolean).join(" ");
  const span = { "--from": from ? place(Date.parse(from)) : 0, "--to": to ? place(Date.parse(to)) : 1 };
  const end = { class: "quiet", "aria-label": `End: ${fact.subject} ${fact.predicate} ${fact.object}` };
  return h(
    "li",
    { "data-state": state },
    h(
      "div",
      h("p", entity(fact.subject), " ", h("bdi", words(fact.predicate)), " ", entity(fact.object)),
      h("p.details", h("span", state), h("span", period), h("bdi", fact.wing)),
    ),
    h("div.track", { "aria-hidden": "true" }, h("span", { style: span })),
    h("div", fact.current && button("End", () => endFact(fact), end)),
  );
}

function timeline(facts) {
  const { place, ticks } = scaleOf(facts);
  const axis = h(
    "li",
    { "aria-hidden": "true" },
    h("div"),
    h(
      "div.axis",
      ticks.map((tick) => h("span", tick)),
    ),
    h("div"),
  );
  return h(
    "ol.card.timeline",
    { style: { "--now": place(Date.now()) } },
    axis,
    facts.map((fact) => row(fact, place)),
  );
}

export async function facts({ parameters }) {
  const { entity, wing } = parameters;
  const page = pageOf(parameters);
  const [wings, found] = await Promise.all([
    wingNames(),
    call("kg_timeline", { entity, wing, newest_first: true, ...page }),
  ]);
  return {
    title: "Facts over time",
    tools: button("Add a fact", () => addFact(wing), { class: "primary", id: "add-fact" }),
    content: [
      filters(filter.text("entity", "Subject or object"), filter.choice("wing", "All wings", wings), submit("Filter")),
      callouts(found.notices),
      found.total
        ? h(
            "p.muted",
            { role: "status" },
            `${counted(found.total, "fact")}, the latest first. The upright line is now.`,
          )
        : empty("No facts here."),
      found.facts.length > 0 && timeline(found.facts),
      pager(page, found),
    ],
  };
}
