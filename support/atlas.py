"""A made-up project whose agents work week after week, with a briefing at each start and a transcript afterwards."""

from datetime import UTC, datetime

from support.harness import git, write
from support.in_process import HookSession
from support.transcripts import claude, claude_work, lines

NO_DATABASE = "Error: connect ECONNREFUSED 127.0.0.1:5432"
TASKS = (
    "Add a retry with backoff to the tile downloader",
    "The legend overlaps the scale bar on small screens. Move it below the map",
    "Cache rendered tiles for a day",
    "Why is the geocoder so slow for addresses in Oslo?",
    "Let users export a route as GPX",
    "The zoom buttons have no labels for screen readers",
    "Show the elevation profile under a route",
    "Upgrade the tile renderer and fix what breaks",
    "Ferry lines are missing from the base layer",
    "Add a scale bar in miles",
    "Labels of small towns flicker while panning",
    "Print a map on A4 without cutting off the legend",
    "Which browsers fail the WebGL check?",
    "Remember the last position between visits",
)
REMARKS = {
    1: "Always run the linter before you commit.",
    2: "Looks good. Remember to run the linter before you commit.",
    4: "No, run the linter before you commit, and then push.",
    5: "Never use `git push --force` on this repo.",
    8: "We decided to store coordinates as longitude, latitude because GeoJSON does.",
}


class Atlas:
    def __init__(self, client, clock, folder):
        self.client, self.clock, self.folder, self.conversations = client, clock, folder, []
        git(folder, "init")

    def converse(self, *said, work=()):
        """Gives the conversation's id."""
        self.clock.now += 3600
        session = HookSession(self.client.services.palace, self.folder)
        session.start()
        name, talk = session.id, [("user", said[0]), ("assistant", "I have made the change, and the tests pass.")]
        talk += [turn for text in said[1:] for turn in (("user", text), ("assistant", "Understood."))]
        records = [claude(*turn, 0, sessionId=name, uuid=f"{name}-{at}") for at, turn in enumerate(talk)]
        records[1:1] = claude_work(name, work)
        for record in records:
            self.clock.now += 20
            record |= {"timestamp": datetime.fromtimestamp(self.clock.now, UTC).isoformat(), "cwd": str(self.folder)}
        self.client.mine(write(self.folder.parent / "transcripts" / f"{name}.jsonl", lines(*records)))
        session.end()
        self.conversations.append(name)
        return name

    def work_for_a_day(self):
        number = len(self.conversations)
        edit = {"file_path": str(self.folder / "src" / "tiles.ts"), "old_string": "a", "new_string": "b"}
        trouble = [("npm test", NO_DATABASE), "docker compose up -d db", "npm test"] * (number in (0, 2, 3, 7))
        self.converse(TASKS[number], *filter(None, [REMARKS.get(number)]), work=[edit, *trouble])
