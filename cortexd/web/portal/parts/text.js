// Small pieces of text that many pages show.

import { h } from "../dom.js";
import { href } from "../router.js";

// Our own messages put commands between backticks.
export function prose(message) {
  return message.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));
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

export function nodeLine(node) {
  return h(
    "span",
    kindChip(node.kind),
    " ",
    drawerLink(node.id, node.title),
    node.stale && [" ", chip("stale", "warn")],
  );
}

export function labels(drawer) {
  return [
    kindChip(drawer.kind),
    drawer.category && chip(drawer.category),
    drawer.status && chip(drawer.status),
    drawer.pinned && chip("pinned", "good"),
    drawer.stale && chip("stale", "warn"),
    drawer.faded && chip("faded", "warn"),
  ];
}

export function cautions({ cautions = [], superseded_by: successor }) {
  const linked = (piece, index) => [index > 0 && drawerLink(successor, successor), piece];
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

export function section(title, ...content) {
  return h("section", h("h2", title), content);
}
