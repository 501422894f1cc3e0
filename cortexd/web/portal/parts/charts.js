// Charts made of plain elements, so that their text keeps its size in any window. Each has its figures as a table.

import { h } from "../dom.js";
import { number } from "../format.js";
import { table } from "./text.js";

const LABEL_WIDTH = 0.06;

// The least even, round number that is no smaller, so that its half is round too.
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return [1, 1.2, 1.6, 2, 4, 6, 8, 10]
    .map((step) => Math.round(step * unit))
    .find((top) => top >= value && top % 2 === 0);
}

export function figure(title, note, ...content) {
  return h("figure.card", h("figcaption", h("h2", title), note && h("p.muted", note)), content);
}

// `series` are names with a colour. A point has a label, and a value for each of them.
// `base` names a further figure of each point, which stands under its column. A mark is `at` a place from 0 to 1.
export function columns(series, points, { unit = "", base, marks = [], markName } = {}) {
  const text = (value) => `${number(value)}${unit}`;
  const top = ceiling(Math.max(...points.map((point) => point.values.reduce((sum, value) => sum + value))));
  const names = [...series.map(([name]) => name), ...(base ? [base] : [])];
  const figuresOf = (point) => [...point.values.map(text), ...(base ? [number(point.base)] : [])];
  const told = (point) =>
    `${point.label}: ${figuresOf(point)
      .map((value, at) => `${names[at]} ${value}`)
      .join(", ")}`;
  const piece = (value, at) =>
    value > 0 && h("span", { "data-colour": series[at][1], style: { "--share": value / top } });
  const spans = (texts) => texts.map((one) => h("span", one));
  const column = (point) => h("div", { title: told(point) }, point.values.map(piece));
  let labelled = -1;
  const mark = ({ at, label, title }) => {
    const hasRoom = at - labelled > LABEL_WIDTH;
    labelled = hasRoom ? at : labelled;
    return h("b.mark", { title, "data-label": hasRoom && label, style: { "--at": at } });
  };
  const key = ([name, colour]) => h("span", h("i", { "data-colour": colour }), name);
  return [
    h(
      "div.chart",
      { role: "img", "aria-label": `A chart that ends at ${told(points.at(-1))}` },
      h("div.scale", spans([top, top / 2, 0].map(text))),
      h("div.plot", points.map(column), marks.map(mark)),
      base && h("div.axis.bases", spans(points.map((point) => point.base || "·"))),
      h("div.axis", spans([...new Set([points[0].label, points.at(-1).label])])),
    ),
    h("p.legend", series.map(key), marks.length > 0 && h("span", h("i.mark"), markName)),
    h(
      "details",
      h("summary", "The figures"),
      table(
        ["When", ...names],
        points.map((point) => [point.label, ...figuresOf(point)]),
      ),
    ),
  ];
}

// Rows are a label and a value, the largest first.
export function bars(rows) {
  const row = ([label, value]) => {
    const bar = h("span.bar", { style: { "--share": value / rows[0][1] } });
    return h("tr", h("th", { scope: "row" }, label), h("td.meter", bar), h("td.figure", number(value)));
  };
  return h("table.bars", h("tbody", rows.map(row)));
}
