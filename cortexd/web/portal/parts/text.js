// Small pieces of text that many pages show.

import { h } from "../dom.js";
import { href } from "../router.js";

const CODE_SPAN = /(?<!`)(`+)(?!`)(.*?[^`])\1(?!`)/s;

// Our own messages put commands and quotations into code spans, as Markdown has them.
export function prose(message) {
  const code = (text) => h("code", text.replace(/^ (.*) $/s, "$1"));
  return message.split(CODE_SPAN).map((piece, index) => [piece, null, index % 3 === 2 && code(piece)][index % 3]);
}

export const problem = (error) => h("p.callout.bad", { role: "alert" }, prose(error.message));
export const callouts = (messages) => messages.map((message) => h("p.callout", prose(message)));
export const empty = (message) => h("p.empty", prose(message));
export const chip = (text, tone) => h("span.chip", { "data-tone": tone }, text);
export const kindChip = (kind) => h("span.chip", { "data-kind": kind }, kind);
export const verdict = (ok) => (ok ? chip("ok", "good") : chip("failed", "bad"));

export function details(...items) {
  return h(
    "p.details",
    items.flat().map((item) => item && h("bdi", item)),
  );
}

export function drawerLink(id, text) {
  return h("a", { href: href(`drawer/${id}`) }, h("bdi", text));
}

export const projectLink = (wing) => h("a", { href: href("project", { wing }) }, h("bdi", wing));

// Whether a node or a drawer still holds.
export function standing({ status, stale, superseded, superseded_by: successor }) {
  return [
    status && chip(status, status === "done" && "good"),
    (superseded || successor) && chip("superseded", "warn"),
    stale && chip("stale", "warn"),
  ];
}

export function nodeLine(node) {
  const marks = standing(node).map((mark) => mark && [" ", mark]);
  return h("span", kindChip(node.kind), " ", drawerLink(node.id, prose(node.title)), marks);
}

export function labels(drawer) {
  return [
    kindChip(drawer.kind),
    drawer.category && chip(drawer.category),
    standing(drawer),
    drawer.pinned && chip("pinned", "good"),
    drawer.faded && chip("faded", "warn"),
  ];
}

export function cautions({ cautions = [], superseded_by: successor, successor_title: title }) {
  const linked = (piece, index) => [index > 0 && drawerLink(successor, title), piece];
  return cautions.map((caution) => h("p.caution", successor ? caution.split(successor).map(linked) : caution));
}

// The part of a text from `from` to `to`. These and the marks count code points, as the daemon does.
export function marked(text, marks = [], from = 0, to = Infinity) {
  const characters = Array.from(text);
  const piece = (start, end) => characters.slice(Math.max(start, from), Math.min(end, to)).join("");
  const mark = (start, end) => piece(start, end) && h("mark", piece(start, end));
  const pieces = marks.map(([start, end], at) => [piece(marks[at - 1]?.[1] ?? 0, start), mark(start, end)]);
  return [pieces, piece(marks.at(-1)?.[1] ?? 0, Infinity)];
}

export const stored = (content, kind) => h("div.stored", { "data-code": kind === "code" }, content);

export function diff(text) {
  const tone = (line) => ({ "+": "added", "-": "removed" })[/^(?:\+\+\+|---) /.test(line) ? "" : line[0]];
  return h(
    "pre.diff",
    text
      .trimEnd()
      .split("\n")
      .map((line) => h("span", { class: tone(line) }, `${line}\n`)),
  );
}

// The first cell of each row is its heading, and the others are figures.
export function table(headings, rows) {
  const row = ([first, ...rest]) =>
    h(
      "tr",
      h("th", { scope: "row" }, first),
      rest.map((cell) => h("td", cell)),
    );
  return h(
    "table.figures",
    h(
      "thead",
      h(
        "tr",
        headings.map((heading) => h("th", heading)),
      ),
    ),
    h("tbody", rows.map(row)),
  );
}

export function section(title, ...content) {
  return h("section", h("h2", title), content);
}
