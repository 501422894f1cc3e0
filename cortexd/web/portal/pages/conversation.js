// One conversation: its turns, what it was told and why, and what was learned from it.

import { call } from "../api.js";
import { h } from "../dom.js";
import { counted, minute, speakerName } from "../format.js";
import { pageOf, pager, tabs } from "../parts/forms.js";
import { stopButton } from "../parts/rules.js";
import { chip, details, drawerLink, empty, nodeLine, projectLink, prose, section, stored } from "../parts/text.js";
import { longText } from "../parts/turns.js";
import { href } from "../router.js";

const TURNS_ON_A_PAGE = 60;

const tokensOf = (items) =>
  counted(
    items.reduce((sum, item) => sum + item.tokens, 0),
    "token",
  );

function lessonRow(lesson, place) {
  const again = lesson.kind === "pattern" ? "helped again" : "said again";
  const isTold = lesson.accepted && !lesson.stale && !lesson.superseded;
  return h(
    "li.row",
    h(
      "span.grow",
      nodeLine(lesson),
      " ",
      lesson.new ? chip("new", "good") : chip(again),
      !lesson.accepted && [" ", chip("not told")],
    ),
    (isTold || lesson.stopped) &&
      stopButton({ id: lesson.stop, text: lesson.title, stopped: lesson.stopped }, `lesson-${place}`),
  );
}

function turnRow(turn, isMeant) {
  return h(
    "li.turn",
    { "data-speaker": turn.speaker, "data-focus": isMeant, tabindex: isMeant && -1, "aria-current": isMeant && "true" },
    h("p.details", h("span", speakerName(turn.speaker)), h("span", drawerLink(turn.id, minute(turn.timestamp)))),
    longText(turn.text),
  );
}

// What was told at one time for one reason is one block.
function toldRows(items) {
  const line = (item) => h("li.row", h("div.grow", stored(item.text)), stopButton(item, `told-${item.place}`));
  const block = (group) =>
    h(
      "li.turn",
      { "data-speaker": "cortexd" },
      details(h("strong", `Told: ${group[0].why}`), minute(group[0].timestamp), tokensOf(group)),
      h("ul.rows", group.map(line)),
    );
  return Array.from(Map.groupBy(items, (item) => `${item.timestamp} ${item.why}`).values(), block);
}

function ending(handoff) {
  const line = (label, text) => text && [h("dt", label), h("dd", stored(prose(text)))];
  const lines = handoff && [
    line("Outcome", handoff.outcome),
    line("Left", handoff.left),
    line("Edited", handoff.files.join(", ")),
  ];
  return lines?.some(Boolean) && h("div.card", h("dl", lines));
}

export async function conversation({ parameters }) {
  const { id, only } = parameters;
  const turn = parameters.page ? undefined : parameters.turn;
  const found = await call("conversation", { id, turn, ...pageOf(parameters, TURNS_ON_A_PAGE) });
  const { turns, offset, total, learned } = found;
  const told = found.told.map((item, place) => ({ ...item, place }));
  const toldBefore = Map.groupBy(told, (item) => found.told_at[item.place]);
  const withTold = (one, at) => [toldRows(toldBefore.get(offset + at) ?? []), turnRow(one, one.id === turn)];
  const rest = offset + turns.length >= total ? (toldBefore.get(total) ?? []) : [];
  const views = [
    ["turns", counted(total, "turn"), href("conversation", { id })],
    ["told", `Told: ${counted(told.length, "line")}, ${tokensOf(told)}`, href("conversation", { id, only: "told" })],
  ];
  const rows = (only ? toldRows(told) : [turns.map(withTold), toldRows(rest)]).flat(Infinity);
  return {
    title: found.title,
    content: [
      details(
        projectLink(found.wing),
        found.started_at && minute(found.started_at),
        found.handoff?.running && "running",
      ),
      ending(found.handoff),
      section(
        "Learned from it",
        learned.length ? h("ul.card.rows", learned.map(lessonRow)) : h("p.muted", "No rule, and no fix."),
      ),
      tabs("Views", views, only ? "told" : "turns"),
      !only && !total && h("p.muted", "The palace has not read its transcript, so it holds no turns."),
      rows.length ? h("ol.cards", rows) : only && empty("It was told nothing, as far as the record goes."),
      !only && pager({ limit: TURNS_ON_A_PAGE, offset }, { total }),
    ],
  };
}
