// The errors and corrections that keep coming back, and making rules of them.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { counted, day, number, percent } from "../format.js";
import { button, change, changed } from "../parts/actions.js";
import { dialog, field, pageOf, pager, select } from "../parts/forms.js";
import { callouts, chip, details, diff, empty, stored } from "../parts/text.js";
import { href } from "../router.js";

const STATES = { ready: "Ready", tracked: "Tracked", promoted: "Rules", dismissed: "Dismissed" };
const TYPING_PAUSE_MS = 200;

// Nothing is written before the user has seen the change to the file.
async function accept({ pattern, wing, state }) {
  const asked = { pattern, wing, force: state !== "ready" };
  const plan = (wish) =>
    call("promote", { ...asked, ...wish, dry_run: true }).catch((error) => ({ notices: [error.message] }));
  const [first, { files }] = await Promise.all([plan({}), call("identity", { wing })]);
  const others = files.map((file) => file.path).filter((path) => path !== first.file);
  const rule = h("textarea", { name: "text", rows: 3, required: true }, first.text);
  const target = select("to", [["", first.file ?? "The project's instruction file"], ...others]);
  const preview = h("div");
  const show = (planned) => put(preview, callouts(planned.notices), planned.diff && diff(planned.diff));
  const wish = () => ({ to: target.value || undefined, text: (rule.value !== first.text && rule.value) || undefined });

  let [timer, latest] = [null, 0];
  const oninput = () => {
    const turn = ++latest;
    clearTimeout(timer);
    timer = setTimeout(() => plan(wish()).then((planned) => turn === latest && show(planned)), TYPING_PAUSE_MS);
  };
  show(first);
  const result = await dialog({
    title: "Make it a rule",
    content: h("div", { oninput }, field("The rule", rule), field("The file", target), preview),
    confirm: "Write the rule",
    run: () => call("promote", { ...asked, ...wish() }),
  });
  clearTimeout(timer);
  await changed(result);
}

async function takeOut({ pattern, wing }) {
  const planned = await call("demote", { rule: pattern, wing, dry_run: true });
  const run = () => call("demote", { rule: pattern, wing });
  await changed(
    await dialog({
      title: "Take this rule out?",
      content: diff(planned.diff),
      confirm: "Take it out",
      danger: true,
      run,
    }),
  );
}

function tools(pattern) {
  if (pattern.state === "promoted") return button("Take out", () => takeOut(pattern));
  const isReady = pattern.state === "ready";
  return [
    button(isReady ? "Accept" : "Accept anyway", () => accept(pattern), { class: isReady && "primary" }),
    pattern.state !== "dismissed" && change("Dismiss", "dismiss", { pattern: pattern.pattern }),
  ];
}

function card(pattern) {
  const isError = pattern.kind === "error";
  const line = (label, text) => text && [h("dt", label), h("dd", stored(text))];
  return h(
    "li.card",
    h(
      "div.heading",
      h("h2", isError ? "This error keeps coming back" : "You keep saying"),
      pattern.fix ? chip(`fix at ${percent(pattern.confidence)}`, "good") : isError && chip("no fix known", "warn"),
    ),
    h("pre", pattern.error),
    h(
      "dl",
      line("Command", pattern.command),
      line("Cause", pattern.cause),
      line("Fix", pattern.fix),
      line("Rule in", pattern.promoted_to),
    ),
    details(
      `${counted(pattern.count, "time")} in ${counted(pattern.conversations, "conversation")}`,
      pattern.first_seen && [...new Set([pattern.first_seen, pattern.last_seen].map(day))].join(" to "),
      pattern.wing,
      pattern.promoted_at &&
        `${counted(pattern.since_promotion, "time")} since it became a rule on ${day(pattern.promoted_at)}`,
    ),
    h("div.tools", tools(pattern)),
  );
}

export async function promotions({ parameters }) {
  const [state, page] = [parameters.state ?? "ready", pageOf(parameters)];
  const { patterns, counts, promote_after: needed } = await call("evolve_review", { state, ...page });
  const tab = ([name, label]) => {
    const attributes = {
      id: `state-${name}`,
      href: href("promotions", { state: name }),
      "aria-current": name === state && "true",
    };
    return h("a", attributes, `${label} (${number(counts[name])})`);
  };
  return {
    title: "Promotions",
    content: [
      h(
        "p.muted",
        `What comes up in ${counted(needed, "conversation")} is ready to become a rule that your agents always load.`,
      ),
      h("nav.tabs", { "aria-label": "States" }, Object.entries(STATES).map(tab)),
      counts[state] ? h("ol.cards", patterns.map(card)) : empty(state === "ready" ? "Nothing waits for you." : "None."),
      pager(page, { total: counts[state] }),
    ],
  };
}
