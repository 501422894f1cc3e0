"""Kills a busy daemon at random moments, and crowds it with clients. The benchmarks run both for longer."""

import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, cycle, islice

from cortexd import Client, CortexError
from cortexd.store.backups.repository import BackupRepository
from support.harness import paragraphs, write

ACTIONS = ("add", "mine", "backup", "rollback")
_LONGEST_WAIT_SECONDS = 1.0


def fill(cortex, folder):
    """Over 1,000 vectors, since Chroma writes its graph to disk only then. Repeats cost no embedding."""
    for number in range(11):
        write(folder / f"bulk{number}.md", paragraphs(100))
    return cortex.client.watch(folder)


class Kills:
    """Each step says what the palace will hold if it is acknowledged. One that is cut off may go either way."""

    def __init__(self, cortex, folder, seed):
        self.cortex, self.folder, self.rng = cortex, folder, random.Random(seed)
        self.numbers = count()
        fill(cortex, folder / "bulk")
        self.texts = self.in_flight = self.stored()
        self.backups = {cortex.client.backup()["id"]: self.texts}
        self.acknowledged, self.cut_off = Counter(), Counter()

    def stored(self):
        return Counter(self.cortex.texts())

    def add(self, client):
        text = f"Memory {next(self.numbers)}."
        self.in_flight = self.texts + Counter([text])
        client.add(text)

    def mine(self, client):
        folder = self.folder / f"mine{next(self.numbers)}"
        texts = [f"File {number} of {folder.name}." for number in range(20)]
        for number, text in enumerate(texts):
            write(folder / f"{number}.txt", text)
        self.in_flight = self.texts + Counter(texts)
        client.mine(folder)

    def backup(self, client):
        self.backups[client.backup(full=self.rng.random() < 0.3)["id"]] = self.texts

    def rollback(self, client):
        point = self.rng.choice(sorted(self.backups))
        self.in_flight = self.backups[point]
        self.backups[client.rollback(point)["backup"]] = self.texts

    def _work_until_killed(self, action):
        with Client(self.cortex.home, autostart=False) as client:
            try:
                while True:
                    getattr(self, action)(client)
                    self.texts = self.in_flight
                    self.acknowledged[action] += 1
            except CortexError as error:
                assert error.reason == "unavailable", error  # noqa: PT017
                self.cut_off[action] += "before it answered" in error.message

    def round(self, action):
        with ThreadPoolExecutor() as pool:
            work = pool.submit(self._work_until_killed, action)
            time.sleep(self.rng.uniform(0.01, _LONGEST_WAIT_SECONDS))
            self.cortex.kill()
            work.result()
        health = self.cortex.start().client.health()
        assert health["ok"], health
        self.cortex.settle()
        found = self.stored()
        assert found in (self.texts, self.in_flight), (action, self.texts - found, found - self.in_flight)
        repository = BackupRepository(str(self.cortex.home / "backups"), time.time)
        assert self.backups.keys() <= set(repository.ids())
        if action == "rollback" and found != self.texts:  # it went through, so what it replaced must be saved
            newest = repository.rows(repository.newest_good(lambda backup: backup.trigger == "rollback"))
            assert Counter(row.fields["text"] for row in newest if row.table == "drawers") == self.texts
        self.texts = self.in_flight = found

    def run(self, rounds):
        for action in islice(cycle(ACTIONS), rounds):
            self.round(action)
        return self


def crowd(cortex, folder, *, clients, steps, seed):
    """All start at once, each with a mix of calls. Returns the notes that are left."""
    start = threading.Barrier(clients)

    def converse(number):
        rng, kept = random.Random(seed * 1000 + number), {}
        with Client(cortex.home, autostart=False) as client:
            start.wait()
            for step in range(steps):
                text = f"Crowd note NOTE-{number}x{step}."
                added = client.add(text, wing="crowd")
                assert client.search(f"NOTE-{number}x{step}")["results"][0]["id"] == added["id"]
                kept[added["id"]] = text
                match rng.randrange(6):
                    case 0:
                        client.undo(added["operation"])
                        del kept[added["id"]]
                    case 1:
                        client.forget(added["id"])
                        del kept[added["id"]]
                    case 2:
                        assert client.backup_verify(client.backup()["id"])["ok"]
                    case 3:
                        assert client.mine(write(folder / f"{number}-{step}.txt", f"File {number} {step}"))["drawers"]
                    case _:
                        assert client.pin(added["id"])["drawers"] == 1
        return kept

    with ThreadPoolExecutor(clients) as pool:
        expected = {drawer: text for kept in pool.map(converse, range(clients)) for drawer, text in kept.items()}
    assert {drawer["id"]: drawer["text"] for drawer in cortex.drawers(wing="crowd")} == expected
    cortex.settle()
    assert (health := cortex.client.health())["ok"], health
    return expected
