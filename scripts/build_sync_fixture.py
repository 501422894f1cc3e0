"""Builds a sync folder and one machine's palace, for later releases to prove that they still read both.

python -m scripts.build_sync_fixture

Run it once for each new format of the folder or of sync.db. It never replaces a fixture that is there.
"""

import json
import shutil
import sys

from cortexd.sync.folder import SYNC_FORMAT
from scripts.build_fixture import FIXTURES, TALK, WORK, WORKSHOP
from support.harness import write
from support.machines import Machines
from support.transcripts import lines

KEPT = ("cortex.db", "purged.json", "sync.db", "sync.key")


def fill(machines):
    laptop, desktop = machines.connected("laptop", "desktop")
    client = laptop.client
    client.mine(write(laptop.home / "logs" / "s1.jsonl", lines(*TALK, *WORK)).parent)
    note, forgotten, purged = (client.add(text, wing="shop")["id"] for text in ("Ship on Tuesdays.", "Old.", "Wrong."))
    task = client.memory_add("task", "Index the cart", rationale="It is slow", tags=["db"], wing="shop")["id"]
    client.memory_link(task, note, "about", metadata={"weight": 2})
    client.kg_add("cart", "runs_on", "Postgres", valid_from="2024-01-01", wing="shop")
    client.guard_add("git push --force", "Use a lease.", wing="shop")
    client.dismiss(note)
    machines.settle()
    client.forget(forgotten)
    client.forget(purged, purge=True)
    for machine in (laptop, desktop):
        machine.client.memory_update(task, status=f"with the {machine.name}")
    machines.settle()
    return laptop


def main():
    target = FIXTURES / f"sync-{SYNC_FORMAT}"
    if target.exists():
        sys.exit(f"{target} is there already.")
    shutil.rmtree(WORKSHOP, ignore_errors=True)
    machines = Machines(WORKSHOP)
    laptop = fill(machines)
    write(target / "expected.json", json.dumps(laptop.texts(), indent=1) + "\n")
    for machine in machines.all:
        machine.close()
    shutil.copytree(laptop.folder, target / "folder")
    for name in KEPT:
        write(target / "palace" / name, (laptop.home / "palace" / name).read_bytes())
    shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
