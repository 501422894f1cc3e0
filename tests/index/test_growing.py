"""Promise: Chroma is loaded only for a palace that has outgrown a scan, and is written in batches."""

import os
import random
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from cortexd.common.progress import Caller
from cortexd.common.settings import IndexSettings, Settings
from cortexd.index import audit, queue
from cortexd.palace import await_vectors
from support.harness import eventually, paragraphs, write
from support.in_process import LocalClient, add

KITTEN = "The kitten was taken to the veterinarian."
VIOLIN = "The violin string snapped."


def has_loaded_chroma(cortex):
    worker = psutil.Process(cortex.settle()["index"]["worker_pid"])
    return any("chromadb" in part.path for part in worker.memory_maps())


def unflushed(cortex):
    with closing(sqlite3.connect(cortex.home / "cortex.db")) as db:
        return len(queue.unflushed_drawers(db))


@pytest.mark.skipif(not psutil.LINUX, reason="it reads a process's memory map")
def test_chroma_comes_when_a_palace_outgrows_a_scan_and_goes_when_it_has_shrunk(unforked, unstarted, notes):
    unstarted.configure("index:\n  scan_limit: 300\n")
    client = unstarted.start().client
    client.add(KITTEN)
    client.mine(write(notes / "a.md", paragraphs(299)))
    assert client.health()["ok"]
    assert client.dmn_run("nightly")["ok"]
    assert (has_loaded_chroma(unstarted), [*unstarted.home.glob("index/*")]) == (False, [])

    client.add(VIOLIN)
    eventually(lambda: [*unstarted.home.glob("index/*/chroma.sqlite3")])
    answer = client.search("animal doctor")
    assert (answer["results"][0]["text"], answer["mode"], answer["notices"]) == (KITTEN, "hybrid", [])
    assert (has_loaded_chroma(unstarted), client.health()["ok"], unstarted.settle()["index"]["embedded"]) == (
        True,
        True,
        301,
    )

    client.forget(source=notes / "a.md")
    unstarted.stop()
    assert not has_loaded_chroma(unstarted.start())
    assert ([*unstarted.home.glob("index/*")], unstarted.top("orchestra")["text"]) == ([], VIOLIN)
    assert unstarted.settle()["index"]["embedded"] == 0


def test_what_waits_for_a_batch_is_found_and_outlasts_a_kill(unstarted, notes):
    unstarted.configure("index:\n  scan_limit: 0\n")
    client = unstarted.start().client
    client.mine(write(notes / "a.md", paragraphs(100) * 16))  # too many for a room that is always scanned
    client.health()
    client.mine(write(notes / "a.md", f"{paragraphs(100) * 16}## Pets\n\n{KITTEN}\n"))
    assert (unflushed(unstarted), KITTEN in unstarted.top("animal doctor")["text"]) == (1, True)

    folders, worker = set(unstarted.home.glob("index/*")), unstarted.settle()["index"]["worker_pid"]
    unstarted.kill()
    eventually(lambda: not psutil.pid_exists(worker))
    assert KITTEN in unstarted.start().top("animal doctor")["text"]
    eventually(lambda: unflushed(unstarted) == 0)
    assert (set(unstarted.home.glob("index/*")), unstarted.client.health()["ok"]) == (folders, True)


def test_a_small_palace_gets_a_new_worker_after_a_crash(cortex):
    cortex.client.add(KITTEN)
    os.kill(worker := cortex.settle()["index"]["worker_pid"], signal.SIGKILL)
    eventually(lambda: cortex.client.status()["index"]["worker_pid"] not in (worker, None))
    assert (cortex.settle()["index"]["embedded"], cortex.top("animal doctor")["text"]) == (1, KITTEN)


@pytest.mark.parametrize("seed", range(3))
def test_chroma_ends_with_each_drawer_whenever_it_is_flushed(palace, model_folder, seed):
    palace.configure(Settings(index=IndexSettings(scan_limit=5)))
    palace.indexer.start()
    rng, client, ids = random.Random(seed), LocalClient(palace), []
    for step in range(60):
        chance = rng.random()
        if chance < 0.5 or len(ids) < 10:
            ids.append(add(palace, f"Note {step} is about {rng.random()}.")["id"])
        elif chance < 0.7:
            client.memory_update(rng.choice(ids), content=f"Reworded in step {step}.")
        elif chance < 0.9:
            client.forget(ids.pop(rng.randrange(len(ids))))
        else:
            with palace.indexer.session() as session:
                session.flush()
    await_vectors(palace, Caller(is_waiting=lambda: True), None)
    with palace.indexer.session() as session:
        eventually(lambda: session.generation)
        found = (audit.full_check(session), session.count())
    assert found == (None, len(ids))
