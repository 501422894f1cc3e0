"""What a palace ten times the size costs, and whether a daemon stays level over long use."""

import json
import random
import subprocess
import time
from collections import defaultdict
from itertools import cycle, islice
from statistics import median, quantiles

from watchdog.events import FileOpenedEvent, FileSystemEventHandler
from watchdog.observers import Observer

from benchmarks.bench.report import Result, figure, table
from benchmarks.measuring import edit_until_found, idle_share, insert_line, megabytes, seconds
from benchmarks.synthetic import Writer, build, ten_wings
from support.harness import BIN, Cortex
from support.questions import read_questions

SIZES = (10_000, 100_000)
ROUNDS = 10
SEARCHES, EDITS = 10_000, 1000
IDLE_SECONDS = 60


class Sized:
    def __init__(self, workshop, writer, drawers):
        print(f"Building {drawers:,} drawers", flush=True)
        self.root = workshop.scratch / f"size-{drawers}"
        self.cortex = workshop.running.enter_context(Cortex(workshop.scratch / f"palace-{drawers}"))
        self.folders, self.rng = ten_wings(self.root, manuals=True), random.Random(0)
        build(self.cortex.home, self.folders, writer, drawers)
        self.cortex.start().settle(1800)
        self.cortex.client.dmn_run("nightly")  # or it would come due among the measurements
        self.files = sorted(self.root.rglob("*.md"))

    def filters(self):
        return {
            "no filter": {},
            "one wing of ten": {"wing": "wing0"},
            "one room name of twenty": {"room": "room3"},
            "one layer of two": {"layer": "knowledge"},
            "a folder": {"source": self.root / "wing1"},
            "a kind and a date that all pass": {"kind": "document", "since": "2020"},
        }

    def prompt_hook(self, prompt, number):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": f"s{number}", "prompt": prompt}
        content = json.dumps(event | {"cwd": str(self.root / "wing0")}).encode()
        subprocess.run([BIN / "cortex", "hook"], input=content, env=self.cortex.env(), capture_output=True, check=True)

    def files_opened_by_remine(self):
        opened, handler, observer = [], FileSystemEventHandler(), Observer()
        handler.on_opened = opened.append
        observer.schedule(handler, str(self.root), recursive=True, event_filter=[FileOpenedEvent])
        self.cortex.client.remine()  # a file that was just saved is read once more, in case the clock hid a change
        observer.start()
        took = seconds(self.cortex.client.remine)
        self.files[0].read_bytes()  # shows that the count works
        time.sleep(1)
        observer.stop()
        observer.join()
        return took, sum(not event.is_directory for event in opened) - 1


def growth(palaces, questions):
    """The palaces take turns, so that both meet the same machine."""
    times = defaultdict(lambda: {palace: [] for palace in palaces})
    warm_up, *blocks = (questions[start :: ROUNDS + 1] for start in range(ROUNDS + 1))
    for palace in palaces:
        for filters in palace.filters().values():
            for question in warm_up:
                palace.cortex.client.search(question, **filters)
    for number, block in enumerate(blocks):
        for palace in palaces:
            client = palace.cortex.client
            for label, filters in palace.filters().items():
                times[f"search p95: {label}"][palace] += [seconds(client.search, text, **filters) for text in block]
            for step, text in enumerate(block[:4]):
                times["`add`"][palace] += [seconds(client.add, f"We talked about this: {text}", wing="wing0")]
                times["the prompt hook, in a wing of a tenth"][palace] += [
                    seconds(palace.prompt_hook, block[-1 - step], 4 * number + step)
                ]
            edited = palace.rng.choice(palace.files)
            times["an edit until found"][palace] += [
                edit_until_found(palace.cortex, edited, f"EDIT-{number}", palace.rng)[0]
            ]
    for label, both in times.items():
        small, large = (quantiles(some, n=20)[-1] if "p95" in label else median(some) for some in both.values())
        yield [label, figure(1000 * small, "ms"), figure(1000 * large, "ms"), f"{large / small:.1f}"]


def endurance(palace, questions):
    cortex, pid, asked = palace.cortex, palace.cortex.pid(), cycle(questions)
    sizes = [megabytes(pid)]
    for number in range(EDITS):
        insert_line(palace.rng.choice(palace.files), f"LATER-{number}", palace.rng)
        for question in islice(asked, SEARCHES // EDITS):
            cortex.client.search(question)
        if (number + 1) % (EDITS // 4) == 0:
            time.sleep(1)
            cortex.settle()
            sizes.append(megabytes(pid))

    idle = idle_share(pid, IDLE_SECONDS)
    return (
        f"Over {SEARCHES:,} more searches and {EDITS:,} edits of the smaller palace, memory at the start and after\n"
        f"each quarter is {', '.join(f'{size:.0f}' for size in sizes)} MB. "
        f"In the idle minute after that, the processes use {idle:.2%} of one core."
    )


def measure(workshop):
    writer = Writer(workshop.data)
    questions = [text for name in ("aws-docs", "locomo") for text, _ in read_questions(workshop.data / name)]
    palaces = [Sized(workshop, writer, drawers) for drawers in SIZES]
    for palace in palaces:
        palace.cortex.stop()
        palace.cortex.start().settle()
        palace.cortex.client.health()
    rows = list(growth(palaces, questions[:50] + questions[50::4]))
    (small, small_opened), (large, large_opened) = (palace.files_opened_by_remine() for palace in palaces)
    rows.append(["an unchanged `remine`", figure(small, "s"), figure(large, "s"), f"{large / small:.1f}"])
    rows.append(["↳ files that it opens", small_opened, large_opened, ""])
    small, large = (megabytes(palace.cortex.pid()) for palace in palaces)
    rows.append(["resident memory, all processes", figure(small, "MB"), figure(large, "MB"), f"{large / small:.1f}"])
    palaces[1].cortex.stop()
    head = ["Measure", *(f"{size:,} drawers" for size in SIZES), "Growth"]
    return Result(f"{table(head, rows)}\n\n{endurance(palaces[0], questions)}")
