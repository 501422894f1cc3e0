// Making a rule or a guard of what was learned, and stopping what agents are told.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { excerpt } from "../format.js";
import { writesFiles } from "../session.js";
import { button, change, changed } from "./actions.js";
import { dialog, field, input, select } from "./forms.js";
import { callouts, chip, diff } from "./text.js";

const TYPING_PAUSE_MS = 200;

const wording = (text) => h("textarea", { name: "text", rows: 3, required: true, dir: "auto" }, text);

// The attributes of one of many like buttons. With its id, the focus outlasts a new drawing.
export const about = (verb, text, id) => ({ "aria-label": `${verb}: ${excerpt(text, 80)}`, id, class: "quiet" });

async function giveTheLine(first) {
  const line = h("textarea", { name: "line", rows: 3, dir: "auto" }, `- ${first.text ?? ""}`);
  const copy = async () => {
    await navigator.clipboard.writeText(line.value);
    return { summary: "Copied the line" };
  };
  return dialog({
    title: "Add this line to your instruction file",
    content: [h("p", "The team's daemon cannot reach your CLAUDE.md or AGENTS.md."), field("The line", line)],
    confirm: "Copy it",
    run: copy,
  });
}

// Nothing is written before the user has seen the change to the file. `inFile` are the words that it has there.
export async function writeRule({ id, wing, inFile }) {
  const asked = { pattern: id, wing, force: true };
  const plan = (wish) =>
    call("promote", { ...asked, ...wish, dry_run: true }).catch((error) => ({ notices: [error.message] }));
  const first = await plan({ text: inFile });
  if (!writesFiles()) return changed(await giveTheLine(first));

  const { files } = inFile ? { files: [] } : await call("identity", { wing });
  const others = files.map((file) => file.path).filter((path) => path !== first.file);
  const rule = wording(first.text);
  const target = select("to", [["", first.file ?? "The project's instruction file"], ...others]);
  const preview = h("div");
  const show = (planned) => put(preview, callouts(planned.notices), planned.diff && diff(planned.diff));
  const wish = () => ({ to: target.value || undefined, text: rule.value || undefined });

  let [timer, latest] = [null, 0];
  const oninput = () => {
    const turn = ++latest;
    clearTimeout(timer);
    timer = setTimeout(() => plan(wish()).then((planned) => turn === latest && show(planned)), TYPING_PAUSE_MS);
  };
  show(first);
  const result = await dialog({
    title: inFile ? "Reword the rule" : "Write it into the instruction file",
    content: h("div", { oninput }, field("The rule", rule), field("The file", target), preview),
    confirm: "Write the rule",
    run: () => call("promote", { ...asked, ...wish() }),
  });
  clearTimeout(timer);
  await changed(result);
}

export async function takeOut({ id, wing }) {
  const planned = await call("demote", { rule: id, wing, dry_run: true });
  const run = () => call("demote", { rule: id, wing });
  const content = diff(planned.diff);
  await changed(await dialog({ title: "Take this rule out?", content, confirm: "Take it out", danger: true, run }));
}

export function fileTools({ id, wing, inFile }) {
  return (
    writesFiles() && [
      button("Reword", () => writeRule({ id, wing, inFile }), about("Reword", inFile, `reword-${id}`)),
      button("Take out", () => takeOut({ id, wing }), about("Take out", inFile)),
    ]
  );
}

export async function reword({ id, text }) {
  const [words, all] = [wording(text), h("input", { type: "checkbox" })];
  const wish = () => ({ text: words.value === text ? undefined : words.value, everywhere: all.checked || undefined });
  await changed(
    await dialog({
      title: "Say it in your own words",
      content: [
        field("The rule", words, "New words replace all of its text."),
        h("label.flag", all, "It holds in all my projects"),
      ],
      confirm: "Accept",
      run: () => call("review_accept", { id, ...wish() }),
    }),
  );
}

// From an item, whose command and reason are filled in if it names them, or else from nothing.
export async function makeGuard({ id, wing, text }) {
  const planned = id && (await call("promote", { pattern: id, guard: true, dry_run: true }).catch(() => null));
  const command = input("command", planned?.command, { required: true, placeholder: "git push --force" });
  await changed(
    await dialog({
      title: "Make a guard",
      content: [
        h("p", "Agents in ", h("bdi", wing), " will be kept from running the command, and told the reason."),
        field("The command", command),
        field("The reason", input("reason", planned?.text ?? text, { required: true })),
      ],
      confirm: "Deny it",
      run: (values) => call("guard_add", { wing, ...values }),
    }),
  );
}

// It takes the id of the button that it replaces, and with that the focus.
export const stoppedChip = (id) => Object.assign(chip("stopped", "warn"), { id, tabIndex: -1 });

// For a line that agents are told. `place` tells apart the buttons of one item.
export function stopButton({ id, kind, text, stopped }, place) {
  const attributes = about("Stop", text, `stop-${place}`);
  if (stopped) return stoppedChip(attributes.id);
  if (kind === "guard") return change("Stop", "guard_remove", { id }, attributes);
  return kind !== "notice" && change("Stop", "dismiss", { pattern: id }, attributes);
}
