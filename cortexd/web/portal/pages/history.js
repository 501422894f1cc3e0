// Every decision, with its way back.

import { call } from "../api.js";
import { h } from "../dom.js";
import { minute } from "../format.js";
import { button, undo } from "../parts/actions.js";
import { effects } from "../parts/effects.js";
import { pageOf, pager } from "../parts/forms.js";
import { chip, details, empty } from "../parts/text.js";

function row({ id, kind, summary, timestamp, undone }, isNewest) {
  const isFinal = ["purge", "repair"].includes(kind) || (kind === "rollback" && !isNewest);
  return h(
    "li.row",
    h("div.grow", h("p", h("bdi", summary)), details(minute(timestamp), kind, id), effects([id])),
    undone
      ? chip("undone", "warn")
      : !isFinal && button("Undo", () => undo([id]), { "aria-label": `Undo: ${summary}` }),
  );
}

export async function history({ parameters }) {
  const page = pageOf(parameters);
  const { operations, total } = await call("history", page);
  return {
    title: "History",
    content: [
      h("p.muted", "What you, your agents and the DMN decided. Undoing one thing keeps the later ones."),
      total
        ? h(
            "ol.card.rows",
            operations.map((one, at) => row(one, at + page.offset === 0)),
          )
        : empty("Nothing yet."),
      pager(page, { total }),
    ],
  };
}
