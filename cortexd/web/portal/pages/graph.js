// The neighbourhood of one drawer.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { button } from "../parts/actions.js";
import { dialog, filter, filters } from "../parts/forms.js";
import { chosenId, picker } from "../parts/links.js";
import { callouts, empty, kindChip, section } from "../parts/text.js";
import { tree } from "../parts/tree.js";
import { go, href } from "../router.js";
import { session } from "../session.js";

const MAX_NODES = 40;
const SURVEYED_NODES = 200;
const OTHER_CENTRES = 8;

// A team's project may hold nothing of the user's own.
function noneIfUnknown(error) {
  if (error.reason !== "not_found") throw error;
  return { nodes: [], edges: [] };
}

// Among what was linked last, the nodes with the most links. Those that people made count for more.
async function centres(wing) {
  const { nodes, edges } = await call("memory_graph", { wing, limit: SURVEYED_NODES, linked: true }).catch(
    noneIfUnknown,
  );
  const weights = new Map(nodes.map((node) => [node.id, 0]));
  for (const edge of edges) {
    for (const end of [edge.from_id, edge.to_id]) weights.set(end, weights.get(end) + (edge.strength ?? 2));
  }
  return nodes.sort((one, other) => weights.get(other.id) - weights.get(one.id));
}

async function chooseCentre(address, wing) {
  const id = await dialog({
    title: "Choose the centre",
    content: picker("Find a memory", wing),
    confirm: "Show",
    run: chosenId,
  });
  if (id) await go(address(id));
}

export async function graph({ id, parameters }) {
  const address = (centre) => href(`graph/${centre}`, { depth: parameters.depth });
  const tools = button("Choose the centre", () => chooseCentre(address, parameters.wing ?? session.own));
  const suggested = id ? [] : await centres(parameters.wing);
  if (!id && !suggested.length) {
    return {
      title: "Graph",
      tools,
      content: empty("Nothing is linked yet. Open a memory and add a link, or wait for the DMN."),
    };
  }
  const near = await call("memory_graph", {
    id: id ?? suggested[0].id,
    depth: Number(parameters.depth) || 2,
    limit: MAX_NODES,
  });
  const shown = new Set(near.nodes.map((node) => node.id));
  const elsewhere = suggested.filter((node) => !shown.has(node.id)).slice(0, OTHER_CENTRES);
  const start = (node) =>
    h(
      "li",
      kindChip(node.kind),
      " ",
      h("a", { href: address(node.id) }, h("bdi", node.title)),
      h("span.muted", " in ", h("bdi", node.wing)),
    );
  const extent = `${counted(near.nodes.length, "drawer")} and ${counted(near.edges.length, "link")}`;
  return {
    title: "Graph",
    tools: [tools, h("a.button", { href: href(`drawer/${near.root}`) }, "Open the centre")],
    content: [
      filters(
        filter.choice("depth", "2 links away", [
          ["1", "1 link away"],
          ["3", "3 links away"],
        ]),
      ),
      h("p.muted", { role: "status" }, `${extent}. Choose one to put it in the centre. Dotted links are the DMN's.`),
      near.truncated && callouts([`These are the nearest ${MAX_NODES}. Open the centre to see all of its links.`]),
      tree(near, (node) => (node.id === near.root ? href(`drawer/${node.id}`) : address(node.id))),
      elsewhere.length > 0 && section("Elsewhere", h("ul.plain", elsewhere.map(start))),
    ],
  };
}
