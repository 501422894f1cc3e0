// Every decision, with its way back.

import { call } from "../api.js";
import { h } from "../dom.js";
import { minute } from "../format.js";
import { button, undo } from "../parts/actions.js";
import { effects } from "../parts/effects.js";
import { filter, filters, pageOf, pager, submit } from "../parts/forms.js";
import { chip, details, empty, prose } from "../parts/text.js";

function row({ id, description, timestamp, undone, can_undo: canUndo }) {
  return h(
    "li.row",
    h("div.grow", h("p", h("bdi", prose(description))), details(minute(timestamp)), effects([id])),
    undone && chip("undone", "warn"),
    canUndo && button("Undo", () => undo([id]), { "aria-label": `Undo: ${description}` }),
  );
}

export async function history({ parameters }) {
  const page = pageOf(parameters);
  const { operations, total } = await call("history", { query: parameters.q?.trim() || undefined, ...page });
  return {
    title: "History",
    content: [
      h(
        "p.muted",
        "What you, your agents and the DMN decided, in all projects. Undoing one thing keeps the later ones.",
      ),
      filters(h("div.question", filter.text("q", "Search the history", { maxlength: 200 }), submit("Search"))),
      total ? h("ol.card.rows", operations.map(row)) : empty(parameters.q ? "Nothing found." : "Nothing yet."),
      pager(page, { total }),
    ],
  };
}
