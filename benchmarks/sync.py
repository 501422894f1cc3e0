"""What it costs to join a palace of 1,000 drawers and one of 100,000, and what one change costs in each.
Before that, whether conversations that two machines have both read count once.

python -m benchmarks.sync DATA

The drawers are real conversations and what was learned from them. The join is a real daemon's, which embeds meanwhile.
"""

import argparse
import logging
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import structlog

from benchmarks import measuring
from cortexd.store.database import connect, scalar
from support.harness import Cortex, files_under, write
from support.in_process import LocalClient, open_palace, syncer_of
from support.machines import scratch_machines
from support.real_projects import many_conversations

CONVERSATIONS = (16, 1630)
CHANGES = 200
NOTE = "The invoices of quokkacorp go to Postgres."


def megabytes(*paths):
    return sum(path.stat().st_size for path in paths) / 2**20


def change_costs(here, there, folder):
    """The bytes that are written include those of the files that get joined."""
    costs = []
    for number in range(CHANGES):
        before = set(folder.iterdir())
        here.memory_add("task", f"Task {number}", wing="shop")
        sending = measuring.seconds(here.sync)
        written = 2**20 * megabytes(*set(folder.iterdir()) - before)
        costs.append((sending, measuring.seconds(there.sync), written, measuring.seconds(there.sync)))
    sending, taking, written, idle = zip(*costs, strict=True)
    return {
        "send one change, median ms": 1000 * median(sending),
        "take it, median ms": 1000 * median(taking),
        "bytes written for it, mean": sum(written) / CHANGES,
        "a round with nothing new, median ms": 1000 * median(idle),
    }


def measure(data, scratch, conversations):
    folder, figures = scratch / "folder", {}
    with closing(open_palace(scratch / "first")) as first:
        here = LocalClient(first)
        here.mine(many_conversations(data, scratch, conversations)[0])
        here.add(NOTE, wing="shop")
        figures["drawers"] = here.list()["total"]
        figures["init, s"] = measuring.seconds(here.sync_init, folder)
        with Cortex(scratch / "second") as second:
            second.start()
            key = Path(first.paths.sync_key).read_text()
            joining = measuring.seconds(second.json, "sync", "join", folder, "--key", key)
            figures["join, until found by keyword, s"] = joining + measuring.seconds(second.top, "quokkacorp")
            assert second.top("quokkacorp")["text"] == NOTE
            figures["drawers that came"] = second.client.list()["total"]
        figures["the folder, MB"] = megabytes(*files_under(folder))
        for name in ("sync.db", "cortex.db"):
            with closing(connect(str(scratch / "first" / name), "ro")) as db:
                pages = scalar(db, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
            figures[f"{name}, MB"] = pages / 2**20
        with closing(open_palace(scratch / "second")) as joined:
            there = LocalClient(joined)
            for client in (there, here, there):
                client.sync()
            figures |= change_costs(here, there, folder)
            for palace in (first, joined):
                syncer_of(palace).stop()
    return figures


def counts(machine):
    with machine.palace.store.read() as db:
        sql = "SELECT kind, count(DISTINCT coalesce(part_of, id)) FROM drawers GROUP BY 1"
        found = dict(db.execute(sql).fetchall())
        found["mentions"] = db.execute("SELECT sum(mentions) FROM memories WHERE speaker NOT NULL").fetchone()[0]
    return found | {"failures": len(machine.memory()["failures"]), "conflicts": len(machine.conflicts())}


def overlap(data):
    """What two machines end with, beside one palace that has read all the conversations."""
    corpus = sorted((data / "conversations" / "corpus").absolute().glob("*/*.jsonl"))

    def mine(machine, paths):
        machine.clock.now = time.time()
        for path in paths:
            write(machine.home / "logs" / path.parent.name / path.name, path.read_bytes())
        machine.client.mine(machine.home / "logs")

    with scratch_machines() as machines:
        mine(alone := machines.new("alone"), corpus)
        found = {"one palace": counts(alone)}
    for name, ours, theirs, in_turn in [
        ("both read all, at once", corpus, corpus, False),
        ("both read all, in turn", corpus, corpus, True),
        ("each read half", corpus[::2], corpus[1::2], False),
    ]:
        with scratch_machines() as machines:
            laptop, desktop = machines.connected("laptop", "desktop")
            mine(laptop, ours)
            if in_turn:
                desktop.clock.now = time.time()
                machines.settle()
            mine(desktop, theirs)
            machines.settle()
            assert laptop.memory() == desktop.memory()
            found[name] = counts(laptop)
    print(f"| | {' | '.join(found)} |\n|{'---|' * (len(found) + 1)}")
    for row in found["one palace"]:
        print(f"| {row} | {' | '.join(f'{column.get(row, 0):,}' for column in found.values())} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    structlog.configure(wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR))
    overlap(data)
    results = []
    for conversations in CONVERSATIONS:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(measure(data, Path(scratch).resolve(), conversations))
    print("| | small | large | ratio |\n|---|---|---|---|")
    for name, small in results[0].items():
        print(f"| {name} | {small:,.1f} | {results[1][name]:,.1f} | {results[1][name] / small:.2f} |")


if __name__ == "__main__":
    main()
