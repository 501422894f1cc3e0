// The palace's figures, its growth, and its checks.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { LAYERS, counted, day, minute, number, secondsOf, size } from "../format.js";
import { button } from "../parts/actions.js";
import { bars, columns, figure } from "../parts/charts.js";
import { filter, filters } from "../parts/forms.js";
import { callouts, empty, problem, prose, verdict } from "../parts/text.js";
import { href, refresh, route } from "../router.js";
import { isAdmin, writesFiles } from "../session.js";

const DEFAULT_DAYS = 90;
const PERIODS = [
  ["7", "Last week"],
  ["30", "Last 30 days"],
  ["365", "Last year"],
  ["1825", "Last five years"],
];
const WINGS_SHOWN = 10;
const RUNS_SURVEYED = 60;

function tiles(status) {
  const tile = (label, value, note) =>
    h("div.card", h("dt", label), h("dd", h("strong", value), h("span.muted", note)));
  const { facts, patterns, identity, index } = status;
  return h(
    "dl.tiles",
    tile("Drawers", number(status.drawers), `in ${counted(status.wings.length, "project")}`),
    tile("Index", index.state, status.pending ? `${number(status.pending)} waiting` : "nothing waiting"),
    tile("On disk", size(status.storage_bytes), `with ${counted(status.backups, "backup")}`),
    tile("Facts", number(facts.active), `${number(facts.expired)} ended`),
    tile("Patterns", number(patterns.tracked), h("a", { href: href("patterns") }, `${number(patterns.ready)} ready`)),
    writesFiles() && tile("Instructions", number(identity.lines), `of ${counted(identity.budget, "line")}`),
  );
}

function growth({ written }, days) {
  const when = days < written.length ? minute : day;
  const points = written.map((point) => ({
    label: when(point.timestamp),
    values: LAYERS.map((layer) => point[layer]),
  }));
  const chart = columns(
    LAYERS.map((layer, at) => [layer, `series-${at + 1}`]),
    points,
  );
  return figure("Growth", "Today's drawers, by when they were written or said.", chart);
}

function wings(status) {
  const rows = status.wings
    .slice(0, WINGS_SHOWN)
    .map(({ name, drawers }) => [h("a", { href: href("project", { wing: name }) }, name), drawers]);
  return figure("Largest projects", "In drawers.", rows.length ? bars(rows) : empty("The palace is empty."));
}

function nights({ runs }) {
  const point = (run) => {
    const seconds = Math.round(100 * secondsOf(run)) / 100;
    return { label: day(run.started_at), values: run.ok ? [seconds, 0] : [0, seconds] };
  };
  const points = runs
    .filter((run) => run.name === "nightly" && run.finished_at)
    .map(point)
    .reverse();
  const chart = points.length
    ? columns(
        [
          ["ok", "good"],
          ["a job failed", "bad"],
        ],
        points,
        { unit: " s" },
      )
    : empty("No night yet.");
  return figure("Nightly runs", "How long the latest ones took.", chart);
}

function weeks(trends) {
  const title = ["Health by week", "The drawers at each weekly report, and whether every check passed."];
  if (!trends.weeks.length) return figure(...title, empty("No weekly report in this period."));
  const point = ({ week, healthy, growth: { drawers, stale, folded } }) => {
    const used = Math.max(drawers - stale - folded, 0);
    return { label: week, values: [healthy ? used : 0, healthy ? 0 : used, folded, stale] };
  };
  const series = [
    ["in use, healthy", "good"],
    ["in use, a check failed", "bad"],
    ["folded", "series-2"],
    ["stale", "faint"],
  ];
  return figure(...title, columns(series, trends.weeks.map(point)));
}

function checkRow({ name, ok, detail, files = [] }) {
  const unread = files.map((file) => h("p.muted", h("bdi", file.path), `: ${file.reason}`));
  return h("li.row", h("strong.job", name), h("div.grow", h("p", prose(detail)), unread), verdict(ok));
}

// The checks mend some damage by themselves, so the rest of the page is drawn anew after them too.
async function runChecks(repair) {
  const found = await call("health", { repair });
  if (route().name !== "health") return;
  await refresh();
  const cure = isAdmin()
    ? h(
        "div.tools",
        button("Repair", () => runChecks(true), { class: "primary" }),
      )
    : h("p", "An administrator of the team can repair it.");
  const messages = callouts([...found.repaired, ...found.notices]);
  put(document.getElementById("checks"), messages, h("ul.rows", found.checks.map(checkRow)), !found.ok && cure);
  document.getElementById("run-checks").focus();
}

// On request, since they read the whole store.
function checks() {
  return figure(
    "Checks",
    "The store, the index, the backups, the disk and the watcher.",
    h(
      "div.tools",
      button("Run the checks", () => runChecks(false), { id: "run-checks" }),
    ),
    h("div.stack", { id: "checks", "aria-live": "polite" }),
  );
}

export async function health({ parameters }) {
  const days = Number(parameters.days) || DEFAULT_DAYS;
  const asked = [call("status"), call("trends", { days }), call("dmn_status", { limit: RUNS_SURVEYED })];
  try {
    const [status, trends, dmn] = await Promise.all(asked);
    return {
      title: "Growth and health",
      tools: filters(filter.choice("days", `Last ${DEFAULT_DAYS} days`, PERIODS)),
      content: [
        callouts(status.notices),
        tiles(status),
        h("div.charts", growth(trends, days), wings(status), weeks(trends), nights(dmn)),
        checks(),
      ],
    };
  } catch (error) {
    if (!["damaged", "storage"].includes(error.reason)) throw error;
    return { title: "Growth and health", content: [problem(error), checks()] };
  }
}
