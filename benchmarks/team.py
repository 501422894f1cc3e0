"""Twenty users at once on one team daemon, over TLS and with a Chroma server, beside MemPalace's server.

python -m benchmarks.team DATA [--peer VENV] [--seconds N]
"""

import argparse
import json
import os
import random
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from statistics import mean

from huggingface_hub.constants import HF_HOME

from benchmarks.measuring import idle_share, megabytes, processes, seconds, spread
from support.chroma_server import Chroma
from support.harness import BIN, Cortex
from support.peer import Peer
from support.questions import evidence_found, files_found, labelled_questions
from support.teams import Host

USERS = 20
MANUAL = "amazon-forecast-developer-guide"
PROJECT = "/home/user/api"
CALLS_A_SECOND = 2


def at_once(workers, duration, pause=lambda rng: 0):
    """Each worker takes a random generator and gives a label and a call. Gives the seconds of the calls, by label."""
    times, end = defaultdict(list), time.monotonic() + duration

    def work(number, worker):
        rng = random.Random(number)
        while time.sleep(pause(rng)) or time.monotonic() < end:
            label, call = worker(rng)
            times[label].append(seconds(call))

    with ThreadPoolExecutor(len(workers)) as pool:
        list(pool.map(work, count(), workers))
    return times


def searches(name, users, questions, duration):
    """`users` are functions that search. Gives the searches a second of all together."""
    workers = [lambda rng, search=search: ("", partial(search, rng.choice(questions))) for search in users]
    at_once(workers, duration / 6)
    print(f"{name}, one user searching: {spread(at_once(workers[:1], duration / 3)[''])}")
    began = time.monotonic()
    times = at_once(workers, duration)[""]
    rate = len(times) / (time.monotonic() - began)
    print(f"{name}, {len(users)} users searching without a pause: {spread(times)}; {rate:.1f} a second", flush=True)
    return rate


class Agent:
    """Makes the calls of a working agent, and keeps what it was told is stored."""

    def __init__(self, user, questions, failures):
        self.client, self.mark = user.client, user.home.name.replace("-", "") + "x"
        self.questions, self.failures, self.added = questions, failures, set()

    def hook(self, name, **fields):
        self.client.hook({"hook_event_name": name, "session_id": self.mark, "cwd": PROJECT, **fields})

    def add(self, text):
        self.added.add(self.client.add(f"{self.mark} wondered: {text}", wing="api")["id"])

    def __call__(self, rng):
        question, failure = rng.choice(self.questions), rng.choice(self.failures)
        ran = partial(self.hook, tool_name="Bash", tool_input={"command": failure["command"]})
        calls = [
            ("hook: a command passes", 50, partial(ran, "PostToolUse")),
            (
                "hook: a command fails",
                10,
                partial(ran, "PostToolUseFailure", error=f"Exit code 1\n{failure['output']}"),
            ),
            ("hook: a prompt", 15, partial(self.hook, "UserPromptSubmit", prompt=question)),
            ("search", 15, partial(self.client.search, question)),
            ("add", 8, partial(self.add, question)),
            ("evolve", 2, partial(self.client.evolve, failure["output"], fix=failure["fix"])),
        ]
        [(label, _, call)] = rng.choices(calls, [share for _, share, _ in calls])
        return label, call


def working_day(users, questions, failures, duration):
    agents = [Agent(user, questions, failures) for user in users]
    times = at_once(agents, duration, lambda rng: rng.expovariate(CALLS_A_SECOND))
    print(f"{len(users)} agents at work, {sum(map(len, times.values())) / duration:.0f} calls a second:")
    for label, some in sorted(times.items()):
        print(f"  {label}: {spread(some)}, slowest {1000 * max(some):.0f} ms")
    lost = strays = 0
    for agent in agents:
        notes = agent.client.list(wing="api", layer="recall", limit=10**6)["results"]
        lost += len(agent.added - {note["id"] for note in notes})
        strays += sum(agent.mark not in note["text"] for note in notes)
    print(f"  of {sum(len(agent.added) for agent in agents)} notes, {lost} were lost and {strays} reached another user")


def recall(name, clients, locomo, manual):
    """Without a filter, so that notes and manual compete. `clients` are by conversation."""
    evidence = mean(
        evidence_found(one, clients[one["wing"]].search(one["question"], limit=50)["results"]) for one in locomo
    )
    first = mean(
        files_found(one, client.search(one["question"], limit=50)["results"], 1)
        for one in manual
        for client in clients.values()
    )
    print(f"{name}: evidence {evidence:.1%} of {len(locomo)} questions, right page first {first:.1%} of {len(manual)}")


