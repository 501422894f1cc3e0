// Draws a neighbourhood as a tree from its centre. The browser lays out nested lists, and the arrows follow them.

import { h, put, svg } from "../dom.js";
import { excerpt } from "../format.js";
import { relation } from "./links.js";
import { kindChip, standing } from "./text.js";

const CENTRED_UP_TO = 14;
const CROSS_LINKS_NAMED = 3;

// Each node hangs on the first link that reaches it. The links that are left over cross the tree.
function branchesOf({ root, nodes, edges }) {
  const places = new Map(nodes.map((node) => [node.id, { node, children: [], crossing: [] }]));
  const [reached, left] = [new Set([root]), new Set(edges)];
  for (const id of reached) {
    for (const edge of left) {
      const other = edge.from_id === id ? edge.to_id : edge.to_id === id && edge.from_id;
      if (!other || reached.has(other)) continue;
      reached.add(other);
      left.delete(edge);
      places.get(id).children.push(Object.assign(places.get(other), { edge, parent: places.get(id) }));
    }
  }
  left.forEach((edge) => places.get(edge.from_id).crossing.push({ edge, other: places.get(edge.to_id) }));
  return places;
}

function branch(place, addressOf) {
  const { node, edge, children, crossing } = place;
  const also = ({ edge, other }) =>
    h("small", `${relation(edge, other.node.id)} `, h("bdi", excerpt(other.node.title, 30)));
  place.card = h(
    "a.node",
    { href: addressOf(node), "data-kind": node.kind, title: node.title },
    h("span", kindChip(node.kind), standing(node)),
    h("bdi", excerpt(node.title, 70)),
    h("small", h("bdi", node.wing)),
    crossing.slice(0, CROSS_LINKS_NAMED).map(also),
  );
  const label = edge && h("span.relation", relation(edge, node.id));
  return h(
    "li",
    h("div.stop", label, place.card),
    children.length > 0 &&
      h(
        "ul",
        children.map((child) => branch(child, addressOf)),
      ),
  );
}

function arrows(frame, places) {
  const corner = frame.getBoundingClientRect();
  const box = ({ card }) => {
    const { left, top, width, height } = card.getBoundingClientRect();
    const [x, y] = [left - corner.left, top - corner.top];
    return { left: x, right: x + width, middle: y + height / 2, bottom: y + height };
  };
  const line = (d, edge, kind) => svg("path", { d, class: `${kind} ${edge.strength === null ? "" : "guessed"}` });
  return [...places.values()].flatMap((place) => [
    place.parent && line(toChild(box(place.parent), box(place)), place.edge, "branch"),
    place.crossing.map(({ edge, other }) => line(across(box(place), box(other)), edge, "crossing")),
  ]);
}

function toChild(from, to) {
  const isBelow = to.left < from.right; // in a narrow window
  if (isBelow) return `M${from.left + 10},${from.bottom}V${to.middle}H${to.left}`;
  const [trunk, drop] = [from.right + 18, to.middle - from.middle];
  const bend = Math.sign(drop) * Math.min(Math.abs(drop) / 2, 10);
  return `M${from.right},${from.middle}H${trunk - 10}q10,0 10,${bend}v${drop - 2 * bend}q0,${bend} 10,${bend}H${to.left}`;
}

function across(from, to) {
  const side = (one, other) => (other.right < one.left ? [one.left, -40] : [one.right, 40]);
  const [[start, startBend], [end, endBend]] = [side(from, to), side(to, from)];
  const [startY, endY] = [from.middle + 12, to.middle + 12];
  return `M${start},${startY}C${start + startBend},${startY} ${end + endBend},${endY} ${end},${endY}`;
}

export function tree(graph, addressOf) {
  const places = branchesOf(graph);
  const lines = svg("g", {});
  const head = svg(
    "marker",
    { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" },
    svg("path", { d: "M0,0L8,4L0,8z" }),
  );
  const list = h("ul", branch(places.get(graph.root), addressOf));
  const frame = h(
    "div.tree",
    { "data-centred": places.size <= CENTRED_UP_TO },
    svg("svg", { "aria-hidden": "true" }, head, lines),
    list,
  );
  const watcher = new ResizeObserver(() =>
    frame.isConnected ? put(lines, arrows(frame, places)) : watcher.disconnect(),
  );
  watcher.observe(frame);
  return h("div.card.scroller", frame);
}
