// Making, verifying and restoring backups. It works on a damaged store too.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, excerpt, minute, number, size } from "../format.js";
import { button, changed, clearNotice, notify } from "../parts/actions.js";
import { dialog, field, input, pageOf, pager } from "../parts/forms.js";
import { callouts, chip, details, empty, section } from "../parts/text.js";
import { session } from "../session.js";

const LOSSES_SHOWN = 8;

// In a team, the backup of a single palace has that in front of its id.
const palaceOf = (id) => id.split("/").slice(0, -1).join("/");

async function backUp() {
  const backup = await dialog({
    title: "Make a backup",
    content: field("Note", input("note"), "to know it by later"),
    confirm: "Back up",
    run: (values) => call("backup", values),
  });
  await changed(backup && { summary: `Made the backup of ${minute(backup.timestamp)}` });
}

async function verify({ id, timestamp } = {}) {
  const { ok, backups } = await call("backup_verify", { id });
  const faults = backups
    .filter((backup) => !backup.ok)
    .map((backup) => `${backup.id} cannot be restored: ${backup.problem}`);
  notify(
    ok
      ? [
          `Verified ${id ? `the backup of ${minute(timestamp)}` : counted(backups.length, "backup")}. Nothing is damaged.`,
        ]
      : faults,
    {
      tone: ok ? "good" : "bad",
    },
  );
}

function losses(title, texts, total) {
  const rest = total > LOSSES_SHOWN && h("li", `and ${number(total - LOSSES_SHOWN)} more`);
  return (
    total > 0 &&
    section(
      title,
      h(
        "ul",
        texts.slice(0, LOSSES_SHOWN).map((text) => h("li", h("bdi", excerpt(text, 110)))),
        rest,
      ),
    )
  );
}

async function restore({ id, timestamp }) {
  notify(["Working out what would change."], { tone: "plain" });
  const plan = await call("rollback", { id, dry_run: true });
  clearNotice();
  const effect =
    plan.removed === null
      ? `The damaged store is set aside, and ${counted(plan.restored, "drawer")} will come back.`
      : `${counted(plan.removed, "drawer")} will go, ${number(plan.restored)} will come back, and ${number(plan.changed)} will change. The present is backed up first.`;
  const result = await dialog({
    title: `Return ${palaceOf(id) || (session.team ? "the whole team" : "the whole palace")} to ${minute(timestamp)}?`,
    content: [
      h("p", effect),
      losses(
        "Drawers that will go",
        plan.lost_drawers.map((drawer) => drawer.text),
        plan.removed,
      ),
      losses(
        "Decisions that will go",
        plan.lost_operations.map((one) => one.description),
        plan.lost_operations.length,
      ),
      callouts(plan.notices),
    ],
    confirm: "Roll back",
    danger: true,
    run: () => call("rollback", { id }),
  });
  const wayBack = result?.backup ? ["What it replaced was backed up first, and is at the top of the list."] : [];
  await changed(result && { summary: `Rolled back to ${minute(timestamp)}`, notices: [...wayBack, ...result.notices] });
}

function row(backup) {
  const when = minute(backup.timestamp);
  return h(
    "li.row",
    h(
      "div.grow",
      h(
        "p.heading",
        h("strong", when),
        chip(backup.trigger),
        palaceOf(backup.id) && chip(palaceOf(backup.id)),
        backup.note && h("bdi", backup.note),
      ),
      details(backup.id, size(backup.size_bytes), backup.base ? "changes only" : "full"),
    ),
    button("Verify", () => verify(backup), { "aria-label": `Verify ${backup.id}` }),
    button("Restore", () => restore(backup), { "aria-label": `Restore ${backup.id}` }),
  );
}

export async function backups({ parameters }) {
  const page = pageOf(parameters);
  const { backups: all, notices } = await call("backup_list");
  const bytes = all.reduce((sum, backup) => sum + backup.size_bytes, 0);
  return {
    title: "Backups",
    tools: [
      button("Back up now", backUp, { class: "primary", id: "back-up" }),
      all.length > 0 && button("Verify all", () => verify()),
    ],
    content: [
      callouts(notices),
      all.length
        ? [
            h("p.muted", `${counted(all.length, "backup")}, ${size(bytes)} in all`),
            h("ol.card.rows", all.slice(page.offset).slice(0, page.limit).map(row)),
          ]
        : empty("No backup yet. One is made before each nightly run, or now."),
      pager(page, { total: all.length }),
    ],
  };
}
