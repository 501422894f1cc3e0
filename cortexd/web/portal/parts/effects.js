// What some operations did, fetched when it is opened.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { number, words } from "../format.js";
import { nodeLine, problem } from "./text.js";

const SHOWN = 20;

async function list(operations) {
  const items = [];
  let [leftOut, read] = [0, 0];
  while (read < operations.length && items.length < SHOWN) {
    const done = await call("history_show", { operation: operations[read++], limit: SHOWN });
    items.push(...done.drawers.map(nodeLine));
    items.push(...done.links.map((link) => [nodeLine(link.origin), ` ${words(link.type)} `, nodeLine(link.target)]));
    leftOut += done.left_out;
  }
  const rest = read < operations.length ? "And more." : leftOut > 0 && `And ${number(leftOut)} more.`;
  if (!items.length) return h("p.muted", "It touched no drawer that the palace holds now.");
  return [
    h(
      "ul.plain",
      items.map((item) => h("li", item)),
    ),
    rest && h("p.muted", rest),
  ];
}

export function effects(operations) {
  const content = h("div");
  const ontoggle = async (event) => event.target.open && put(content, await list(operations).catch(problem));
  return h("details", { ontoggle }, h("summary", "What it touched"), content);
}
