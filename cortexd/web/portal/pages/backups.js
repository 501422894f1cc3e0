// Making, verifying and restoring backups. It works on a damaged store too.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, excerpt, minute, number, size } from "../format.js";
import { button, changed, clearNotice, notify } from "../parts/actions.js";
import { dialog, field, input, pageOf, pager } from "../parts/forms.js";
import { callouts, chip, details, empty, section } from "../parts/text.js";

const LOSSES_SHOWN = 8;

async function backUp() {
  const backup = await dialog({
    title: "Make a backup",
    content: field("Note", input("note"), "to know it by later"),
    confirm: "Back up",
    run: (values) => call("backup", values),
  });
  await changed(backup && { summary: `Made the backup ${backup.id}` });
}

async function verify(id) {
  const { ok, backups } = await call("backup_verify", { id });
  const faults = backups
    .filter((backup) => !backup.ok)
    .map((backup) => `${backup.id} cannot be restored: ${backup.problem}`);
  notify(ok ? [`Verified ${id ?? counted(backups.length, "backup")}. Nothing is damaged.`] : faults, {
    tone: ok ? "good" : "bad",
  });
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
    title: `Return the whole palace to ${minute(timestamp)}?`,
    content: [
      h("p", effect),
      losses(
        "Drawers that will go",
        plan.lost_drawers.map((drawer) => drawer.text),
        plan.removed,
      ),
      losses(
        "Decisions that will go",
        plan.lost_operations.map((one) => one.summary),
        plan.lost_operations.length,
      ),
      callouts(plan.notices),
    ],
    confirm: "Roll back",
    danger: true,
    run: () => call("rollback", { id }),
  });
  const wayBack = result?.backup ? [`The palace as it was just now is in the backup ${result.backup}.`] : [];
  await changed(result && { summary: result.summary, notices: [...wayBack, ...result.notices] });
}

function row(backup) {
  const when = minute(backup.timestamp);
  return h(
    "li.row",
    h(
      "div.grow",
      h("p.heading", h("strong", when), chip(backup.trigger), backup.note && h("bdi", backup.note)),
      details(backup.id, size(backup.size_bytes), backup.base ? "changes only" : "full"),
    ),
    button("Verify", () => verify(backup.id), { "aria-label": `Verify ${backup.id}` }),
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
