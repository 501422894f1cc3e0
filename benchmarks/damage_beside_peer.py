"""The cost of an `add`, and recall after a Chroma file is cut in half, beside MemPalace in one run.

python -m benchmarks.damage_beside_peer DATA PEER_VENV
"""

import argparse
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from benchmarks.measuring import seconds
from support.harness import Cortex
from support.peer import Peer
from support.questions import pages_found, read_questions

MANUALS = ("amazon-forecast-developer-guide", "aws-lambda-developer-guide")
NOTES = [f"We decided that service {number} keeps its invoices in Postgres." for number in range(30)]

PEER_ADDS = """
import json, sys, time
from mempalace.miner import add_drawer
from mempalace.palace import get_collection
collection, times = get_collection(sys.argv[1]), []
for number, note in enumerate(json.loads(sys.argv[2])):
    began = time.perf_counter()
    add_drawer(collection, "notes", "general", note, "notes", number, "benchmark")
    times.append(time.perf_counter() - began)
print(json.dumps(times))
"""

PEER_SEARCHES = """
import json, sys
from mempalace.searcher import search_memories
def sources(question):
    found = search_memories(question, sys.argv[1], n_results=50, candidate_strategy="union")
    return [hit["source_path"] for hit in found.get("results", [])]
print(json.dumps({question: sources(question) for question in json.loads(sys.argv[2])}))
"""


def cut_in_half(folder):
    largest = max(folder.rglob("data_level0.bin"), key=os.path.getsize)
    os.truncate(largest, largest.stat().st_size // 2)


def measure_cortexd(scratch, corpus, questions):
    with Cortex(scratch / "palace") as cortex:

        def found():
            def search(text):
                return [hit["source"] for hit in cortex.client.search(text, limit=50)["results"]]

            return pages_found(questions, search)[5]

        cortex.configure("index:\n  scan_limit: 0\n")  # or so small a palace would have no Chroma to damage
        cortex.start().client.mine(corpus)
        add = statistics.median(seconds(cortex.client.add, note) for note in NOTES)
        before = found()
        cortex.client.health()  # which flushes
        cortex.stop()
        cut_in_half(cortex.home / "index")
        rebuild = seconds(lambda: cortex.start().settle(600))
        print(f"cortexd rebuilt its index unasked, {rebuild:.0f} s from its start")
        return add, before, found()


def measure_peer(peer, corpus, questions):
    def ask(code, argument):
        output, _ = peer.python(code, json.dumps(argument)).communicate()
        return json.loads(output.splitlines()[-1])

    def found():
        return pages_found(questions, ask(PEER_SEARCHES, [text for text, _ in questions]).get)[5]

    peer.run("mine", corpus, "--wing", "manual")
    add, before = statistics.median(ask(PEER_ADDS, NOTES)), found()
    cut_in_half(peer.palace)
    return add, before, found()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_venv", type=Path)
    arguments = parser.parse_args()
    manuals = arguments.data / "aws-docs"
    questions = [(text, page) for text, page in read_questions(manuals) if page.startswith(MANUALS)]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        for name in MANUALS:
            shutil.copytree(manuals / "corpus" / name, scratch / "corpus" / name, copy_function=shutil.copyfile)
        ours = measure_cortexd(scratch, scratch / "corpus", questions)
        theirs = measure_peer(Peer(scratch, arguments.peer_venv), scratch / "corpus", questions)
    print(f"add, median: cortexd {ours[0] * 1000:.1f} ms, MemPalace {theirs[0] * 1000:.1f} ms")
    print(f"MemPalace ÷ cortexd: {theirs[0] / ours[0]:.1f}")
    for name, (_, before, after) in (("cortexd", ours), ("MemPalace", theirs)):
        print(
            f"{name}: page in the first five for {before} of {len(questions)} questions, and {after} after the damage"
        )


if __name__ == "__main__":
    main()
