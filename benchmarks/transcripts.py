"""Transcripts: what a turn costs however long its file is, and how well a turn is found again.

python -m benchmarks.transcripts DATA PEER_VENV
"""

import argparse
import itertools
import statistics
import tempfile
from datetime import datetime
from pathlib import Path

import psutil

from benchmarks.measuring import seconds
from support.harness import Cortex, eventually, write
from support.peer import Peer
from support.questions import evidence_found, labelled_questions
from support.transcripts import append, claude, lines, tool_result

APPENDS = 20
numbers = itertools.count()


def sittings(wing):
    """Each one's day, and its turns with the role of their speaker."""
    roles = {}
    for path in sorted(wing.glob("*.md")):
        turns = [line.split(": ", 1) for line in path.read_text().split("\n\n")[1:] if ": " in line]
        yield path.name[:10], [(roles.setdefault(who, "assistant" if roles else "user"), text) for who, text in turns]


def with_tool_output(turns, megabytes):
    dump = "a line of a file that the agent has read\n" * int(megabytes * 2**20 / 42 / len(turns))
    return "".join(lines(claude(role, text, next(numbers)), tool_result(dump, 0)) for role, text in turns)


def add_a_turn(path):
    marker = f"TURN-{next(numbers)}"
    append(path, lines(claude("user", f"Please remember the ticket {marker}, which is new today.", next(numbers))))
    return marker


def follow(cortex, path):
    first = seconds(cortex.client.watch, path.parent)
    daemon, delays = psutil.Process(cortex.process.pid), []
    for _ in range(APPENDS):
        cortex.settle()
        marker = add_a_turn(path)
        delays.append(seconds(eventually, lambda m=marker: m in cortex.client.list(limit=1)["results"][0]["text"]))
    print(f"{path.stat().st_size / 2**20:.1f} MB: fully indexed in {first:.1f} s", end="; ")
    print(f"a new turn is stored after {statistics.median(delays):.2f} s; daemon {daemon.memory_info().rss >> 20} MB")


def beside_peer(cortex, peer, path):
    commands = {"cortexd": cortex.json, "MemPalace": lambda *both: peer.run(*both, "--mode", "convos")}
    first = {name: seconds(run, "mine", path.parent) for name, run in commands.items()}
    add_a_turn(path)
    again = {name: seconds(run, "mine", path.parent) for name, run in commands.items()}
    for what, times in (("mine", first), ("mine again after a turn", again)):
        ours, theirs = times.values()
        print(f"{what}: cortexd {ours:.2f} s, MemPalace {theirs:.1f} s, {theirs / ours:.1f} times")


def recall(cortex, locomo, scratch):
    for wing in (locomo / "corpus").iterdir():
        for sitting, (day, turns) in enumerate(sittings(wing)):
            shared = {"cwd": f"/{wing.name}", "sessionId": f"{wing.name}-{sitting}"}
            shared["timestamp"] = datetime.fromisoformat(f"{day}T12:00").astimezone().isoformat()
            records = (claude(role, text, next(numbers), **shared) for role, text in turns)
            write(scratch / "locomo" / f"{shared['sessionId']}.jsonl", lines(*records))
    cortex.json("mine", scratch / "locomo")
    questions = labelled_questions(locomo)
    found = (
        evidence_found(q, cortex.client.search(q["question"], wing=q["wing"], limit=50)["results"]) for q in questions
    )
    print(f"LoCoMo as transcripts, without the speakers' names: evidence {statistics.mean(found):.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_venv", type=Path)
    arguments = parser.parse_args()
    locomo = arguments.data / "locomo"
    chats = [[turn for _, turns in sittings(wing) for turn in turns] for wing in sorted((locomo / "corpus").iterdir())]
    with tempfile.TemporaryDirectory() as folder, Cortex(Path(folder) / "palace") as cortex:
        scratch = Path(folder)
        cortex.start().json("init")
        medium = write(scratch / "both" / "s.jsonl", with_tool_output(chats[0], 0.1))
        beside_peer(cortex, Peer(scratch, arguments.peer_venv), medium)
        follow(cortex, write(scratch / "small" / "s.jsonl", with_tool_output(chats[1][:20], 0.1)))
        follow(cortex, write(scratch / "large" / "s.jsonl", with_tool_output([*itertools.chain(*chats)], 100)))
        recall(cortex, locomo, scratch)


if __name__ == "__main__":
    main()
