// The turns of conversations.

import { h, put } from "../dom.js";
import { minute, speakerName } from "../format.js";
import { href } from "../router.js";
import { stored } from "./text.js";

const SHOWN_AT_ONCE = 600;

export function conversationLink({ conversation, id }, text) {
  return h("a", { href: href("conversation", { id: conversation, turn: id }) }, text);
}

export function longText(text) {
  const characters = Array.from(text);
  if (characters.length <= 1.3 * SHOWN_AT_ONCE) return stored(text);
  const element = stored(`${characters.slice(0, SHOWN_AT_ONCE).join("").trimEnd()}… `);
  const onclick = () => {
    element.tabIndex = -1;
    put(element, text).focus({ preventScroll: true });
  };
  element.append(h("button.inline", { type: "button", onclick }, "Show all"));
  return element;
}

// Each text once, with a link to each conversation that had it.
export function evidenceTurns(turns) {
  const when = (turn) => (turn.conversation ? conversationLink(turn, minute(turn.timestamp)) : minute(turn.timestamp));
  const quote = ([text, same]) =>
    h(
      "li.turn",
      { "data-speaker": same[0].speaker },
      h(
        "p.details",
        h("span", speakerName(same[0].speaker)),
        same.map((turn) => h("span", when(turn))),
      ),
      stored(text),
    );
  return (
    turns.length > 0 &&
    h(
      "ul.plain",
      Array.from(
        Map.groupBy(turns, (turn) => turn.text),
        quote,
      ),
    )
  );
}
