"""Builds a small palace in the installed cortexd's formats, for later releases to prove that they still open it.

python -m scripts.build_fixture

Run it once for each new store format. It never replaces a fixture that is there.
"""

import json
import shutil
import sys
from pathlib import Path

from cortexd.store.migrations import MIGRATIONS
from support.documents import pdf
from support.harness import ROOT, Cortex, git, write
from support.repositories import commit, repository
from support.transcripts import BEGAN, claude, claude_work, lines

FIXTURES = ROOT / "tests" / "fixtures"
WORKSHOP = Path("/tmp/cortexd-fixture")  # a store holds paths, and these should be nobody's
KEPT = ("cortex.db", "config.yaml", "purged.json")

TALK = [claude("user", "Why is the cart slow?", 1), claude("assistant", "It lacks an index.", 2)]
WORK = claude_work("s2", [("make", "a.c:1:1: fatal error: uv.h: No such file"), "apt install libuv1-dev", "make"])
INSTRUCTIONS = "Never skip a test.\n\n## Glossary\n\n" + "".join(
    f"- Dock {n} is the bay of lorry {n}.\n" for n in range(20)
)
GUIDE = """\
---
tags: [ops]
---
# Deploying

We deploy on Tuesdays, after the smoke tests pass.

# Rolling back

Run the previous image and keep the database as it is.

# Gossip

This passage is forgotten, and must stay out.
"""


def live_a_little(cortex):
    client, notes = cortex.client, WORKSHOP / "notes"
    write(notes / "src" / "billing.py", "def totalWithTax(net):\n    return net * 1.2\n")
    write(notes / "logo.png", b"\x89PNG")
    client.watch(write(notes / "guide.md", GUIDE).parent)
    client.mine(
        write(WORKSHOP / "manual" / "鍵.txt", "鍵は玄関の棚にあります。").parent, wing="manual", layer="knowledge"
    )
    write(WORKSHOP / "manual" / "pump.pdf", pdf([["Prime the pump first."], ["Then open the valve."]]))
    client.mine(WORKSHOP / "manual")
    client.mine(write(WORKSHOP / "talk" / "session.jsonl", lines(*TALK)))
    pinned = client.add("We decided to keep invoices in Postgres.", wing="billing", tags=["db"], importance=0.9)
    keep_structure(client, notes)
    learn_from_errors(client, notes)
    read_a_history(client)
    maintain(client)
    purged = client.add("This note is purged.", wing="billing")
    backups = {client.backup(note="full")["id"]: cortex.drawers()}
    client.pin(pinned["id"])
    client.get(pinned["id"])
    client.undo(client.add("This note was a mistake.", wing="billing")["operation"])
    client.forget(purged["id"], purge=True)
    backups = {key: [drawer for drawer in saved if drawer["id"] != purged["id"]] for key, saved in backups.items()}
    backups[client.backup(note="differential")["id"]] = cortex.drawers()
    client.pause(WORKSHOP / "manual")
    client.forget(cortex.top("gossip")["id"])
    return {
        "drawers": cortex.drawers(),
        "backups": backups,
        "history": client.history(limit=100)["operations"],
        **structure_of(client),
    }


def keep_structure(client, notes):
    task = client.memory_add("task", "Round the tax", content="It is in src/billing.py", tags=["tax"], cwd=notes)["id"]
    client.memory_update(task, status="doing", sections=[{"label": "Done when", "body": "cents add up"}], cwd=notes)
    client.memory_extract(
        "Always use npm. We now use pnpm instead of npm because it is fast.", conversation="c", cwd=notes
    )
    client.diary_add("Started on the tax.", cwd=notes)
    fact = client.kg_add("tax", "is", "19%", valid_from="2020", cwd=notes)["id"]
    client.kg_invalidate("tax", "is", "19%", at="2024-03", replace="20%", cwd=notes)
    client.memory_update(task, metadata={"ticket": {"id": 7}})
    client.memory_link(task, fact, "about", metadata={"by": "import"})