def programs(name, cortex, questions):
    def run(*arguments, **options):
        subprocess.run([BIN / "cortex", *arguments], env=cortex.env(), capture_output=True, check=True, **options)

    def prompt(text):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": text, "cwd": PROJECT, "prompt": text}
        run("hook", input=json.dumps(event).encode())

    print(f"{name}, the prompt hook's process: {spread([seconds(prompt, text) for text in questions[:30]])}")
    print(f"{name}, `cortex search`: {spread([seconds(run, 'search', text) for text in questions[30:60]])}")


def footprint(host, chroma):
    pid = host.pid()
    idle = idle_share(pid, 30)
    print(f"memory: cortexd {megabytes(pid):.0f} MB, Chroma {megabytes(chroma.process.pid):.0f} MB")
    print(f"idle: {idle:.1%} of a core; {processes(pid)[0].num_fds()} open files")
    host.stop()
    print(f"start until it answers: {seconds(host.start):.1f} s")


def alone(scratch, conversations, manual, locomo, pages):
    """The same texts in one palace each. Gives an export of each conversation."""
    exports = {}
    with ExitStack() as running:
        first = running.enter_context(Cortex(scratch / "alone")).start()
        first.client.mine(manual, wing="api", layer="knowledge")
        first.stop()
        palaces = {}
        for folder in conversations:
            palace = Cortex(shutil.copytree(first.home, scratch / f"alone-{folder.name}"))
            palaces[folder.name] = running.enter_context(palace).start()
            palace.client.mine(folder, wing=folder.name)
            palace.settle()
            exports[folder.name] = palace.client.export(scratch / f"{folder.name}.jsonl", wing=folder.name)["path"]
        recall("one palace each", {name: palace.client for name, palace in palaces.items()}, locomo, pages)
        programs("alone", palace, [one["question"] for one in locomo])
    return exports


def peer_rate(scratch, venv, folders, questions, duration):
    peer = Peer(scratch, venv)
    for folder in folders:
        peer.run("mine", folder, "--wing", folder.name)
    with peer.serving() as (pid, search):
        rate = searches("MemPalace", [search] * USERS, questions, duration)
        print(f"MemPalace, memory: {megabytes(pid):.0f} MB")
    return rate


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peer", type=Path, help="the virtual environment of MemPalace")
    parser.add_argument("--seconds", type=float, default=60)
    arguments = parser.parse_args()
    data, duration = arguments.data.resolve(), arguments.seconds
    conversations, manual = sorted((data / "locomo" / "corpus").iterdir()), data / "aws-docs" / "corpus" / MANUAL
    locomo = labelled_questions(data / "locomo")
    pages = [one for one in labelled_questions(data / "aws-docs") if one["evidence"][0]["file"].startswith(MANUAL)]
    questions = [one["question"] for one in locomo + labelled_questions(data / "aws-docs")]
    failures = [*map(json.loads, (data / "errors" / "dev.jsonl").read_text().splitlines())]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        scratch = Path(folder).resolve()
        os.environ |= {"HOME": folder, "HF_HOME": HF_HOME}
        exports = alone(scratch, conversations, manual, locomo, pages)
        chroma = running.enter_context(Chroma(scratch / "chroma"))
        host = running.enter_context(Host(scratch, tls=True, config=f"index:\n  url: {chroma.url}\n")).start()
        users = [host.add(f"user{number}", "api") for number in range(USERS)]
        host.client.watch(manual, wing="api", layer="knowledge")
        for number, user in enumerate(users):
            user.client.import_(exports[conversations[number % len(conversations)].name])
        print(f"{sum(chroma.counts().values()):,} vectors in {len(chroma.counts())} palaces", flush=True)
        recall(
            "the team",
            {folder.name: user.client for folder, user in zip(conversations, users, strict=False)},
            locomo,
            pages,
        )
        for failure in failures[::4]:
            users[0].client.evolve(failure["output"], command=failure["command"], fix=failure["fix"])
        programs("the team", users[0], questions)
        ours = searches("cortexd", [user.client.search for user in users], questions, duration)
        working_day(users, questions, failures, duration)
        footprint(host, chroma)
        running.close()
        if arguments.peer:
            theirs = peer_rate(scratch, arguments.peer, [manual, conversations[0]], questions, duration)
            print(f"cortexd answers {ours / theirs:.1f} times as many searches")


if __name__ == "__main__":
    main()
