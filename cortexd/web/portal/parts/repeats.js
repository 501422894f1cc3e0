// Is it working? A project's repeats by week, with the day that each rule began.

import { h, put } from "../dom.js";
import { excerpt, number } from "../format.js";
import { columns, figure } from "./charts.js";
import { chip, empty, prose, table } from "./text.js";

const WEEK_MS = 7 * 86_400_000;
const SERIES = [
  ["repeated failures", "series-3"],
  ["repeated corrections", "series-2"],
];
const NOTE =
  "How many times a conversation met an error, or had to be told a rule, that an earlier one had. " +
  "Read it beside the number of conversations, which is under each week.";

function rules(starts) {
  const row = ({ kind, text, date, before, since }) => [
    h("span", h("span.muted.unbroken", date), " ", chip(kind), " ", h("bdi", prose(excerpt(text, 110)))),
    ...[before, since].map((count) => (kind === "guard" ? "–" : number(count))),
  ];
  const content = h("div");
  const ontoggle = () => put(content, table(["Began", "Repeats before", "Since"], starts.map(row)));
  return (
    starts.length > 0 && h("details", { ontoggle }, h("summary", "When each rule began, and its repeats"), content)
  );
}

export function repeats({ weeks, starts }) {
  if (!weeks.length) return figure("Is it working?", NOTE, empty("No conversation of this project is known yet."));
  const points = weeks.map((week) => ({
    label: week.start,
    values: [week.failures, week.corrections],
    base: week.conversations,
  }));
  const place = (date) => (Date.parse(date) - Date.parse(weeks[0].start) + WEEK_MS / 14) / WEEK_MS / weeks.length;
  const marks = Array.from(
    Map.groupBy(starts, (start) => start.date),
    ([date, begun]) => ({
      at: place(date),
      label: date.slice(5),
      title: `${date}: ${begun.map((one) => excerpt(one.text, 60)).join("; ")}`,
    }),
  );
  const options = { base: "conversations", marks: marks.filter((mark) => mark.at > 0), markName: "a rule began" };
  return figure("Is it working?", NOTE, columns(SERIES, points, options), rules(starts));
}
