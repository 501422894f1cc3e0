"""What safety costs on the AWS manuals: backups, rollback, purge, export, and an `add` as the palace grows.

python -m benchmarks.backups DATA
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path

from cortexd import Client
from support.harness import Cortex, files_under
from support.questions import read_questions

DAYS = 30
COPIES = 7


def timed(action, *arguments, **options):
    began = time.perf_counter()
    result = action(*arguments, **options)
    return time.perf_counter() - began, result


def copy_of(manuals, folder):
    return shutil.copytree(manuals / "corpus", folder, copy_function=shutil.copyfile)


def add_cost(cortex):
    size = cortex.settle(600)["drawers"]
    times = [timed(cortex.client.add, f"Note {number} at {size} drawers.", wing="notes")[0] for number in range(60)]
    print(f"add at {size:,} drawers: median {statistics.median(times) * 1000:.1f} ms")


def costs(cortex, questions):
    client, drawers = cortex.client, cortex.settle(600)["drawers"]
    seconds, full = timed(client.backup, full=True)
    print(f"at {drawers:,} drawers, store {(cortex.home / 'cortex.db').stat().st_size / 2**20:.1f} MB:")
    print(f"  full backup: {seconds:.1f} s, {full['size_bytes'] / 2**20:.1f} MB")
    doomed = client.add("A note to purge.")
    print(f"  differential backup: {timed(client.backup)[0]:.1f} s")

    def searches():
        times = sorted(timed(client.search, text)[0] for text, _ in islice(cycle(questions), 100))
        return f"median {times[50] * 1000:.0f} ms, p95 {times[95] * 1000:.0f} ms"

    searches()
    print(f"  search when idle: {searches()}")
    with ThreadPoolExecutor() as pool, Client(cortex.home) as other:
        made, searching = [], pool.submit(searches)
        while not searching.done():
            made.append(other.backup(full=True)["id"])
    print(f"  search during full backups: {searching.result()}")
    client.backup_prune(made)

    client.forget(wing=client.status()["wings"][0]["name"])
    embedded = cortex.settle(600)["index"]["embedded"]
    seconds, result = timed(client.rollback)
    embedded = cortex.settle(600)["index"]["embedded"] - embedded
    print(f"  rollback of {result['restored']:,} forgotten drawers: {seconds:.1f} s, {embedded} embedded")
    print(f"  health: {timed(client.health)[0]:.1f} s")
    seconds, _ = timed(client.forget, doomed["id"], purge=True)
    backups = client.status()["backups"]
    print(f"  purge, with {backups} backups: {seconds:.1f} s, and {timed(cortex.settle, 900)[0]:.0f} s to reindex")


def month(cortex, corpus):
    """Each day a line goes into random places until 1% of the drawers are new. Searches count accesses too."""
    rng, client = random.Random(0), cortex.client
    files = sorted(corpus.rglob("*.md"))
    weights, a_day = [path.stat().st_size for path in files], cortex.settle()["drawers"] // 100
    words = files[0].read_text().split()
    for _ in range(DAYS):
        for path in rng.choices(files, weights, k=a_day):
            lines = path.read_text().split("\n")
            lines.insert(rng.randrange(len(lines)), " ".join(rng.choices(words, k=8)))
            path.write_text("\n".join(lines))
        for _ in range(10):
            client.search(" ".join(rng.choices(words, k=4)))
        time.sleep(1)
        cortex.settle(300)
        client.backup()
    size, store = (
        sum(map(len, files_under(cortex.home / "backups").values())),
        (cortex.home / "cortex.db").stat().st_size,
    )
    backups = client.backup_list()["backups"]
    print(f"{len(backups)} daily backups, {sum(not backup['base'] for backup in backups)} of them full:", end=" ")
    print(f"{size / 2**20:.1f} MB, {size / store:.2f} times the store")
    client.backup(full=True)
    client.backup_prune([backup["id"] for backup in backups])


def move(cortex, scratch):
    seconds, _ = timed(cortex.client.export, scratch / "all.jsonl")
    with Cortex(scratch / "imported") as second:
        cortex.stop()
        second.home.mkdir()
        shutil.copy(cortex.home / "embeddings.db", second.home)  # or the time would be the model's
        more, result = timed(second.start().client.import_, scratch / "all.jsonl")
        is_equal = second.drawers() == cortex.start().drawers()
        again = second.client.import_(scratch / "all.jsonl")["drawers"]
    print(f"export {seconds:.1f} s, import {more:.0f} s with {result['embedded']} embedded;", end=" ")
    print(f"equal: {is_equal}; a second import adds {again}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    manuals = parser.parse_args().data / "aws-docs"
    with tempfile.TemporaryDirectory() as folder, Cortex(Path(folder) / "palace") as cortex:
        scratch, questions = Path(folder).resolve(), read_questions(manuals)
        add_cost(cortex.start())
        cortex.client.watch(corpus := copy_of(manuals, scratch / "corpus"))
        add_cost(cortex)
        month(cortex, corpus)
        move(cortex, scratch)
        costs(cortex, questions)
        for number in range(1, COPIES):
            cortex.client.mine(copy_of(manuals, scratch / f"copy{number}"))
        add_cost(cortex)
        costs(cortex, questions)


if __name__ == "__main__":
    main()
