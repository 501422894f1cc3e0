// The weekly reports, as they were written.

import { call } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { filter, filters } from "../parts/forms.js";
import { chip, details, empty, projectLink, prose, section, table } from "../parts/text.js";
import { href } from "../router.js";
import { reviewTabs } from "./review.js";

const SECTIONS = {
  health: "Health",
  promotions: "Proposed rules",
  rules: "How your rules were doing",
  contradictions: "Contradictions",
  files: "Doubtful memories",
  decay: "Fading memories",
};
const FIGURES = {
  drawers: "Drawers",
  wings: "Projects",
  folded: "Copies folded away",
  connections: "Connections",
  stale: "Stale drawers",
};

function part({ name, total, items }) {
  const row = (item) =>
    h(
      "li.row",
      h(
        "div.grow",
        h("p", prose(item.title)),
        item.evidence.map((line) => h("p.muted", prose(line))),
      ),
      item.wing && projectLink(item.wing),
    );
  const rest = total > items.length && h("p.muted", `And ${number(total - items.length)} more.`);
  return total > 0 && section(SECTIONS[name], items.length > 0 && h("ul.card.rows", items.map(row)), rest);
}

function growth({ growth: now, previous_growth: before, previous_week: since }) {
  const change = (name) => (now[name] - before[name]).toLocaleString("en", { signDisplay: "exceptZero" });
  const rows = Object.entries(FIGURES).map(([name, label]) => [
    label,
    number(now[name]),
    ...(before ? [change(name)] : []),
  ]);
  return section("Growth", h("div.card", table(["What", "Then", ...(before ? [`Since ${since}`] : [])], rows)));
}

export async function reports({ parameters }) {
  const weeks = (await call("report_list")).reports.map((report) => report.week);
  const frame = (...content) => ({ title: "Review", content: [reviewTabs("reports"), content] });
  if (!weeks.length) return frame(empty("No report yet. One is written each week."));
  const report = await call("report", { week: parameters.week ?? weeks[0] });
  const order = Object.keys(SECTIONS);
  const parts = report.sections.toSorted((one, other) => order.indexOf(one.name) - order.indexOf(other.name));
  const step = (week, text) => week && h("a.button", { id: text, href: href("reports", { week }) }, text);
  const at = weeks.indexOf(report.week);
  return frame(
    filters(
      filter.choice("week", `${weeks[0]}, the latest`, weeks.slice(1)),
      step(weeks[at + 1], "Earlier"),
      step(weeks[at - 1], "Later"),
    ),
    h(
      "div.heading",
      h("h2", `Week ${report.week}`),
      report.healthy ? chip("healthy", "good") : chip("a check failed", "bad"),
    ),
    details(`The list of all projects as it stood on ${report.date}`),
    parts.some((one) => one.total) ? parts.map(part) : empty("Nothing waited for you."),
    growth(report),
  );
}
