"""What the nightly run costs at 100,000 drawers, and what it does to searches meanwhile.

python -m benchmarks.nights DATA [--no-manuals]

Passages are real sentences, drawn at random. Their vectors are synthetic: the mean of their sentences' real ones.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, takewhile
from pathlib import Path

import numpy as np

from benchmarks import measuring
from benchmarks.synthetic import Writer, build, ten_wings
from cortexd import Client
from support.harness import Cortex
from support.questions import read_questions


def change(cortex, folders, writer, drawers):
    """New passages go to random places in files, which moves the lines of those below."""
    files = [(path, layer) for folder, layer in folders.items() for path in sorted(folder.rglob("*.md"))]
    for path, layer in writer.rng.sample(files, drawers // 2):
        parts = path.read_text().split("\n## ")
        at = writer.rng.randrange(1, len(parts))
        path.write_text("\n## ".join(parts[:at]) + writer.sections(layer, 2) + "\n## ".join(["", *parts[at:]]))
    time.sleep(2)
    cortex.settle(900)


def search_times(client, questions):
    return [measuring.seconds(client.search, question) for question in questions]


def night(cortex, label, questions=()):
    """Gives its seconds. With questions, one client asks them back to back all through it."""

    def run():
        with Client(cortex.home) as client:
            began = time.perf_counter()
            return client.dmn_run("nightly")["runs"][0], time.perf_counter() - began

    with ThreadPoolExecutor() as pool:
        running = pool.submit(run)
        times = search_times(cortex.client, takewhile(lambda _: not running.done(), cycle(questions)))
    result, seconds = running.result()
    print(f"{label}: {seconds:.1f} s")
    for job in result["jobs"]:
        print(f"  {job['seconds']:7.2f} s  {job['job']}: {job['summary']}")
    if not result["ok"]:
        raise SystemExit("A job failed.")
    return seconds, times


def describe(times, idle):
    median, p95 = np.percentile(times, [50, 95])
    ratio = p95 / np.percentile(idle, 95)
    return f"{len(times)} searches, median {median * 1000:.0f} ms, p95 {p95 * 1000:.0f} ms ({ratio:.2f} times idle)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--drawers", type=int, default=100_000)
    parser.add_argument("--no-manuals", action="store_true", help="all in the recall layer, so nothing to connect")
    arguments = parser.parse_args()
    writer, drawers = Writer(arguments.data), arguments.drawers
    questions = [question for question, _ in read_questions(arguments.data / "aws-docs")]
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        folders = ten_wings(Path(scratch), manuals=not arguments.no_manuals)
        build(cortex.home, folders, writer, drawers)
        print(f"{cortex.start().settle(1800)['drawers']:,} drawers")
        first, _ = night(cortex, "the first night")
        night(cortex, "straight after it")
        for _ in range(3):
            change(cortex, folders, writer, drawers // 100)
            print(f"  = {night(cortex, 'a night with 1% change')[0] / first:.1%} of the first")

        search_times(cortex.client, questions)
        idle = search_times(cortex.client, islice(cycle(questions), 200))
        print(f"idle: {describe(idle, idle)}")
        busy = []
        for _ in range(3):
            change(cortex, folders, writer, drawers // 100)
            busy += night(cortex, "a night with 1% change, and searches", questions)[1]
        print(f"during those nights: {describe(busy, idle)}")
        cortex.client.rollback(cortex.client.backup_list()["backups"][-1]["id"])  # which makes the next night a first
        cortex.settle(1800)
        print(f"during it: {describe(night(cortex, 'a first night, and searches', questions)[1], idle)}")


if __name__ == "__main__":
    main()
