// Buttons that change the palace, and the notice that tells what they did and offers the way back.

import { call } from "../api.js";
import { h, put } from "../dom.js";
import { counted } from "../format.js";
import { go, refresh } from "../router.js";
import { prose } from "./text.js";

export function clearNotice() {
  put(document.getElementById("notice"));
}

export function notify(messages, { tone = "good", offer } = {}) {
  const close = () => {
    clearNotice();
    document.querySelector("h1").focus({ preventScroll: true });
  };
  const text = h(
    "div",
    messages.map((message) => h("p", prose(message))),
  );
  const closer = h("button.quiet", { type: "button", "aria-label": "Close the notice", onclick: close }, "×");
  put(document.getElementById("notice"), h(`div.callout.${tone}`, text, offer, closer));
}

// While `work` runs, the element takes no second press. It stays enabled, or it would lose the focus.
export async function whileBusy(element, work, onFailure) {
  if (element.ariaDisabled === "true") return;
  element.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    onFailure(error);
  } finally {
    element.ariaDisabled = null;
  }
}

export function button(text, work, attributes = {}) {
  const complain = (error) => notify([error.message], { tone: "bad" });
  // The second half of a double click may land on another button, once the first has changed the page.
  const onclick = (event) => event.detail > 1 || whileBusy(event.currentTarget, work, complain);
  return h("button", { type: "button", onclick, ...attributes }, text);
}

// Shows the palace as a change has left it. There is no result if the user thought better of it.
export async function changed(result, address) {
  if (!result) return;
  await (address ? go(address) : refresh());
  const operations = result.operations ?? (result.operation ? [result.operation] : []);
  const offer =
    operations.length > 0 && button(result.wayBack ?? "Undo", () => undo(operations), { "data-undo": true });
  notify([`${result.summary}.`, ...(result.notices ?? [])], { offer, tone: result.tone });
}

export function change(text, method, parameters, attributes) {
  return button(text, async () => changed(await call(method, parameters)), attributes);
}

// Takes them back, the last one first.
export async function undo(operations) {
  const done = [];
  for (const operation of operations.toReversed()) {
    try {
      done.push(await call("undo", { operation }));
    } catch (error) {
      if (!done.length) throw error;
      await refresh();
      throw new Error(`Undid ${done.length} of ${operations.length} steps. ${error.message}`);
    }
  }
  await changed({
    summary: done.length > 1 ? `Undid ${counted(done.length, "step")}` : done[0].summary,
    notices: done.flatMap((one) => one.notices),
    operations: done.map((one) => one.operation).filter(Boolean),
    wayBack: "Take that back",
  });
}
