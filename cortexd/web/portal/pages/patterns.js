// The errors and corrections that keep coming back, and making rules of them.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, day, number, percent } from "../format.js";
import { button, change } from "../parts/actions.js";
import { pageOf, pager, tabs } from "../parts/forms.js";
import { fileTools, writeRule } from "../parts/rules.js";
import { chip, details, drawerLink, empty, projectLink, stored } from "../parts/text.js";
import { href } from "../router.js";

const STATES = { ready: "Ready", tracked: "Tracked", promoted: "Rules", dismissed: "Dismissed" };

function tools({ pattern: id, wing, state, rule }) {
  if (state === "promoted") return fileTools({ id, wing, inFile: rule });
  return [
    button("Make it a rule", () => writeRule({ id, wing }), { class: state === "ready" && "primary" }),
    state !== "dismissed" && change("Dismiss", "dismiss", { pattern: id }),
  ];
}

function card(pattern) {
  const isError = pattern.kind === "error";
  const line = (label, text) => text && [h("dt", label), h("dd", stored(text))];
  return h(
    "li.card",
    h(
      "div.heading",
      h(
        "h2",
        drawerLink(
          pattern.pattern,
          isError ? (pattern.conversations > 1 ? "This error keeps coming back" : "An error") : "You keep saying",
        ),
      ),
      pattern.fix ? chip(`fix at ${percent(pattern.confidence)}`, "good") : isError && chip("no fix known", "warn"),
    ),
    h("pre", pattern.error),
    h(
      "dl",
      line("Command", pattern.command),
      line("Cause", pattern.cause),
      line("Fix", pattern.fix),
      line("The rule", pattern.rule),
      line("In", pattern.promoted_to),
    ),
    details(
      `${counted(pattern.count, "time")} in ${counted(pattern.conversations, "conversation")}`,
      pattern.first_seen && [...new Set([pattern.first_seen, pattern.last_seen].map(day))].join(" to "),
      projectLink(pattern.wing),
      pattern.promoted_at &&
        `${counted(pattern.since_promotion, "time")} since it became a rule on ${day(pattern.promoted_at)}`,
    ),
    h("div.tools", tools(pattern)),
  );
}

export async function patterns({ parameters }) {
  const [state, page] = [parameters.state ?? "ready", pageOf(parameters)];
  const {
    patterns: found,
    counts,
    promote_after: needed,
  } = await call("evolve_review", { state, wing: parameters.wing, ...page });
  const tab = ([name, label]) => [name, `${label} (${number(counts[name])})`, href("patterns", { state: name })];
  return {
    title: "Patterns",
    content: [
      h(
        "p.muted",
        `What comes up in ${counted(needed, "conversation")} is ready to become a rule that your agents always load.`,
      ),
      tabs("States", Object.entries(STATES).map(tab), state),
      counts[state] ? h("ol.cards", found.map(card)) : empty("None."),
      pager(page, { total: counts[state] }),
    ],
  };
}
