"""How soon a long history is searchable by keyword, and what a new commit costs in it and in a short one.

python -m benchmarks.commits DATA [--commits 100000]

The messages are those of the real histories in DATA, drawn at random and numbered. Each changes 3 of 2,000 files.
"""

import argparse
import random
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import mean, median

import psutil

from benchmarks import measuring
from support import real_projects
from support.harness import Cortex, eventually, git
from support.repositories import commit

SHORT, FILES, NEW_COMMITS = 1000, 2000, 20
BEGAN = 1_400_000_000


def real_messages(data, work):
    logs = (
        git(real_projects.clone(data, name, work), "log", "--no-merges", "-z", "--format=%B")
        for name in real_projects.HISTORIES
    )
    return [message for log in logs for message in log.split("\0") if message]


def history(folder, messages, count):
    chance, stream = random.Random(0), []
    for number in range(count):
        message = f"mark{number} {chance.choice(messages)}".encode()
        stream.append(b"commit refs/heads/main\ncommitter A <a@example.invalid> %d +0000\n" % (BEGAN + 600 * number))
        stream.append(b"data %d\n%s\n" % (len(message), message))
        for file in chance.sample(range(FILES), 3):
            stream.append(b"M 644 inline src/%d/%d.txt\ndata 7\n%07d\n" % (file // 50, file, number))
    git(folder, "init", "--initial-branch=main")
    git(folder, "fast-import", stdin=b"".join(stream))
    git(folder, "reset", "--hard")
    return folder


is_found = partial(measuring.is_found, limit=1)


def new_commit(cortex, folder, word):
    """The seconds until a search finds it, and the processor time that the daemon and its git took for it."""
    daemon = psutil.Process(cortex.pid())
    commit(folder, f"Add {word}")
    before = sum(daemon.cpu_times()[:4])
    time.sleep(3)  # without questions, which would cost more than the commit
    cost = sum(daemon.cpu_times()[:4]) - before
    assert is_found(cortex.client, word)
    commit(folder, f"Add {word}again")
    return measuring.seconds(eventually, lambda: is_found(cortex.client, f"{word}again")), cost


def measure(work, messages, count):
    folder = history(work / f"history-{count}", messages, count)
    with Cortex(work / f"palace-{count}") as cortex:
        cortex.start().settle()
        began = time.perf_counter()
        cortex.client.watch(folder, wait=False)
        newest, oldest = (
            eventually(lambda number=number: is_found(cortex.client, f"mark{number} ")) and time.perf_counter() - began
            for number in (count - 1, 0)
        )
        print(f"{count:,} commits: the newest is found after {newest:.1f} s, and the oldest after {oldest:.1f} s")
    # With no model, so that the vectors that are still to come take no part in the times.
    with Cortex(work / f"palace-{count}") as cortex:
        cortex.configure(f"embedding:\n  model: {work / 'no-model'}\n")
        cortex.start().client.watch(folder)
        delay, cost = map(
            mean, zip(*(new_commit(cortex, folder, f"quokka{n}x") for n in range(NEW_COMMITS)), strict=True)
        )
        about = median(measuring.seconds(cortex.client.about, folder / "src" / "0" / f"{n}.txt") for n in range(20))
    print(
        f"  a new one is found after {delay:.2f} s and costs {1000 * cost:.0f} ms; `about` takes {1000 * about:.0f} ms"
    )
    return delay, cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--commits", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        messages = real_messages(arguments.data, Path(work))
        short, long = (measure(Path(work), messages, count) for count in (SHORT, arguments.commits))
    wait, cost = (one / other for one, other in zip(long, short, strict=True))
    print(f"A new commit, long history to short: {wait:.2f} times the wait, and {cost:.2f} times the cost")


if __name__ == "__main__":
    main()
