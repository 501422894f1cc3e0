// Starts the portal.

import { signIn } from "./api.js";
import { h } from "./dom.js";
import { backups } from "./pages/backups.js";
import { conversation } from "./pages/conversation.js";
import { drawer } from "./pages/drawer.js";
import { editor } from "./pages/editor.js";
import { facts } from "./pages/facts.js";
import { graph } from "./pages/graph.js";
import { health } from "./pages/health.js";
import { history } from "./pages/history.js";
import { memories } from "./pages/memories.js";
import { nights } from "./pages/nights.js";
import { patterns } from "./pages/patterns.js";
import { project } from "./pages/project.js";
import { reports } from "./pages/reports.js";
import { review } from "./pages/review.js";
import { search } from "./pages/search.js";
import { button, clearNotice } from "./parts/actions.js";
import { problem } from "./parts/text.js";
import { go, href, refresh, route, start } from "./router.js";
import { choose, isAdmin } from "./session.js";

async function home(here) {
  const waiting = await review(here);
  return waiting.isEmpty ? { ...(await search(here)), becomes: "search" } : { ...waiting, becomes: "review" };
}

// Each page, and the entry of the menu that it belongs to if that is another.
const PAGES = {
  home: [home],
  review: [review],
  reports: [reports, "review"],
  project: [project],
  conversation: [conversation, "project"],
  search: [search],
  memories: [memories],
  drawer: [drawer, "memories"],
  edit: [editor, "memories"],
  graph: [graph],
  facts: [facts],
  patterns: [patterns],
  nights: [nights],
  history: [history],
  backups: [backups],
  health: [health],
};

function failurePage(error) {
  const link = (name, text) => h("a.button", { href: href(name) }, text);
  const cures = error.reason === "damaged" &&
    isAdmin() && [link("health", "Repair"), link("backups", "Restore a backup")];
  const titles = {
    no_link: "Open the printed link",
    unauthorized: "The team does not let you in",
    not_found: "Not found",
  };
  return {
    title: titles[error.reason] ?? "That did not work",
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
document.getElementById("project").addEventListener("change", ({ target: { value: wing } }) => {
  const { path, parameters } = route();
  choose(wing);
  go(href(path, { ...parameters, wing, page: null, file: null }));
});
addEventListener("hashchange", () => {
  clearNotice();
  document.querySelector("dialog")?.close();
});

await signIn();
await start(PAGES, failurePage);
