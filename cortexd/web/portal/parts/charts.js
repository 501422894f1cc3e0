// Charts made of plain elements, so that their text keeps its size in any window. Each has its figures as a table.

import { h } from "../dom.js";
import { number } from "../format.js";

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
export function columns(series, points, unit = "") {
  const text = (value) => `${number(value)}${unit}`;
  const top = ceiling(Math.max(...points.map((point) => point.values.reduce((sum, value) => sum + value))));
  const told = (point) =>
    `${point.label}: ${series.map(([name], at) => `${name} ${text(point.values[at])}`).join(", ")}`;
  const piece = (value, at) =>
    value > 0 && h("span", { "data-colour": series[at][1], style: { "--share": value / top } });
  const ends = [...new Set([points[0].label, points.at(-1).label])];
  const row = (point) =>
    h(
      "tr",
      h("th", { scope: "row" }, point.label),
      point.values.map((value) => h("td", text(value))),
    );
  return [
    h(
      "div.chart",
      { role: "img", "aria-label": `A chart that ends at ${told(points.at(-1))}` },
      h(
        "div.scale",
        [top, top / 2, 0].map((value) => h("span", text(value))),
      ),
      h(
        "div.plot",
        points.map((point) => h("div", { title: told(point) }, point.values.map(piece))),
      ),
      h(
        "div.axis",
        ends.map((label) => h("span", label)),
      ),
    ),
    h(
      "p.legend",
      series.map(([name, colour]) => h("span", h("i", { "data-colour": colour }), name)),
    ),
    h(
      "details",
      h("summary", "The figures"),
      h(
        "table.figures",
        h(
          "thead",
          h(
            "tr",
            h("th", "When"),
            series.map(([name]) => h("th", name)),
          ),
        ),
        h("tbody", points.map(row)),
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
