"""Half a year in a small project, with something for each section of the report. docs/review.md shows the result."""

from datetime import UTC, datetime

from support.harness import write
from support.in_process import pass_days
from support.transcripts import claude, claude_work, lines

MISSING = "ModuleNotFoundError: No module named 'stripe'"
LOCKED = "sqlite3.OperationalError: database is locked"


class Story:
    def __init__(self, client, clock, project):
        self.client, self.clock, self.project, self.sessions = client, clock, project, 0

    def wait(self, days):
        for _ in range(days // 7):
            pass_days(self.client.services.palace, self.clock, 7)
            self.client.dmn_run(due=True)

    def converse(self, *said, work=()):
        self.sessions += 1
        session = f"s{self.sessions}"
        records = [claude("user", text, 0, sessionId=session, uuid=f"{session}-{text}") for text in said]
        now = {"timestamp": datetime.fromtimestamp(self.clock.now, UTC).isoformat(), "cwd": str(self.project)}
        transcript = lines(*(record | now for record in [*records, *claude_work(session, work)]))
        self.client.mine(write(self.project.parent / "transcripts" / f"{session}.jsonl", transcript))

    def live(self):
        client, project = self.client, self.project
        client.add("The old importer expects its CSV files in Latin-1.")
        self.wait(112)
        client.add("Unpaid orders are cancelled after 30 minutes.")
        write(project / "src" / "tax.py", "ROUNDING = 'half up'\n")
        client.memory_add("decision", "Round tax on each line", content="As src/tax.py does.")
        for _ in range(3):
            locked = client.evolve(LOCKED, fix="Stop the dev server before running the tests.")["pattern"]
            self.wait(7)
        client.promote(locked)
        for correction in ("No, use pnpm, not npm.", "I told you to use pnpm!", "No, use pnpm instead."):
            self.converse(correction, work=[("pytest", MISSING), "uv sync --extra payments", "pytest"])
            client.add("Refunds go through the same queue as payments.")
            self.wait(7)
        client.add("Unpaid orders are cancelled after 60 minutes.")
        (project / "src" / "tax.py").unlink()
        self.wait(7)
