// What waits for the user's word.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { button, change } from "../parts/actions.js";
import { pageOf, pager, tabs } from "../parts/forms.js";
import { makeGuard, reword, takeOut, writeRule } from "../parts/rules.js";
import { callouts, chip, drawerLink, empty, projectLink, prose } from "../parts/text.js";
import { evidenceTurns } from "../parts/turns.js";
import { go, href } from "../router.js";
import { choose, writesFiles } from "../session.js";

const ITEMS_ON_A_PAGE = 10;
const RULES = ["said", "stored", "fix", "guard"];
const KEYS = { j: "next", k: "previous", a: "accept", r: "reword", g: "guard", f: "file", d: "dismiss", u: "undo" };

export function reviewTabs(current) {
  const list = [
    ["waiting", "Waiting", href("review")],
    ["all", "With weak candidates", href("review", { all: 1 })],
    ["reports", "Weekly reports", href("reports")],
  ];
  return tabs("Lists", list, current);
}

function tools(item) {
  const { id, kind } = item;
  const labelOf = (verb) => item.actions.find((action) => action.command.startsWith(`cortex ${verb} `))?.label;
  const keyed = (key, more) => ({ "aria-keyshortcuts": key, ...more });
  const [accepting, isRule] = [labelOf("review accept"), RULES.includes(kind)];
  return [
    h(
      "div.tools",
      accepting && change(isRule ? "Accept" : accepting, "review_accept", { id }, keyed("a", { class: "primary" })),
      ["said", "stored"].includes(kind) && button("Reword", () => reword(item), keyed("r")),
      ["outdated", "fading"].includes(kind) && h("a.button", keyed("r", { href: href(`edit/${id}`) }), "Edit"),
      isRule && kind !== "guard" && button("Make a guard", () => makeGuard(item), keyed("g")),
      isRule && button(writesFiles() ? "Write into the file" : "Line for your file", () => writeRule(item), keyed("f")),
      kind === "failing_rule" && writesFiles() && button("Take out", () => takeOut(item), keyed("f")),
      labelOf("dismiss") && change(labelOf("dismiss"), "dismiss", { pattern: id }, keyed("d")),
    ),
    accepting && isRule && h("p.muted", "Accept: ", prose(accepting), "."),
  ];
}

// The card takes the focus from its buttons, and its id goes by place, so a decision leaves the focus on the next card.
const takeFocus = (event) => event.target.closest("button") && event.currentTarget.focus({ preventScroll: true });

function card(item, turns, place) {
  const isPair = item.kind === "contradiction";
  const subject = item.kind === "conflict" ? item.ids[0] : item.id;
  const isQuote = (line) => turns.length > 0 && /^\d{4}-\d\d-\d\d: /.test(line);
  const sides = item.ids.slice(-2).map((id, at) => [" ", drawerLink(id, at ? "Open the newer." : "Open the older.")]);
  const line = (text, at) => h("p", prose(text), isPair && sides[at]);
  return h(
    "li.card.item",
    { id: `item-${place}`, tabindex: -1, onclick: takeFocus },
    h("p.heading", chip(isPair ? "They contradict" : item.title.split(":")[0], "lead"), projectLink(item.wing)),
    h("h2", isPair ? prose(item.title) : subject ? drawerLink(subject, prose(item.text)) : prose(item.text)),
    h("div.evidence", item.evidence.filter((text) => !isQuote(text)).map(line)),
    evidenceTurns(turns),
    tools(item),
  );
}

// Single keys count only while the focus is in the list or on its page's title, and never when held down.
function onKey(event) {
  const [action, item] = [KEYS[event.key], event.target.closest(".item")];
  const isMeant = document.querySelector(".keys") && event.target.closest("main") && !event.target.closest("input");
  if (!action || !isMeant || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (action === "undo") return document.querySelector("#notice [data-undo]")?.click();
  if (action === "next") return (item ? item.nextElementSibling : document.querySelector(".item"))?.focus();
  if (action === "previous") return item?.previousElementSibling?.focus();
  item?.querySelector(`[aria-keyshortcuts=${event.key}]`)?.click();
}
addEventListener("keydown", onKey);

async function nothingIn(wing, all) {
  const { total } = wing ? await call("review", { all, limit: 0 }) : { total: 0 };
  const showAll = () => (choose(""), go(href("review", { all: all && 1 })));
  const elsewhere = h("div.tools", button(`Show the ${counted(total, "item")} of other projects`, showAll));
  return { isEmpty: !total, content: [empty(`Nothing waits for you${total ? " here" : ""}.`), total > 0 && elsewhere] };
}

export async function review({ parameters }) {
  const [{ wing }, all, page] = [parameters, !!parameters.all, pageOf(parameters, ITEMS_ON_A_PAGE)];
  const { results, total, notices } = await call("review", { wing, all, limit: page.offset + page.limit });
  const items = results.slice(page.offset);
  const top = [reviewTabs(all ? "all" : "waiting"), callouts(notices)];
  if (!total) {
    const { isEmpty, content } = await nothingIn(wing, all);
    return { title: "Review", isEmpty, content: [top, content] };
  }
  const { turns } = await call("evidence", { ids: items.map((item) => item.id) });
  const key = ([letter, action]) => h("span", h("kbd", letter), ` ${action}`);
  return {
    title: "Review",
    content: [
      top,
      h("p.muted", { role: "status" }, `${counted(total, "item")}, the most worth your time first`),
      h("p.details.keys", Object.entries(KEYS).map(key)),
      h(
        "ol.cards",
        items.map((item, place) => card(item, turns[item.id], place)),
      ),
      pager(page, { total }),
    ],
  };
}