def learn_from_errors(client, notes):
    client.mine(write(WORKSHOP / "talk" / "work.jsonl", lines(*WORK)))
    pattern = client.evolve("KeyError: 'DB_URL'", fix="Export DB_URL.", cause="It is unset.", cwd=notes)["pattern"]
    client.evolve("KeyError: 'DB_URL'", did_not_help=True, conversation="c", cwd=notes)
    rules = write(WORKSHOP / "shop" / "CLAUDE.md", INSTRUCTIONS)
    client.identity_slim(apply=True, cwd=rules.parent)
    client.guard_add("git push --force", "Others build on main.", cwd=rules.parent)
    client.demote(client.promote(pattern, force=True, cwd=rules.parent)["rule"])


def read_a_history(client):
    depot = repository(WORKSHOP / "depot", "git@example.invalid:acme/depot.git")
    commit(depot, "Number the docks\n\nDrivers mixed up their names.", {"docks.md": "Dock 1 is north."}, at=BEGAN + 120)
    git(depot, "mv", "docks.md", "bays.md")
    commit(depot, "Call them bays", at=BEGAN + 9000)
    client.mine(depot)
    edit = {"file_path": str(depot / "docks.md"), "old_string": "A", "new_string": "1"}
    talk = [claude("user", "Please number the docks.", 0, sessionId="s3"), *claude_work("s3", [edit], 1)]
    client.mine(write(WORKSHOP / "talk" / "depot.jsonl", lines(*(one | {"cwd": str(depot)} for one in talk))))
    client.wing_rename("depot", "yard")


def maintain(client):
    for text in ("Bills go out on Mondays.", "Note: bills go out on Mondays", "Bills never go out on Mondays."):
        client.add(text, wing="billing")
    client.add("The tax is 20% on books too.", wing="billing")
    for number in (11, 12):
        said = claude("user", "No, use pnpm.", number, sessionId=f"c{number}")
        client.mine(write(WORKSHOP / "talk" / f"c{number}.jsonl", lines(said)))
    [rule] = (item["id"] for item in client.review()["results"] if item["conversations"] == 2)
    client.review_accept(rule, everywhere=True)
    client.dismiss("nudge")
    for name in ("nightly", "weekly"):
        client.dmn_run(name)


def structure_of(client):
    """Without what changes by itself: time passes, and the workshop's files go."""
    memories = [
        {name: value for name, value in memory.items() if name not in ("freshness", "cautions")}
        | {"files": [file["path"] for file in memory["files"]]}
        for memory in client.memory_list()["results"]
    ]
    facts = client.kg_timeline()["facts"]
    links = [link for link in client.memory_graph()["edges"] if not link["strength"]]  # the DMN's are not exported
    patterns, guards = client.evolve_review()["patterns"], client.guard_list()["results"]
    return {"memories": memories, "facts": facts, "links": links, "patterns": patterns, "guards": guards}


def main():
    fixture = FIXTURES / f"format-{len(MIGRATIONS)}"
    if fixture.exists():
        sys.exit(f"{fixture} exists, and a released format never changes.")
    WORKSHOP.mkdir()
    try:
        with Cortex(WORKSHOP / "palace", TZ="UTC", HOME=str(WORKSHOP)) as cortex:
            cortex.configure("version: 1\nhistory:\n  keep_days: 36500\n")  # or its history would age away
            expected = live_a_little(cortex.start())
            cortex.client.export(WORKSHOP / "export.jsonl")
        shutil.copytree(cortex.home / "backups", fixture / "palace" / "backups")
        shutil.copytree(cortex.home / "reports", fixture / "palace" / "reports")
        for name in KEPT:
            shutil.copy(cortex.home / name, fixture / "palace")
        shutil.copy(WORKSHOP / "export.jsonl", fixture)
        write(fixture / "expected.json", json.dumps(expected, ensure_ascii=False, indent=1) + "\n")
    finally:
        shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
