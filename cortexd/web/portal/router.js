// The address after # says what is shown, so reloading, going back and bookmarks all work.

import { h, put } from "./dom.js";
import { withProject } from "./session.js";

let pages = {};
let onFailure = null;
let latest = 0;
let shownPath = null;

export function href(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${path}${query && `?${query}`}`;
}

export function route() {
  const [path, query = ""] = location.hash.slice(2).split(/\?(.*)/s);
  const [name, id] = path.split("/");
  return { path, name, id, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  return show({ moved: true });
}

export function keepInAddress(parameters) {
  history.replaceState(null, "", href(route().path, { ...route().parameters, ...parameters }));
}

// Changes some parameters of the page that is shown, and stays where it is scrolled to.
export function adjust(parameters) {
  keepInAddress(parameters);
  return refresh();
}

export function refresh() {
  return show({ moved: false });
}

// A page is a function from the route to its title, its content, and any tools beside the title.
// It may say that it `becomes` another page.
export function start(table, failurePage) {
  [pages, onFailure] = [table, failurePage];
  addEventListener("hashchange", () => show({ moved: true }));
  return show({ moved: true });
}

async function show({ moved }) {
  const [turn, here, main] = [++latest, route(), document.querySelector("main")];
  const valueBefore = document.activeElement.value;
  const [draw, menuEntry = here.name] = Object.hasOwn(pages, here.name) ? pages[here.name] : pages.home;
  main.ariaBusy = "true";
  const page = await withProject(here).then(draw).catch(onFailure);
  if (turn !== latest) return;
  if (page.becomes) history.replaceState(null, "", href(page.becomes, here.parameters));

  const focused = document.activeElement;
  const heading = h("h1", { tabindex: -1 }, page.title);
  put(document.getElementById("page"), h("div.title", heading, page.tools && h("div.tools", page.tools)), page.content);
  document.title = `${page.title} · cortexd`;
  for (const link of document.querySelectorAll("header nav a")) {
    link.ariaCurrent = link.hash === href(page.becomes ?? menuEntry) ? "page" : null;
  }
  const successor = here.path === shownPath && focused.id && document.getElementById(focused.id);
  if (successor && focused.value !== valueBefore) successor.value = focused.value; // typed while the page loaded
  const meant = main.querySelector("[data-focus]");
  placeFocus(successor || meant || heading);
  if (moved) scrollTo(0, 0);
  if (moved && meant?.ariaCurrent) meant.scrollIntoView({ block: "center" });
  shownPath = route().path;
  main.ariaBusy = "false";
}

function placeFocus(element) {
  element.focus({ preventScroll: true });
  if (element.selectionStart === 0) element.selectionStart = element.value.length;
}
