// Calls the daemon through `cortex serve`.

const NO_TOKEN = "This page needs the link that `cortex serve` printed. Its token is new at each start.";

let linkToken = null;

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
  if (!linkToken && !storedToken()) throw new Failure("no_link", NO_TOKEN);
  let response, reply;
  try {
    response = await post(method, parameters);
    reply = parseJson(await response.text());
  } catch {
    throw new Failure("unavailable", "The portal does not answer. Run `cortex serve` again, and open its new link.");
  }
  if (!reply.error) return reply.result;
  // The portal's own token is refused with a status, and a team's token by the daemon.
  if (response.status === 401) throw new Failure("no_link", NO_TOKEN);
  throw new Failure(reply.error.reason, reply.error.message);
}
