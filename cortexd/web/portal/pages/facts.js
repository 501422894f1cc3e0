// The timeline of facts: what held when.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, day, moment, words } from "../format.js";
import { button, changed } from "../parts/actions.js";
import { dialog, field, filter, filters, input, pageOf, pager, submit } from "../parts/forms.js";
import { callouts, empty } from "../parts/text.js";
import { href } from "../router.js";
import { session } from "../session.js";

const DATE_HINT = "2026-03, yesterday…";
const DAY_MS = 86_400_000;
const DATES = ["valid_from", "valid_to"];

function factFields(values, ...more) {
  const part = (label, name) => field(label, input(name, values[name], { required: true }));
  return [
    h("div.field-grid", part("Subject", "subject"), part("Predicate", "predicate"), part("Object", "object")),
    h(
      "div.field-grid",
      field("From", input("valid_from", values.valid_from, { placeholder: DATE_HINT })),
      field("Until", input("valid_to", values.valid_to)),
      more,
    ),
  ];
}

async function addFact(wing) {
  const content = factFields({}, field("Project", input("wing", wing, { placeholder: session.own })));
  await changed(
    await dialog({ title: "Add a fact", content, confirm: "Add", run: (values) => call("kg_add", values) }),
  );
}

// Only what was edited is sent, since the form shows no seconds.
async function mendFact(fact) {
  const { id, subject, predicate, object } = fact;
  const before = {
    subject,
    predicate,
    object,
    ...Object.fromEntries(DATES.map((name) => [name, fact[name] ? moment(fact[name]) : ""])),
  };
  const run = (values) => {
    const edits = Object.keys(before)
      .map((name) => [name, values[name] ?? ""])
      .filter(([name, value]) => value !== before[name]);
    return edits.length ? call("kg_update", { id, ...Object.fromEntries(edits) }) : { summary: "Nothing was changed" };
  };
  const hint = h("p.muted", "For a mistake. If it has stopped being true, end it, so that its past is kept.");
  await changed(
    await dialog({ title: "Correct this fact", content: [hint, factFields(before)], confirm: "Save", run }),
  );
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
  const period = [from && `from ${moment(from)}`, to && `until ${moment(to)}`].filter(Boolean).join(" ");
  const span = { "--from": from ? place(Date.parse(from)) : 0, "--to": to ? place(Date.parse(to)) : 1 };
  const named = (verb) => ({
    class: "quiet",
    "aria-label": `${verb}: ${fact.subject} ${fact.predicate} ${fact.object}`,
  });
  return h(
    "li",
    { "data-state": state },
    h(
      "div",
      h("p", entity(fact.subject), " ", h("bdi", words(fact.predicate)), " ", entity(fact.object)),
      h("p.details", h("span", state), h("span", period), h("bdi", fact.wing)),
    ),
    h("div.track", { "aria-hidden": "true" }, h("span", { style: span })),
    h(
      "div",
      button("Correct", () => mendFact(fact), named("Correct")),
      fact.current && button("End", () => endFact(fact), named("End")),
    ),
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

// A date that is refused must stay in its box.
function inPlace(error) {
  if (error.reason !== "invalid") throw error;
  return { facts: [], total: 0, notices: [error.message] };
}

export async function facts({ parameters }) {
  const { entity, wing, during } = parameters;
  const page = pageOf(parameters);
  const found = await call("kg_timeline", { entity, wing, during, newest_first: true, ...page }).catch(inPlace);
  return {
    title: "Facts over time",
    tools: button("Add a fact", () => addFact(wing), { class: "primary", id: "add-fact" }),
    content: [
      filters(
        filter.text("entity", "Subject or object"),
        filter.text("during", "Held in: March, 2025…"),
        submit("Filter"),
      ),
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
