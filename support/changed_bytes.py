"""Changes one byte of a store at a time, and sees what its daemon serves after the next check."""

import random
import shutil
import sqlite3
from collections import Counter
from contextlib import closing, suppress

from cortexd import CortexError
from cortexd.store import checksums, rows
from cortexd.store.operations import BOOKKEEPING
from support.harness import overwrite, paragraphs, write
from support.transcripts import claude, claude_work, lines


def _live_a_day(client, folder, day):
    """Everything but the notes file is then held by the palace alone."""
    for number in range(10):
        client.add(f"On day {day} we paid {100 + number} euros for part {number}. " * 4, wing="shop")
        client.memory_add("decision", f"Use port {8000 + number} on day {day}", content="It is free.", wing="shop")
        client.kg_add(f"part {day}-{number}", "costs", f"{100 + number} euros", wing="shop")
    client.forget(client.add(f"A mistake of day {day}.", wing="shop")["id"])
    talk = [
        claude(("user", "assistant")[n % 2], f"Turn {n} of day {day}: it is {n} euros. " * 6, 100 * day + n)
        for n in range(30)
    ]
    work = claude_work(
        f"s{day}", [("make", f"a.c:1:1: fatal error: uv{day}.h: No such file"), "apt install libuv1-dev", "make"]
    )
    for name, records in (("talk", talk), ("work", work)):
        client.mine(transcript := write(folder / f"{name}{day}.jsonl", lines(*records)), wing="shop")
        transcript.unlink()


def content(path):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as db:
        found = (row for table in checksums.TABLES for row in rows.read_table(db, table))
        return {row[1:3]: {name: row.fields[name] for name in row.fields.keys() - BOOKKEEPING} for row in found}


def served(client):
    """The drawers that listing and searching give. A refusal is no wrong answer."""
    found = []
    for call in (lambda: client.list(limit=10**6), lambda: client.search("euros port part topic", limit=200)):
        with suppress(CortexError):
            found += call()["results"]
    return {tuple(drawer[name] for name in ("id", "wing", "kind", "text", "timestamp")) for drawer in found}


class ChangedBytes:
    """Two days are in a backup, and a third came after it."""

    def __init__(self, cortex, folder, seed):
        self.cortex, self.rng, self.outcomes = cortex, random.Random(seed), Counter()
        self.store, self.saved = cortex.home / "cortex.db", folder / "saved"
        client = cortex.start().client
        client.mine(write(folder / "notes" / "notes.md", paragraphs(20)))
        for day in (1, 2, 3):
            if day == 3:
                client.backup()
                self.backed_up = content(self.store)
            _live_a_day(client, folder / "talks", day)
        cortex.settle()
        self.drawers = served(client)
        cortex.stop()
        self.rows = content(self.store)
        shutil.copytree(cortex.home, self.saved)

    def places(self, count):
        """Seeded places in the file. Its zeros are nearly all free space, where a change shows nothing."""
        return self.rng.sample([at for at, byte in enumerate((self.saved / "cortex.db").read_bytes()) if byte], count)

    def round(self, place):
        shutil.rmtree(self.cortex.home)
        shutil.copytree(self.saved, self.cortex.home)
        overwrite(self.store, place, bytes([self.store.read_bytes()[place] ^ self.rng.randrange(1, 256)]))
        client = self.cortex.start().client
        health = client.health()
        assert served(client) <= self.drawers, place
        outcome = "mended unasked" if health["notices"] else "of no effect"
        if not health["checks"][0]["ok"]:
            outcome, health = "reported, and mended by --repair", client.health(repair=True)
        if not health["checks"][0]["ok"]:
            outcome = "reported, and rolled back"
            client.rollback()
        self.cortex.stop()
        found = content(self.store)
        differing = {key for key in self.rows if found.get(key) != self.rows[key]}
        of_history = {key for key in differing if key[0] in ("changes", "operations")}
        # A document that was lost comes back bare, to hold its drawers.
        remaining = (key for key in differing - of_history if key in found and key[0] != "documents")
        assert all(found[key] == self.backed_up.get(key) for key in remaining), (place, health["notices"])
        loss = "; some of the last day was lost" if differing - of_history else "; an undo was lost" * bool(differing)
        self.outcomes[outcome + loss] += 1

    def run(self, count):
        for place in self.places(count):
            self.round(place)
        return self.outcomes
