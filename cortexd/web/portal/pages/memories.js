// The list of typed memories and notes.

import { call } from "../api.js";
import { h } from "../dom.js";
import { MEMORY_KINDS, counted, excerpt, filing } from "../format.js";
import { filter, filters, pageOf, pager, splitTags, submit } from "../parts/forms.js";
import { cautions, details, drawerLink, empty, labels } from "../parts/text.js";
import { href } from "../router.js";

function card(memory) {
  return h(
    "li.card",
    h("div.heading", h("h2", drawerLink(memory.id, memory.title)), labels(memory)),
    memory.titled && memory.content && h("p", h("bdi", excerpt(memory.content, 200))),
    cautions(memory),
    details(filing(memory)),
  );
}

export async function memories({ parameters }) {
  const { kind, wing, status, tags = "", stale } = parameters;
  const page = pageOf(parameters);
  const { results, total } = await call("memory_list", {
    kind,
    wing,
    status,
    tags: splitTags(tags),
    stale: !!stale,
    ...page,
  });
  return {
    title: "Memories",
    tools: h("a.button.primary", { href: href("edit", { kind }) }, "New memory"),
    content: [
      filters(
        filter.choice("kind", "All kinds", MEMORY_KINDS),
        filter.text("status", "Status"),
        filter.text("tags", "Tags"),
        filter.flag("stale", "Stale ones too"),
        submit("Filter"),
      ),
      total
        ? h("p.muted", { role: "status" }, `${counted(total, "memory")}, the newest first`)
        : empty("No memories here."),
      h("ol.cards", results.map(card)),
      pager(page, { total }),
    ],
  };
}
