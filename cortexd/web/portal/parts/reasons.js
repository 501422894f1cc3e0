// Why a hit ranked where it did.

import { h } from "../dom.js";

const MEANINGS = {
  meaning: "It means much the same as your question.",
  words: "It holds your words, and rare ones count most.",
  exact: "It holds an identifier exactly as you wrote it.",
  document: "Its file or chapter holds your words.",
  lead: "The opening of its file matches.",
  neighbours: "The passages around it match.",
  turns: "The turns around it, read together with it.",
  date: "It is from the time that you named.",
  freshness: "It was written or used lately.",
  importance: "How important it is.",
  speaker: "Somebody else said it than the one you named.",
  layer: "Your question points to another layer.",
  succession: "It replaces a memory, or was replaced.",
};
const NAMED_AT_ONCE = 3;

const points = (share) => `${share < 0 ? "−" : "+"}${Math.abs(share * 100).toFixed(1)}`;

export function reasons(hit) {
  const shares = Object.entries(hit.explain ?? {})
    .filter(([, share]) => Math.abs(share) >= 0.0005)
    .sort((one, other) => Math.abs(other[1]) - Math.abs(one[1]));
  if (!shares.length) return null;
  const row = ([name, share]) => {
    const bar = h("span.bar", {
      "data-tone": share < 0 && "bad",
      style: { "--share": Math.abs(share / shares[0][1]) },
    });
    return h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td.figure", points(share)),
      h("td.meter", bar),
      h("td", MEANINGS[name]),
    );
  };
  const main = shares.slice(0, NAMED_AT_ONCE).map(([name, share]) => `${name} ${points(share)}`);
  return h(
    "details.reasons",
    h("summary", `Why it ranked: ${main.join(", ")}`),
    h("table", h("tbody", shares.map(row))),
  );
}
