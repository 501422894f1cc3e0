// Numbers, times and names as people read them.

export const MEMORY_KINDS = ["memory", "task", "decision", "convention", "finding", "component", "diary"];
export const LAYERS = ["recall", "knowledge", "evolution"];

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const words = (name) => name.replaceAll("_", " ");

// Times arrive in the daemon's own zone, and are shown as the command line shows them.
export const day = (time) => time.slice(0, 10);
export const minute = (time) => time.slice(0, 16).replace("T", " ");
export const moment = (time) => minute(time).replace(/ 00:00$/, "");

const SPEAKERS = { user: "You", agent: "The agent", tool: "An error", script: "A script", pasted: "Pasted text" };
export const speakerName = (speaker) => SPEAKERS[speaker] ?? "Somebody";

export const filing = ({ wing, room, timestamp, tags }) => [
  `${wing}/${room}`,
  day(timestamp),
  ...tags.map((tag) => tag.replace(/^#*/, "#")),
];
export const secondsOf = (run) => run.jobs.reduce((sum, job) => sum + job.seconds, 0);

export function counted(count, noun) {
  return `${number(count)} ${count === 1 ? noun : `${noun.replace(/ry$/, "rie")}s`}`;
}

export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power === 3 ? 1 : 0)} ${["B", "KB", "MB", "GB"][power]}`;
}

export function excerpt(text, most) {
  const characters = Array.from(
    text
      .slice(0, 8 * most)
      .replace(/\s+/g, " ")
      .trim(),
  );
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
}

// Where a passage stands, or null for what came from no file. The name of a transcript or a commit is an id.
export function origin(drawer, folders = Infinity) {
  if (drawer.speaker) return `${speakerName(drawer.speaker)}, ${minute(drawer.timestamp)}`;
  if (drawer.commit || !drawer.source?.startsWith("/")) return null;
  const [first, last] = drawer.lines;
  const place = drawer.page ? `, page ${drawer.page}` : `:${first}${last === first ? "" : `–${last}`}`;
  return (
    drawer.source
      .split("/")
      .slice(-1 - folders)
      .join("/") + place
  );
}
