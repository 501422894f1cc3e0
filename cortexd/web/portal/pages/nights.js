// What the DMN did in each run, and taking it back.

import { call } from "../api.js";
import { h } from "../dom.js";
import { minute, secondsOf } from "../format.js";
import { button, changed, notify, undo } from "../parts/actions.js";
import { effects } from "../parts/effects.js";
import { pageOf, pager } from "../parts/forms.js";
import { callouts, chip, details, empty, problem, prose, verdict } from "../parts/text.js";
import { isAdmin } from "../session.js";

const RUNS_ON_A_PAGE = 7;

async function runNow(name) {
  notify([`The ${name} jobs are running.`], { tone: "plain" });
  const { ok, runs, notices = [] } = await call("dmn_run", { name });
  const failed = runs.flatMap((run) => run.jobs).filter((job) => !job.ok);
  const causes = [...failed.map((job) => `${job.job}: ${job.summary}`), ...notices];
  await changed(
    ok ? { summary: `The ${name} jobs have run` } : { summary: `The ${name} run failed`, notices: causes, tone: "bad" },
  );
}

// `known` holds the operations that history still has.
const inForceOf = (job, known) => job.operations.filter((id) => known.get(id)?.undone === false);

function jobRow(job, known) {
  const remembered = job.operations.filter((id) => known.has(id));
  const inForce = inForceOf(job, known);
  const gone =
    job.operations.length > 0 && !inForce.length && chip(remembered.length ? "undone" : "no longer in history", "warn");
  return h(
    "li.row",
    h("strong.job", job.job),
    h(
      "div.grow",
      h("p", !job.ok && [verdict(false), " "], prose(job.summary)),
      remembered.length > 0 && effects(remembered),
    ),
    gone,
    inForce.length > 0 && button("Undo", () => undo(inForce), { "aria-label": `Undo ${job.job}` }),
  );
}

function runCard(run, known, isRunning) {
  const inForce = run.jobs.map((job) => inForceOf(job, known)).filter((ids) => ids.length);
  return h(
    "li.card",
    h(
      "div.heading",
      h("h2", `${minute(run.started_at)}, ${run.name}`),
      run.finished_at ? verdict(run.ok) : chip(isRunning ? "running" : "cut short", "warn"),
      h("span.muted.grow", `${secondsOf(run).toFixed(1)} s${run.trigger === "manual" ? ", by hand" : ""}`),
      inForce.length > 1 && button("Undo all of it", () => undo(inForce.flat())),
    ),
    h(
      "ul.rows",
      run.jobs.map((job) => jobRow(job, known)),
    ),
  );
}

export async function nights({ parameters }) {
  const page = pageOf(parameters, RUNS_ON_A_PAGE);
  const { schedules, running, runs, total, notices = [] } = await call("dmn_status", page);
  const ids = runs.flatMap((run) => run.jobs.flatMap((job) => job.operations));
  const { operations } = await call("history", { ids, limit: ids.length });
  const known = new Map(operations.map((operation) => [operation.id, operation]));
  return {
    title: "What the DMN did",
    tools:
      isAdmin() && schedules.map(({ name }) => button(`Run ${name} now`, () => runNow(name), { id: `run-${name}` })),
    content: [
      details(schedules.map(({ name, next_run: next }) => next && `Next ${name} run: ${minute(next)}`)),
      notices.map((message) => problem({ message })),
      running && callouts([`The job ${running} is running.`]),
      total
        ? h(
            "ol.cards",
            runs.map((run, at) => runCard(run, known, running && at + page.offset === 0)),
          )
        : empty("The DMN has not run yet. Each night it folds copies, finds patterns and links memories."),
      pager(page, { total }),
    ],
  };
}
