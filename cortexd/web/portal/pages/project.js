// One project: what its agents are told, how often, and whether that helps.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, excerpt, minute, number } from "../format.js";
import { button, change, changed } from "../parts/actions.js";
import { fileStory } from "../parts/file_story.js";
import { select } from "../parts/forms.js";
import { repeats } from "../parts/repeats.js";
import { about, fileTools, makeGuard, stopButton, stoppedChip } from "../parts/rules.js";
import { callouts, chip, details, drawerLink, empty, projectLink, prose, section } from "../parts/text.js";
import { conversationLink } from "../parts/turns.js";
import { adjust, href } from "../router.js";
import { session } from "../session.js";

const SHOWN = 10;
const MOST = 1000;
const AGENTS = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  cursor: "Cursor",
  copilot: "Copilot",
  opencode: "OpenCode",
};

const times = (verb, count) => (count ? `${verb} ${counted(count, "time")}` : `never ${verb}`);
const inFile = (path) => `loaded from ${path.split("/").at(-1)}`;
const list = (rows, ifNone) => (rows.length ? h("ul.card.rows", rows) : empty(ifNone));
const row = (text, facts, ...tools) => h("li.row", h("div.grow", h("p", text), details(facts)), tools);

function briefing({ text, tokens, lines }, chosen) {
  const items = new Map(lines.map((item) => [item.line, item]));
  const line = (words, place) => {
    const item = items.get(words);
    const cost = item && h("span.muted.unbroken", counted(item.tokens, "token"));
    return h(
      "div",
      h("span.line", words),
      cost,
      item && stopButton({ id: item.id, text: words.slice(2) }, `line-${place}`),
    );
  };
  const onchange = (event) => adjust({ agent: event.target.value });
  const agent = select("agent", Object.entries(AGENTS), chosen, { id: "agent", "aria-label": "Agent", onchange });
  return section(
    "The briefing",
    h(
      "div.heading",
      h("p.muted.grow", `What a new conversation is told, word for word: ${counted(tokens, "token")}`),
      agent,
    ),
    text ? h("div.card.briefing", text.split("\n").map(line)) : empty("Agents are told nothing at the start."),
  );
}

function ruleRow(rule, wing) {
  const { id, kind, text, file, said, told, stopped } = rule;
  const facts = [kind, file ? inFile(file) : times("told", told), said > 1 && `said in ${said} conversations`];
  const tools = stopped
    ? [
        chip("stopped", "warn"),
        change("Tell it again", "review_accept", { id }, about("Tell it again", text, `stop-${id}`)),
      ]
    : [
        h("a.button", { href: href(`edit/${id}`), ...about("Edit", text), class: "button quiet" }, "Edit"),
        stopButton(rule, id),
      ];
  const name = drawerLink(id, prose(text));
  return row(
    name,
    [facts, rule.everywhere && "in all projects"].flat(),
    file ? fileTools({ id, wing, inFile: text }) : tools,
  );
}

// A pitfall is told beforehand, and its fix again at a failure.
async function stopPitfall({ id, fix_id: fix }) {
  const done = [await call("dismiss", { pattern: fix }), await call("dismiss", { pattern: id })];
  const operations = done.map((one) => one.operation).filter(Boolean);
  await changed({ summary: "Agents are no longer told this fix", operations });
}

function pitfallRow(pitfall, wing) {
  const { id, error, fix, file, worked, tried } = pitfall;
  const facts = [
    `met in ${counted(pitfall.conversations, "conversation")}`,
    file ? inFile(file) : times("told beforehand", pitfall.told),
    times("offered", pitfall.offered),
    tried > 0 && `worked ${number(worked)} of ${counted(tried, "time")}`,
  ];
  const stop = pitfall.stopped
    ? stoppedChip(`stop-${id}`)
    : button("Stop", () => stopPitfall(pitfall), about("Stop", fix, `stop-${id}`));
  const text = [drawerLink(id, error), h("br"), h("bdi", prose(fix))];
  return row(text, facts, file ? fileTools({ id, wing, inFile: fix }) : stop);
}

function guardRow({ id, command, reason, fired, last_fired: last }) {
  const facts = [times("fired", fired), last && `last at ${minute(last)}`];
  return row(
    [h("code", command), " ", h("bdi", prose(reason))],
    facts,
    stopButton({ id, kind: "guard", text: command }, id),
  );
}

function conversationRow({ conversation, goal, outcome, left, timestamp, running }) {
  const note = (label, text) => text && h("p.muted", `${label}: `, h("bdi", excerpt(text, 200)));
  const title = conversationLink({ conversation }, h("bdi", goal || "A conversation"));
  const body = h(
    "div.grow",
    h("p", title, running && [" ", chip("running", "good")]),
    note("Outcome", outcome),
    note("Left", left),
  );
  return h("li.row", h("span.muted", minute(timestamp)), body);
}

// The address is the router's, so these are no links.
function contents(parts) {
  const jump = (heading) => {
    const onclick = () => {
      Object.assign(heading, { tabIndex: -1 }).focus({ preventScroll: true });
      heading.scrollIntoView();
    };
    return h("button.inline", { type: "button", onclick }, heading.textContent);
  };
  const headings = parts.slice(1).map((part) => part.querySelector("h2"));
  return h("nav.tools.contents", { "aria-label": "On this page" }, headings.map(jump));
}

function choice() {
  const names = session.wings.toSorted((one, other) => (other === session.own) - (one === session.own));
  const rows = names.map((name) => h("li.row", projectLink(name), name === session.own && chip("this folder")));
  return { title: "Projects", content: list(rows, "No project yet. Run `cortex setup`, or `cortex watch DIR`.") };
}

export async function project({ parameters }) {
  const { wing, agent, all, file } = parameters;
  if (!wing) return choice();
  const known = await call("project", { wing, agent, limit: all ? MOST : SHOWN });
  const { guards, conversations, totals } = known;
  const more = (isCut, text) =>
    isCut &&
    !all &&
    h(
      "div.tools",
      button(text, () => adjust({ all: 1 })),
    );
  const lessons = (title, name, rowOf, ifNone) =>
    section(
      title,
      list(
        known[name].map((one) => rowOf(one, wing)),
        ifNone,
      ),
      more(totals[name] > known[name].length, `Show all ${number(totals[name])} ${name}`),
    );
  const parts = [
    repeats(known.repeats),
    briefing(known.briefing, agent),
    lessons("Rules", "rules", ruleRow, "No rule yet. Say one to an agent, or accept one in Review."),
    lessons("Pitfalls", "pitfalls", pitfallRow, "No fix has been learned here yet."),
    section(
      "Guards",
      guards.length > 0 && list(guards.map(guardRow)),
      h(
        "div.tools",
        button("Add a guard", () => makeGuard({ wing }), { id: "add-guard" }),
      ),
    ),
    section(
      "Recent conversations",
      list(conversations.map(conversationRow), "None yet."),
      more(conversations.length === SHOWN, "Show earlier ones"),
    ),
    await fileStory(known, file),
  ].filter(Boolean);
  return { title: wing, content: [details(known.folder), callouts(known.notices), contents(parts), parts] };
}
