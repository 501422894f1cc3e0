"""The main job on the AWS manuals: index, answer, follow edits, and survive kill -9.

python -m benchmarks.main_job DATA
"""

import argparse
import random
import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.questions import pages_found, read_questions
from tests.harness import Cortex, eventually

EDITS = 40


def index(cortex, corpus):
    began = time.monotonic()
    with ThreadPoolExecutor() as pool:
        init = pool.submit(cortex.json, "init", corpus)
        while not (status := cortex.client.status())["drawers"] or status["pending_files"]:
            time.sleep(0.25)
        print(f"searchable by keyword: {time.monotonic() - began:.1f} s")
        result = init.result()
    print(f"fully indexed: {time.monotonic() - began:.0f} s, {result['files']} files, {result['drawers']} drawers")
    print(f"pending: {cortex.client.status()['pending']}")


def answer(cortex, questions):
    times = []

    def search(question):
        began = time.perf_counter()
        cortex.client.search(question)
        times.append(time.perf_counter() - began)
        return [hit["source"] for hit in cortex.client.search(question, limit=50)["results"]]

    print(f"of {len(questions)} questions, page among the first k files: {pages_found(questions, search)}")
    print(f"search over the socket: median {statistics.median(times) * 1000:.0f} ms")


def crash(scratch, corpus, undisturbed):
    with Cortex(scratch / "crashed") as cortex, ThreadPoolExecutor() as pool:
        pool.submit(cortex.start().run, "init", corpus)
        eventually(lambda: cortex.client.status()["drawers"] > len(undisturbed) / 3)
        cortex.kill()
        cortex.start()
        eventually(lambda: time.sleep(1) or cortex.client.status()["index"]["embedded"] > 1500, 600)
        cortex.kill()
        cortex.start().json("init")
        cortex.json("remine")
        same = {d["id"]: d for d in cortex.drawers()} == {d["id"]: d for d in undisturbed}
        print(
            f"kill -9 while reading, then while embedding: same drawers {same}, healthy {cortex.client.health()['ok']}"
        )


def edit(cortex, corpus):
    rng = random.Random(0)
    files = sorted(corpus.rglob("*.md"), key=lambda path: (-path.stat().st_size, path))
    delays, embedded = [], []
    for number, path in enumerate(files[:5] + rng.sample(files[5:], EDITS - 5)):
        lines = path.read_text().split("\n")
        marker = f"EDIT-{1000 + number}"
        lines.insert(rng.randrange(1, len(lines)), f"A new line about {marker}.")
        before = cortex.settle()["index"]["embedded"]
        began = time.monotonic()
        path.write_text("\n".join(lines))
        eventually(lambda m=marker: any(m in hit["text"] for hit in cortex.client.search(m, limit=1)["results"]))
        delays.append(time.monotonic() - began)
        embedded.append(cortex.settle()["index"]["embedded"] - before)
    print(f"edit until found: median {statistics.median(delays):.2f} s, worst {max(delays):.2f} s")
    print(f"passages embedded for an edit: mean {statistics.mean(embedded):.1f}, worst {max(embedded)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    manuals = parser.parse_args().data / "aws-docs"
    with tempfile.TemporaryDirectory() as folder, Cortex(Path(folder) / "palace") as cortex:
        corpus = shutil.copytree(manuals / "corpus", Path(folder) / "corpus", copy_function=shutil.copyfile)
        cortex.start().json("init")
        index(cortex, corpus)
        answer(cortex, read_questions(manuals))
        cortex.json("remine")
        began = time.monotonic()
        print(f"unchanged remine: {cortex.client.remine()['embedded']} embedded, {time.monotonic() - began:.2f} s")
        crash(Path(folder), corpus, cortex.drawers())
        edit(cortex, corpus)


if __name__ == "__main__":
    main()
