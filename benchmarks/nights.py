"""What the nightly run costs at 100,000 drawers, and what it does to searches meanwhile.

python -m benchmarks.nights DATA [--no-manuals]

Passages are real sentences, drawn at random. Their vectors are synthetic: the mean of their sentences' real ones.
"""

import argparse
import random
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import cycle, islice, takewhile
from pathlib import Path

import numpy as np

from benchmarks.questions import read_questions
from cortexd import Client
from cortexd.common.settings import Embedding
from cortexd.index import embedders
from cortexd.index.vectors import unit
from cortexd.layers import intake
from cortexd.mining.readers.markdown import plain
from tests.harness import Cortex, write
from tests.in_process import open_palace

PER_FILE = 20
SENTENCES_OF_A_PAGE = 12
REPEATED = 0.05


class Writer:
    """Each passage takes its sentences from one real page, so passages cluster by subject as real ones do."""

    def __init__(self, data):
        self.rng, self.written = random.Random(0), []
        self.manuals, self.talk = (self.pages(data / name / "corpus") for name in ("aws-docs", "locomo"))

    def pages(self, corpus):
        found = []
        for path in sorted(corpus.rglob("*.md")):
            sentences = sorted(set(re.findall(r"\b[A-Z][a-z][^.!?\n|`]{50,160}\.(?=\s)", plain(path.read_text()))))
            if len(sentences) >= SENTENCES_OF_A_PAGE:
                found.append(self.rng.sample(sentences, SENTENCES_OF_A_PAGE))
        return found

    def passage(self, pages):
        if self.written and self.rng.random() < REPEATED:
            return self.rng.choice(self.written[-500:])
        self.written.append("\n".join(self.rng.sample(self.rng.choice(pages), 4)))
        return self.written[-1]

    def sections(self, layer, count):
        pages = self.manuals if layer == "knowledge" else self.rng.choice([self.manuals, self.talk])
        return "".join(f"\n## Notes\n\n{self.passage(pages)}\n" for _ in range(count))


def build(home, folders, writer, drawers):
    """The text is mined as usual, and only the embedding cache is filled by hand."""
    model = embedders.load(Embedding(), lambda: None)
    sentences = sorted({sentence for page in writer.manuals + writer.talk for sentence in page})
    with ThreadPoolExecutor(2) as pool:
        vectors = dict(zip(sentences, pool.map(model.embed, sentences), strict=True))
    with closing(open_palace(home)) as palace:
        for folder, layer in folders.items():
            for number in range(drawers // PER_FILE // len(folders)):
                write(folder / f"room{number % 20}" / f"{number}.md", writer.sections(layer, PER_FILE))
            intake.mine(palace, intake.Caller(), [str(folder)], intake.Options(layer=layer), watch=True)
        with palace.store.read() as db:
            texts = dict(db.execute("SELECT vector_hash, text FROM drawers"))
        known = {key: [vectors[line] for line in text.split("\n") if line in vectors] for key, text in texts.items()}
        palace.indexer.cache.put(model.key, {key: unit(np.sum(some, 0)) for key, some in known.items() if some})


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
    times = []
    for question in questions:
        began = time.perf_counter()
        client.search(question)
        times.append(time.perf_counter() - began)
    return times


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
        layers = ["recall"] * 5 + ["recall" if arguments.no_manuals else "knowledge"] * 5
        folders = {Path(scratch).resolve() / f"wing{number}": layer for number, layer in enumerate(layers)}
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
