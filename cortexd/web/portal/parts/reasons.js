// Why a hit ranked where it did.

import { h } from "../dom.js";

const MEANINGS = {
  meaning: "How near it is to your question in meaning.",
  words: "Your words in it. Rare ones count most.",
  exact: "An identifier in it, exactly as you wrote it.",
  document: "Your words in its whole file, chapter or memory.",
  lead: "How well the opening of that matches.",
  neighbours: "How well the passages around it match, or itself if there are none.",
  turns: "Your words in the turns around it.",
  date: "How near it is to the time that you named.",
  freshness: "How lately it was written or used.",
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
