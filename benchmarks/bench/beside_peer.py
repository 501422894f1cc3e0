"""Recall, speed and memory of cortexd and MemPalace, on the same files."""

import random
import time
from dataclasses import replace
from itertools import product
from statistics import median

from benchmarks.bench.report import Comparison, Result, comparison_table
from benchmarks.bench.workshop import RESULTS, percent
from benchmarks.measuring import edit_until_found, insert_line, megabytes, seconds
from support.peer import Peer

STRATEGIES = ("union", "vector")
BLOCK = 10
EDITS = 10
SHORT_MINES = 3


def mine_with_peer(workshop, name, mined):
    """Gives the peer, its own copy of the folders, and its seconds."""
    print(f"MemPalace mines {name}", flush=True)
    peer = Peer(workshop.scratch / f"peer-{name}", workshop.peer_venv)
    folders = workshop.copy(mined.folders, f"for-peer-{name}")
    return peer, folders, sum(seconds(peer.run, "mine", folder, "--wing", folder.name) for folder in folders)


def recall(mined, peer, measures):
    ours = mined.answers(mined.questions)
    with peer.warm() as (_, search):
        options = {"n_results": RESULTS, "candidate_strategy": "union"}
        theirs = [search(one["question"], wing=one["wing"], **options)[0] for one in mined.questions]
    for (label, first), held_out in product(measures.items(), (False, True)):
        both = (percent(mined.questions, answers, first, held_out=held_out) for answers in (ours, theirs))
        yield Comparison("↳ held-out questions" if held_out else label, "%", *both, is_charted=not held_out)


def warm_search(cortex, peer, warm_up, questions):
    """They take turns by blocks, so that both meet the same machine. Each question is new to both."""
    ours, theirs = [], {strategy: [] for strategy in STRATEGIES}
    with peer.warm() as (pid, search):
        for question in warm_up:
            cortex.client.search(question)
            for strategy in STRATEGIES:
                search(question, n_results=10, candidate_strategy=strategy)
        for start in range(0, len(questions), BLOCK):
            block = questions[start : start + BLOCK]
            time.sleep(0.5)  # the peer's threads spin for a while after their last search
            ours += [seconds(cortex.client.search, question) for question in block]
            for strategy, times in theirs.items():
                times += [search(question, n_results=10, candidate_strategy=strategy)[1] for question in block]
        memory = Comparison("Resident memory, all processes", "MB", megabytes(cortex.pid()), megabytes(pid))
    labels = {"union": "Warm search", "vector": "↳ MemPalace without keyword candidates"}
    return [
        Comparison(labels[strategy], "ms", 1000 * median(ours), 1000 * median(times), is_charted=strategy == "union")
        for strategy, times in theirs.items()
    ], memory


def command_line(cortex, peer, questions, label, **options):
    def search(question):
        cortex.run("search", question).check_returncode()

    pairs = [(seconds(search, text), seconds(peer.run, "search", text, "--results", "10")) for text in questions]
    return Comparison(label, "ms", *(1000 * median(times) for times in zip(*pairs, strict=True)), **options)


def edits(mined, peer, its_folders):
    def largest(folders):
        return max((path for folder in folders for path in folder.glob("*.md")), key=lambda path: path.stat().st_size)

    path, its_path, rng = largest(mined.folders), largest(its_folders), random.Random(0)
    original = path.read_bytes()
    ours = [edit_until_found(mined.cortex, path, f"EDIT-{1000 + number}", rng) for number in range(EDITS)]
    path.write_bytes(original)
    theirs = []
    for number in range(3):
        insert_line(its_path, f"EDIT-{1000 + number}", rng)
        theirs.append(seconds(peer.run, "mine", its_path.parent, "--wing", its_path.parent.name))
    label = f"One-line edit of a {len(original) / 1000:.0f} KB file, until found"
    yield Comparison(label, "s", max(delay for delay, _ in ours), min(theirs))
    embedded = max(count for _, count in ours)
    yield Comparison("↳ passages embedded for it", "", embedded, peer.drawers_of(its_path), is_charted=False)


def megabytes_on_disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 2**20


def on_one_manual(workshop, warm_up, questions):
    forecast, times = workshop.forecast, []
    for number in range(SHORT_MINES):
        peer, _, its_seconds = mine_with_peer(workshop, f"forecast-{number}", forecast)
        ours = workshop.mine(f"forecast-{number}", forecast.folders, [])
        ours.cortex.stop()
        times.append((ours.seconds, its_seconds))
    (warm, by_vectors), memory = warm_search(forecast.cortex, peer, warm_up, questions)
    yield Comparison("Forecast manual alone: mining until embedded", "s", *map(median, zip(*times, strict=True)))
    yield replace(warm, label="Forecast manual alone: warm search")
    yield by_vectors
    yield replace(memory, label="Forecast manual alone: resident memory", is_charted=False)


def measure(workshop):
    locomo, manuals = workshop.locomo, workshop.manuals
    locomo_peer, *_ = mine_with_peer(workshop, "talk", locomo)
    peer, its_folders, its_seconds = mine_with_peer(workshop, "manuals", manuals)
    cortex, questions = manuals.cortex, [one["question"] for one in manuals.questions]
    print("Both search", flush=True)
    warm_up = [one["question"] for one in locomo.questions[:10]]
    warm, memory = warm_search(cortex, peer, warm_up, questions)
    on_disk = Comparison("Size on disk", "MB", megabytes_on_disk(cortex.home), megabytes_on_disk(peer.palace))
    commands = [command_line(cortex, peer, questions[:15], "Search from the command line")]
    with peer.serving():
        commands += [command_line(cortex, peer, questions[15:30], "↳ MemPalace with its server", is_charted=False)]
    rows = [
        *recall(locomo, locomo_peer, {"LoCoMo: evidence within 4,000 characters": None, "LoCoMo: right file first": 1}),
        *recall(manuals, peer, {"Manuals: right page first": 1, "Manuals: right page in five": 5}),
        Comparison("Mining the manuals until fully embedded", "s", manuals.seconds, its_seconds),
        Comparison("Mining until searchable by keyword", "s", manuals.keyword_seconds, its_seconds),
        *edits(manuals, peer, its_folders),
        *commands,
        *warm,
        memory,
        on_disk,
        *on_one_manual(workshop, warm_up, questions),
    ]
    return Result(comparison_table(rows), [row for row in rows if row.is_charted])
