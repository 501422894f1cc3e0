"""Speed and memory beside MemPalace, in one run, on the Amazon Forecast manual.

python -m benchmarks.beside_peer DATA PEER_VENV
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import psutil
from huggingface_hub import hf_hub_download

from benchmarks.questions import read_questions
from tests.harness import Cortex

MODEL_FILES = "onnx/model.onnx tokenizer.json config.json tokenizer_config.json special_tokens_map.json vocab.txt"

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


def measure_peer(scratch, manual, questions, venv):
    model = scratch / "home/.cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
    model.mkdir(parents=True)
    for name in MODEL_FILES.split():
        (model / Path(name).name).symlink_to(hf_hub_download("Xenova/all-MiniLM-L6-v2", name))
    environment = {"PATH": os.environ["PATH"], "HOME": str(scratch / "home"), "MEMPALACE_EMBEDDING_THREADS": "0"}

    def run(*arguments):
        command = [venv / "bin/mempalace", "--palace", scratch / "peer", *arguments]
        subprocess.run(command, env=environment, check=True, capture_output=True)

    mine = seconds(run, "mine", manual, "--wing", "manual")
    command = [seconds(run, "search", question) for question in questions[:10]]
    searches = [venv / "bin/python", "-c", PEER_SEARCHES, scratch / "peer", json.dumps(questions)]
    with subprocess.Popen(searches, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as peer:
        warm, memory = json.loads(peer.stdout.readline()), megabytes(peer.pid)
        peer.communicate(b"\n")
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
        theirs = measure_peer(Path(folder), manual, questions, arguments.peer_venv.absolute())
    measures = ("Mine until fully embedded (s)", "Search from the command line (s)", "Warm search (s)", "Memory (MB)")
    print("| Measure | cortexd | MemPalace | MemPalace ÷ cortexd |\n|---|---|---|---|")
    for measure, our, their in zip(measures, ours, theirs, strict=True):
        print(f"| {measure} | {our:.3g} | {their:.3g} | {their / our:.1f} |")


if __name__ == "__main__":
    main()
