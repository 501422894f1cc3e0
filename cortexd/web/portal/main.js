// Starts the portal.

import { signIn } from "./api.js";
import { h } from "./dom.js";
import { backups } from "./pages/backups.js";
import { drawer } from "./pages/drawer.js";
import { editor } from "./pages/editor.js";
import { facts } from "./pages/facts.js";
import { graph } from "./pages/graph.js";
import { health } from "./pages/health.js";
import { history } from "./pages/history.js";
import { memories } from "./pages/memories.js";
import { nights } from "./pages/nights.js";
import { promotions } from "./pages/promotions.js";
import { search } from "./pages/search.js";
import { button, clearNotice } from "./parts/actions.js";
import { problem } from "./parts/text.js";
import { go, href, refresh, route, start } from "./router.js";

// Each page, and the entry of the menu that it belongs to if that is another.
const PAGES = {
  search: [search],
  memories: [memories],
  drawer: [drawer, "memories"],
  edit: [editor, "memories"],
  graph: [graph],
  facts: [facts],
  promotions: [promotions],
  nights: [nights],
  history: [history],
  backups: [backups],
  health: [health],
};

function failurePage(error) {
  const link = (name, text) => h("a.button", { href: href(name) }, text);
  const cures = error.reason === "damaged" && [link("health", "Repair"), link("backups", "Restore a backup")];
  return {
    title: { unauthorized: "Open the printed link", not_found: "Not found" }[error.reason] ?? "That did not work",
    content: [problem(error), h("div.tools", button("Try again", refresh), cures)],
  };
}

async function searchOnSlash(event) {
  const isBusy = event.target.closest("input, textarea, select, dialog");
  if (event.key !== "/" || isBusy || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (route().name !== "search") await go(href("search"));
  document.getElementById("filter-q")?.select();
}

document.getElementById("skip").addEventListener("click", (event) => {
  event.preventDefault(); // the address is the router's
  document.querySelector("h1")?.focus();
});
// Nothing polls, so a link to the page that is shown fetches it anew.
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && refresh());
addEventListener("keydown", searchOnSlash);
addEventListener("hashchange", () => {
  clearNotice();
  document.querySelector("dialog")?.close();
});

await signIn();
await start(PAGES, failurePage);
