"""Speed and memory beside MemPalace, in one run, on the Amazon Forecast manual.

python -m benchmarks.beside_peer DATA PEER_VENV
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.peer import Peer
from benchmarks.questions import read_questions
from tests.harness import Cortex

# The peer at its fastest: its search function in a warm process. It then waits to have its memory read.
PEER_SEARCHES = """
import json, sys, time
from mempalace.searcher import search_memories
times = []
for question in json.loads(sys.argv[2]) * 2:
    began = time.perf_counter()
    assert search_memories(question, sys.argv[1], n_results=10, candidate_strategy="union")["results"]
    times.append(time.perf_counter() - began)
print(json.dumps(times[len(times) // 2 :]), flush=True)
input()
"""


def seconds(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def megabytes(pid):
    process = psutil.Process(pid)
    return sum(part.memory_info().rss for part in (process, *process.children(recursive=True))) / 2**20


def measure_cortexd(scratch, manual, questions):
    with Cortex(scratch / "palace") as cortex:
        cortex.json("init")
        cortex.stop()
        mine = seconds(cortex.json, "mine", manual)  # includes starting the daemon, as the peer's includes its start
        command = [seconds(cortex.json, "search", question) for question in questions[:10]]
        warm = [seconds(cortex.client.search, question) for question in questions * 2][len(questions) :]
        return mine, statistics.median(command), statistics.median(warm), megabytes(cortex.client.ping()["pid"])


def measure_peer(peer, manual, questions):
    mine = seconds(peer.run, "mine", manual, "--wing", "manual")
    command = [seconds(peer.run, "search", question) for question in questions[:10]]
    with peer.python(PEER_SEARCHES, json.dumps(questions)) as searches:
        warm, memory = json.loads(searches.stdout.readline()), megabytes(searches.pid)
        searches.communicate(b"\n")
    return mine, statistics.median(command), statistics.median(warm), memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_venv", type=Path)
    arguments = parser.parse_args()
    manual = arguments.data.resolve() / "aws-docs/corpus/amazon-forecast-developer-guide"
    questions = [text for text, page in read_questions(arguments.data / "aws-docs") if page.startswith(manual.name)]
    with tempfile.TemporaryDirectory() as folder:
        ours = measure_cortexd(Path(folder), manual, questions)
        theirs = measure_peer(Peer(Path(folder), arguments.peer_venv), manual, questions)
    measures = ("Mine until fully embedded (s)", "Search from the command line (s)", "Warm search (s)", "Memory (MB)")
    print("| Measure | cortexd | MemPalace | MemPalace ÷ cortexd |\n|---|---|---|---|")
    for measure, our, their in zip(measures, ours, theirs, strict=True):
        print(f"| {measure} | {our:.3g} | {their:.3g} | {their / our:.1f} |")


if __name__ == "__main__":
    main()
