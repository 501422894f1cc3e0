// Who is looking, and at which project. The choice of project holds from page to page, and from visit to visit.

import { call } from "./api.js";
import { h, put } from "./dom.js";

const picker = document.getElementById("project");

export const session = { team: null, wings: [], own: null };
let [chosen, isKnown, latest] = [stored(), false, 0];

export const isAdmin = () => !session.team || session.team.admin;
// A team's daemon reaches no files but those of its own machine.
export const writesFiles = () => !session.team || session.team.user === "owner";

function stored() {
  try {
    return localStorage.project ?? "";
  } catch {
    return "";
  }
}

export function choose(wing) {
  chosen = wing;
  try {
    localStorage.project = wing;
  } catch {
    // Storage is turned off, so the choice lasts until the page is left.
  }
}

async function identify() {
  if (isKnown) return;
  [session.team, isKnown] = [(await call("ping")).team ?? null, true];
  document.querySelector("nav a[href='#/backups']").hidden = !isAdmin();
  const { user, admin } = session.team ?? {};
  put(document.getElementById("user"), user && [h("bdi", user), admin ? ", administrator" : ", member"]);
}

// Gives the route with its project: the one in the address, which becomes the choice, or else the chosen one.
export async function withProject(here) {
  const listing = call("wing_names").catch(() => null); // Health and Backups work on a damaged store too
  const turn = ++latest;
  const [, known] = await Promise.all([identify(), listing]);
  if (turn !== latest) return here; // the user has gone on, and may have chosen anew
  const named = here.parameters.wing;
  if (known) {
    Object.assign(session, known);
    choose([named, chosen].find((wing) => known.wings.includes(wing)) ?? "");
  }
  const wing = named || chosen;
  const names = [...new Set(["", ...session.wings, wing])];
  if (names.join("\n") !== Array.from(picker.options, (option) => option.value).join("\n")) {
    const option = (name) => h("option", { value: name }, name || "All projects");
    put(picker, names.map(option));
  }
  picker.value = wing;
  return { ...here, parameters: { ...here.parameters, wing: wing || undefined } };
}
