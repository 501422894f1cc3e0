"""How soon cortexd answers and how much it holds, beside its last release on the same files."""

import json
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from statistics import median

import psutil

from benchmarks.bench.report import Result, figure, table
from benchmarks.bench.workshop import SETTLING_SECONDS
from benchmarks.measuring import megabytes, processes, seconds
from support.harness import eventually

STARTS, GREETINGS, AGENTS = 7, 15, 10
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}


@contextmanager
def mcp_server(cortex):
    """Gives its process id and a function that calls it, once it has answered `initialize`."""

    def send(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        server.stdin.flush()

    def call(method, **params):
        send(id=1, method=method, params=params)
        return json.loads(server.stdout.readline())["result"]

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([cortex.programs / "cortex", "mcp"], env=cortex.env(), **pipes) as server:
        call("initialize", **_HELLO)
        send(method="notifications/initialized")
        yield server.pid, call


def greeting(cortex):
    began = time.perf_counter()
    with mcp_server(cortex):
        return time.perf_counter() - began


def first_answers(cortex, question):
    """The seconds until `cortex search` has started the daemon and printed hits, and until those are by meaning."""
    cortex.stop()
    began = time.perf_counter()
    answer = cortex.json("search", question)
    first = time.perf_counter() - began
    assert answer["results"]
    if answer["mode"] == "hybrid":
        return first, first
    return first, first + seconds(eventually, lambda: cortex.client.search(question)["mode"] == "hybrid")


def shared_megabytes(pids):
    """Proportional set size, in which a page that several processes share counts once."""
    return sum(psutil.Process(pid).memory_full_info().pss for pid in pids) / 2**20


def at_work(cortex, folder, questions):
    """Agents connect, and each sends a prompt's hook and a search. Gives the megabytes of their servers, and of all."""
    with ExitStack() as stack:
        servers = [stack.enter_context(mcp_server(cortex)) for _ in range(AGENTS)]
        for (pid, call), question in zip(servers, questions, strict=False):
            for name in ("SessionStart", "UserPromptSubmit"):
                event = {"hook_event_name": name, "session_id": f"s{pid}", "cwd": str(folder), "prompt": question}
                cortex.run("hook", stdin=json.dumps(event).encode())
            assert not call("tools/call", name="cortex_search", arguments={"query": question})["isError"]
        pids = [pid for pid, _ in servers]
        return shared_megabytes(pids), shared_megabytes([*pids, *(one.pid for one in processes(cortex.pid()))])


def compare(both, questions):
    """They take turns, so that both meet the same machine."""
    found = defaultdict(lambda: ([], []))
    for side, mined in enumerate(both):
        found["memory 20 s after mining", "MB"][side].append(mined.megabytes)
        mined.cortex.stop()
    for question in questions[:STARTS]:
        for side, mined in enumerate(both):
            first, by_meaning = first_answers(mined.cortex, question)
            mined.cortex.stop()
            found["first answer after a start", "ms"][side].append(1000 * first)
            found["first answer by meaning", "ms"][side].append(1000 * by_meaning)
    for _ in range(GREETINGS):
        for side, mined in enumerate(both):
            found["`cortex mcp` until it has answered `initialize`", "ms"][side].append(1000 * greeting(mined.cortex))
    for side, mined in enumerate(both):
        time.sleep(SETTLING_SECONDS - first_answers(mined.cortex, questions[0])[1])
        found["memory 20 s after a start", "MB"][side].append(megabytes(mined.cortex.pid()))
        servers, everything = at_work(mined.cortex, mined.folders[0], questions)
        found["ten MCP servers (PSS)", "MB"][side].append(servers)
        found["↳ with the daemon and its worker", "MB"][side].append(everything)
        mined.cortex.stop()
    for (label, unit), sides in found.items():
        ours, theirs = map(median, sides)
        yield label, [f"{figure(ours, unit)}, was {figure(theirs, unit)}", f"**{ours / theirs:.2f}**"]


def measure(workshop):
    questions, columns = [one["question"] for one in workshop.manuals.questions], []
    for ours in (workshop.forecast, workshop.manuals):
        theirs = workshop.mine(f"{len(ours.folders)} as released", ours.folders, [], workshop.release_venv)
        columns.append(dict(compare((ours, theirs), questions)))
        ours.cortex.start().settle()
    rows = [[label, *(cell for column in columns for cell in column[label])] for label in columns[0]]
    return Result(table(["Measure", "Forecast manual", "Ratio", "All four manuals", "Ratio"], rows))
