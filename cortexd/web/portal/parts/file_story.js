// What is known of one of a project's files.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { day, excerpt } from "../format.js";
import { keepInAddress } from "../router.js";
import { input, submit } from "./forms.js";
import { stopButton } from "./rules.js";
import { drawerLink, empty, kindChip, problem, section } from "./text.js";
import { conversationLink } from "./turns.js";

const SHOWN = 20;
const TOLD = ["convention", "decision", "task", "pattern"];

function row(drawer, stopped) {
  const { id, kind, conversation, text } = drawer;
  const name = excerpt(text, 160);
  return h(
    "li.row",
    h("span.muted", day(drawer.timestamp)),
    h("span.grow", kindChip(kind), " ", conversation ? conversationLink(drawer, h("bdi", name)) : drawerLink(id, name)),
    TOLD.includes(kind) && stopButton({ ...drawer, stopped: stopped.has(id) }, `file-${id}`),
  );
}

async function story(wing, path, stopped) {
  const { results, former_paths: former, totals } = await call("about", { wing, file: path, limit: SHOWN });
  const total = Object.values(totals).reduce((sum, count) => sum + count);
  if (!total) return empty("Nothing is known of it.");
  return [
    former.length > 0 && h("p.muted", "Once named ", h("bdi", former.join(", "))),
    h(
      "ul.card.rows",
      results.map((drawer) => row(drawer, stopped)),
    ),
    total > results.length && h("p.muted", `${results.length} of ${total}`),
  ];
}

// The file is in the address, but asking for another does not draw the whole page anew.
export async function fileStory({ wing, folder, files, rules, pitfalls }, file) {
  const stopped = new Set([...rules, ...pitfalls].filter((one) => one.stopped).map((one) => one.id));
  const result = h("div.stack", { "aria-live": "polite" });
  const box = input("file", file, { id: "file", "aria-label": "A file or folder", placeholder: "A file or folder" });
  const show = async (path) => path && put(result, await story(wing, path, stopped).catch(problem));
  const ask = (path) => {
    box.value = path;
    keepInAddress({ file: path });
    return show(path);
  };
  const onsubmit = (event) => {
    event.preventDefault();
    ask(box.value.trim());
  };
  const suggestion = (path) => h("button.inline", { type: "button", onclick: () => ask(path) }, h("bdi", path));
  if (!folder) return null;
  await show(file);
  return section(
    "What is known of a file",
    h("form.question", { onsubmit }, box, submit("Look it up")),
    files.length > 0 && h("p.tools.muted", "Edited most:", files.map(suggestion)),
    result,
  );
}
