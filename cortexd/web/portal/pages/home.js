// What the portal opens on: the review list, or else search.

import { review } from "./review.js";

export async function home(here) {
  const waiting = await review(here);
  if (!waiting.isEmpty) return { ...waiting, becomes: "review" };
  const { search } = await import("./search.js");
  return { ...(await search(here)), becomes: "search" };
}
