// Search. Without a question, the newest drawers.

import { call } from "../api.js";
import { h } from "../dom.js";
import { LAYERS, MEMORY_KINDS, counted, excerpt, filing, origin, percent } from "../format.js";
import { filter, filters, pageOf, pager, submit } from "../parts/forms.js";
import { reasons } from "../parts/reasons.js";
import { callouts, cautions, details, drawerLink, empty, labels, marked, problem, stored } from "../parts/text.js";
import { conversationLink } from "../parts/turns.js";

const KINDS = [...MEMORY_KINDS, "fact", "pattern", "document", "code", "conversation", "commit"];
const HITS_ON_A_PAGE = 10;
const LONGEST_NAME = 120;
const MAX_HITS = 1000;

// A passage goes by its file. Anything else goes by its first line, which is then not said twice.
function nameAndText(drawer) {
  const { text, marks, memory, kind } = drawer;
  const [opening, line] = text.match(/^([^\n]*)\n*/).map((part) => Array.from(part).length);
  const isTitle = memory?.titled ? text.startsWith(memory.title) : line <= LONGEST_NAME;
  if (origin(drawer) || !isTitle)
    return [
      origin(drawer, 1) ?? (memory?.titled ? memory.title : excerpt(text, 60)),
      stored(marked(text, marks), kind),
    ];
  return [marked(text, marks, 0, line), opening > line && stored(marked(text, marks, opening))];
}

function card(drawer) {
  const [name, text] = nameAndText(drawer);
  return h(
    "li.card",
    h(
      "div.heading",
      drawer.score !== undefined && h("strong.score", percent(drawer.score)),
      h("h2", drawerLink(drawer.id, name)),
      labels(drawer),
    ),
    text,
    cautions(drawer),
    details(
      filing(drawer),
      drawer.copies > 1 && `in ${counted(drawer.copies, "place")}`,
      drawer.links?.length > 0 && "has links",
      drawer.conversation && conversationLink(drawer, "in its conversation"),
    ),
    reasons(drawer),
  );
}

async function hits(parameters, scope) {
  const page = pageOf(parameters, HITS_ON_A_PAGE);
  const end = page.offset + page.limit;
  const asked = {
    query: parameters.q,
    limit: Math.min(end + 1, MAX_HITS),
    explain: true,
    marks: true,
    memories: true,
  };
  const { results, notices } = await call("search", { ...scope, ...asked });
  const shown = results.slice(page.offset, end);
  if (!shown.length) return [callouts(notices), empty("Nothing found. Try other words, or fewer filters.")];
  return [
    callouts(notices),
    h("p.muted", { role: "status" }, `Results ${page.offset + 1} to ${page.offset + shown.length}, the best first`),
    h("ol.cards", shown.map(card)),
    pager(page, { more: results.length > end }),
  ];
}

async function newest(parameters, scope) {
  const page = pageOf(parameters);
  const { results, total } = await call("list", { ...scope, ...page });
  if (!total) return empty("No drawers here. Fill the palace with `cortex watch DIR`, or write a memory.");
  return [
    h("p.muted", { role: "status" }, `${counted(total, "drawer")}, the newest first`),
    h("ol.cards", results.map(card)),
    pager(page, { total }),
  ];
}

// A question that is refused must stay in its box.
function inPlace(error) {
  if (!["invalid", "too_large"].includes(error.reason)) throw error;
  return problem(error);
}

export async function search({ parameters }) {
  const { q, wing, layer, kind, stale } = parameters;
  const found = (q?.trim() ? hits : newest)(parameters, { wing, layer, kind, stale: !!stale });
  const results = await found.catch(inPlace);
  const form = filters(
    h(
      "div.question",
      filter.text("q", "Search the palace", { "data-focus": !q }),
      submit("Search", { class: "primary" }),
    ),
    filter.choice("layer", "All layers", LAYERS),
    filter.choice("kind", "All kinds", KINDS),
    filter.flag("stale", "Stale ones too"),
  );
  return { title: "Search", content: [form, results] };
}
