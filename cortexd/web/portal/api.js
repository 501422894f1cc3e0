// Calls the daemon through `cortex serve`.

const WINGS_KEPT_MS = 60_000;
const NO_TOKEN = "This page needs the link that `cortex serve` printed. Its token is new at each start.";

let linkToken = null;
let knownWings = null;

class Failure extends Error {
  constructor(reason, message) {
    super(message);
    this.reason = reason;
  }
}

// Metadata may hold a whole number that is too long for JavaScript. Where the browser can, it stays as written.
export function parseJson(text) {
  const isRounded = (value) => Number.isInteger(value) && !Number.isSafeInteger(value) && JSON.rawJSON;
  return JSON.parse(text, (_, value, context) => (isRounded(value) ? JSON.rawJSON(context.source) : value));
}

function storedToken() {
  try {
    return localStorage.token;
  } catch {
    return null;
  }
}

// Takes the token out of the address. Storage, unlike a cookie, is not shared with other ports.
export async function signIn() {
  linkToken = new URLSearchParams(location.search).get("token");
  history.replaceState(null, "", `/portal/${location.hash}`);
  if (!linkToken) return;
  const probe = await post("ping", {}).catch(() => null);
  try {
    if (probe?.ok) localStorage.token = linkToken;
    linkToken = null;
  } catch {
    // Storage is turned off, so the token lasts until the page is left.
  }
}

function post(method, parameters) {
  return fetch(`/portal/call/${method}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${linkToken ?? storedToken()}`, "Content-Type": "application/json" },
    body: JSON.stringify(parameters),
  });
}

export async function call(method, parameters = {}) {
  if (!linkToken && !storedToken()) throw new Failure("unauthorized", NO_TOKEN);
  let reply;
  try {
    reply = parseJson(await (await post(method, parameters)).text());
  } catch {
    throw new Failure("unavailable", "The portal does not answer. Run `cortex serve` again, and open its new link.");
  }
  if (!reply.error) return reply.result;
  throw new Failure(reply.error.reason, reply.error.reason === "unauthorized" ? NO_TOKEN : reply.error.message);
}

export async function wingNames() {
  if (!knownWings || Date.now() - knownWings.at > WINGS_KEPT_MS) {
    knownWings = { names: (await call("status")).wings.map((wing) => wing.name).sort(), at: Date.now() };
  }
  return knownWings.names;
}

export function forgetWingNames() {
  knownWings = null;
}
