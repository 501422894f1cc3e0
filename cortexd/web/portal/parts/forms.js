// Fields, filters, paging and dialogs.

import { h, put } from "../dom.js";
import { number, words } from "../format.js";
import { go, href, route } from "../router.js";
import { notify, whileBusy } from "./actions.js";
import { problem } from "./text.js";

export const PAGE_SIZE = 25;

export function field(label, control, hint) {
  return h("label.field", h("span", label, hint && h("small", ` ${hint}`)), control);
}

export function input(name, value, attributes = {}) {
  return h("input", { name, value, autocomplete: "off", ...attributes });
}

// A choice is a value, or a value and its label.
export function select(name, choices, value, attributes = {}) {
  const pairs = choices.map((choice) => (Array.isArray(choice) ? choice : [choice, choice]));
  if (value && !pairs.some(([known]) => known === value)) pairs.push([value, value]);
  const options = pairs.map(([its, label]) => h("option", { value: its, selected: its === value }, label));
  return h("select", { name, ...attributes }, options);
}

// Those that are empty are left out.
export function valuesOf(form) {
  return Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
}

// Tags as they are typed, with commas, or as they are shown, each after a #.
export const splitTags = (text) =>
  text
    .split(/,|\s(?=#)/)
    .map((tag) => tag.trim().replace(/^#+/, ""))
    .filter(Boolean);

// The filters of a page live in its address. Their ids let the focus outlast a new drawing.
export const filter = {
  text: (name, label, attributes) =>
    input(name, route().parameters[name], {
      id: `filter-${name}`,
      type: "search",
      "aria-label": label,
      placeholder: label,
      ...attributes,
    }),
  choice: (name, all, choices) =>
    select(name, [["", all], ...choices], route().parameters[name], {
      id: `filter-${name}`,
      "aria-label": words(name),
    }),
  flag: (name, label) =>
    h(
      "label.flag",
      h("input", { id: `filter-${name}`, name, type: "checkbox", checked: !!route().parameters[name] }),
      label,
    ),
};

export function filters(...controls) {
  const apply = (event) => {
    event.preventDefault();
    go(href(route().path, valuesOf(event.currentTarget)));
  };
  const onchange = (event) => event.target.type === "search" || apply(event);
  return h("form.filters", { role: "search", onsubmit: apply, onchange }, controls);
}

export const submit = (text, attributes) => h("button", { id: "apply", type: "submit", ...attributes }, text);

// A tab is a name, a label and an address.
export function tabs(label, list, current) {
  const tab = ([name, text, address]) =>
    h("a", { id: `tab-${name}`, href: address, "aria-current": name === current && "true" }, text);
  return h("nav.tabs", { "aria-label": label }, list.map(tab));
}

export function pageOf(parameters, limit = PAGE_SIZE) {
  return { limit, offset: (Math.min(Math.max(parseInt(parameters.page) || 1, 1), 1e7) - 1) * limit };
}

// Without a total, `more` says whether another page follows.
export function pager({ limit, offset }, { total, more }) {
  const { path, parameters } = route();
  const [page, last] = [offset / limit + 1, total === undefined ? Infinity : Math.max(1, Math.ceil(total / limit))];
  const link = (to, text) => h("a.button", { href: href(path, { ...parameters, page: to > 1 && to }) }, text);
  const hasNext = more ?? page < last;
  if (page === 1 && !hasNext) return null;
  return h(
    "nav.pager",
    { "aria-label": "Paging" },
    page > 2 && link(1, "First"),
    page > 1 && link(Math.min(page - 1, last), "Previous"),
    h("span", `Page ${number(page)}`, last < Infinity && ` of ${number(last)}`),
    hasNext && link(page + 1, "Next"),
    page < last - 1 && last < Infinity && link(last, "Last"),
  );
}

export function submitOnControlEnter(event) {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

// Gives what `run` makes of the fields, or undefined if it was closed. After a failure it stays, with what was typed.
export function dialog({ title, content, confirm, danger, run = () => true }) {
  return new Promise((resolve) => {
    const complaint = h("div");
    const accept = h(`button.${danger ? "danger" : "primary"}`, { type: "submit" }, confirm);
    const complain = (error) => (box.open ? put(complaint, problem(error)) : notify([error.message], { tone: "bad" }));
    const attempts = [];
    const onsubmit = (event) => {
      event.preventDefault();
      const work = async () => {
        resolve(await run(valuesOf(event.target)));
        box.close();
      };
      attempts.push(whileBusy(accept, work, complain));
    };
    // Closing does not stop what has begun, so its result still counts.
    const onclose = () => {
      box.remove();
      Promise.all(attempts).then(() => resolve(undefined));
    };
    const leave = () => accept.ariaDisabled === "true" || box.close();
    const tools = h("div.tools", h("button", { type: "button", onclick: leave, autofocus: danger }, "Cancel"), accept);
    const form = h(
      "form",
      { onsubmit, onkeydown: submitOnControlEnter },
      h("h2", { id: "dialog-title" }, title),
      content,
      complaint,
      tools,
    );
    const box = h("dialog", { "aria-labelledby": "dialog-title", onclose }, form);
    document.body.append(box);
    box.showModal();
  });
}
