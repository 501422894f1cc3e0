"""The DMN's story, ending today, with enough besides that each page of the portal has something to show."""

import time
from contextlib import chdir, closing
from itertools import pairwise

from cortexd.common.dates import DAY
from support.atlas import Atlas
from support.harness import git, write
from support.in_process import Clock, LocalClient, open_palace
from support.story import Story

STORY_DAYS = 161
NOTES = {
    "incidents/failover.md": """# Jobs lost in the failover

When the Redis primary failed over, about 40 queued jobs vanished, and two refunds were never sent. The replica had
not received them yet.
""",
    "runbooks/workers.md": """# Restarting the workers

Drain the queue first with `shop jobs drain`, then restart one worker at a time. A job that was cut short is retried.
""",
}
MANUAL = """# Locking rows

`SELECT … FOR UPDATE SKIP LOCKED` passes over rows that another transaction holds, so several workers can take jobs
from one queue table without waiting for each other.
"""


def _plan(client):
    add = lambda kind, title, **fields: client.memory_add(kind, title, **fields)["id"]  # noqa: E731
    queue = add("component", "Job queue", content="Runs refunds, emails and exports in the background.")
    old = add("decision", "Use Redis for the job queue", rationale="It was there already, for the cache.")
    new = add(
        "decision",
        "Keep the job queue in Postgres",
        content="We dropped Redis because it lost queued jobs on every failover.",
        rationale="A job and its order can now commit in one transaction.",
        tags=["infra"],
    )
    move = add("task", "Move the workers to the new queue", status="doing", metadata={"ticket": "SHOP-212"})
    steps = [add("task", title) for title in ("Create the jobs table", "Port the refund worker", "Turn Redis off")]
    client.memory_update(steps[0], status="done")
    rule = add("convention", "Every job must be safe to run twice")
    links = [(new, "supersedes", old), (new, "about", queue), (move, "implements", new), (rule, "about", queue)]
    links += [(step, "subtask_of", move) for step in steps]
    links += [(later, "blocked_by", earlier) for earlier, later in pairwise(steps[1:])]
    for origin, link_type, target in links:
        client.memory_link(origin, target, link_type)
    return new


def _facts(client):
    client.kg_add("job queue", "runs_on", "Redis", valid_from="2 years ago")
    client.kg_invalidate("job queue", "runs_on", "Redis", at="20 days ago", replace="Postgres")
    client.kg_add("shop", "hosted_in", "Frankfurt", valid_from="16 months ago")
    client.kg_add("checkout", "charges_through", "invoices", valid_from="20 months ago", valid_to="9 months ago")
    client.kg_add("checkout", "charges_through", "cards", valid_from="9 months ago")
    client.kg_add("shop", "ships_to", "Norway", valid_from="next month")


class _BesideAtlas(Story):
    """In the last weeks, work goes on in a second project too."""

    def __init__(self, client, clock, project):
        super().__init__(client, clock, project)
        self.atlas = Atlas(client, clock, project.parent / "atlas")

    def wait(self, days):
        for _ in range(2 * (days == 7)):
            self.atlas.work_for_a_day()
        super().wait(days)


def build(home, days_ago=0):
    """Makes `home`/palace, `home`/shop and `home`/atlas. Gives the address of each page, by its name."""
    clock, project = Clock(), home / "shop"
    clock.now = time.time() - (STORY_DAYS + days_ago + 1) * DAY
    git(project, "init")
    with chdir(project), closing(open_palace(home / "palace", clock)) as palace:
        palace.indexer.start()
        client = LocalClient(palace)
        (story := _BesideAtlas(client, clock, project)).live()
        for name, text in NOTES.items():
            write(project / "notes" / name, text)
        client.mine(project / "notes")
        client.mine(write(home / "postgres" / "locking.md", MANUAL).parent, layer="knowledge")
        decision = _plan(client)
        _facts(client)
        client.add("Refunds go through the same queue as payments.")
        clock.now = time.time() - days_ago * DAY - 60
        client.backup(note="before the move")
        for name in ("nightly", "weekly"):
            client.dmn_run(name)
        passage = client.list(kind="document")["results"][0]["id"]
    return {
        "review": "review",
        "reports": "reports",
        "project": "project?wing=atlas&file=src/tiles.ts",
        "conversation": f"conversation?id={story.atlas.conversations[7]}",
        "rules": "project?wing=shop",
        "search": "search?q=why did we drop Redis for the job queue?",
        "newest": "search",
        "memory": f"drawer/{decision}",
        "passage": f"drawer/{passage}",
        "editor": f"edit/{decision}",
        "health": "health?days=365",
        **{name: name for name in ("memories", "graph", "facts", "patterns", "nights", "history", "backups")},
    }
