// Hands OpenCode's events to cortexd. `cortex setup` wrote this file, and `cortex uninstall` removes it.
import { spawn } from "node:child_process";

const COMMAND = "cortex hook --agent opencode";
const TIMEOUT_MS = 5000;
const WATCHED_TOOLS = new Set(["bash", "edit", "write", "apply_patch", "task", "question"]);

// Never rejects: whatever happens to cortexd, OpenCode goes on.
function ask(event) {
  return new Promise((resolve) => {
    const hook = spawn("/bin/sh", ["-c", COMMAND], { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS });
    let reply = "";
    hook.stdout.setEncoding("utf8").on("data", (text) => (reply += text));
    hook.on("error", () => resolve("")).on("close", () => resolve(reply));
    hook.stdin.on("error", () => {}).end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

export const Cortexd = async ({ client, directory }) => {
  const sessions = new Map();

  async function describe(id) {
    const info = (await client.session.get({ path: { id } }).catch(() => null))?.data ?? {};
    const parent = info.parentID && (await sessionOf(info.parentID));
    const cannotAsk = info.permission?.some((rule) => rule.permission === "question" && rule.action === "deny");
    const headless = parent ? parent.facts.headless : Boolean(cannotAsk) || process.argv[2] === "run";
    const parentID = parent ? (parent.facts.parentID ?? info.parentID) : undefined;
    return { facts: { sessionID: id, parentID, directory: info.directory ?? directory, headless } };
  }

  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, describe(id));
    return sessions.get(id);
  }

  const send = async (name, id, fields) => ask({ hook_event_name: name, ...(await sessionOf(id)).facts, ...fields });

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      const briefing = session.hasStarted ? {} : await send("session.start", sessionID);
      session.hasStarted = true;
      const recall = await send("chat.message", sessionID, { parts: parts.filter((part) => part.type === "text") });
      const text = [briefing.text, recall.text].filter(Boolean).join("\n");
      // Parts are ordered by their ids, so ours extends that of the last.
      const id = `${parts.at(-1)?.id ?? message.id.replace("msg", "prt")}c`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const { deny } = tool === "bash" ? await send("tool.execute.before", sessionID, { tool, callID, args }) : {};
      if (deny) throw new Error(deny);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      if (!WATCHED_TOOLS.has(tool) || !result) return;
      const metadata = { exit: result.metadata?.exit, answers: result.metadata?.answers };
      const { text } = await send("tool.execute.after", sessionID, { tool, callID, args, metadata, output: result.output });
      if (text) result.output += `\n\n${text}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      (await sessionOf(sessionID)).answer = text;
    },
    event: async ({ event: { type, properties } }) => {
      if (type !== "session.idle" && type !== "session.compacted") return;
      const session = await sessionOf(properties.sessionID);
      const text = type === "session.idle" ? session.answer : undefined;
      session.answer = undefined;
      await send(type, properties.sessionID, { text });
    },
  };
};
