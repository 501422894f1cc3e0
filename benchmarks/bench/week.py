"""Two projects live through the same week. One starts with ten times the conversations, commits and fixes."""

import json
import random
import time
from collections import defaultdict
from itertools import cycle, islice
from statistics import median, quantiles

from huggingface_hub.constants import HF_HOME

from benchmarks import commits, fix_lookup, hooks
from benchmarks.bench.report import Result, figure, table
from benchmarks.bench.workshop import SETTLING_SECONDS
from benchmarks.measuring import megabytes, seconds
from support.agent import Conversation, set_up
from support.harness import eventually, write
from support.repositories import commit

NEEDED = ("conversations/corpus", "errors/dev.jsonl", "histories")
FACTORS = (1, 10)
CONVERSATIONS, COMMITS, FIXES = 30, 500, 50
DAYS = 7
EACH_DAY = {"conversations": 4, "rounds of hooks": 20, "commits": 10, "searches": 100}


def prompts_in(path):
    records = map(json.loads, path.read_bytes().splitlines())
    said = (record["message"]["content"] for record in records if record["type"] == "user")
    return [text for text in said if isinstance(text, str) and not text.startswith("<") and len(text) < 2000]


class Project:
    def __init__(self, workshop, factor, conversations, messages, failures):
        print(f"Building a project of {factor * CONVERSATIONS} conversations", flush=True)
        home = workshop.scratch / f"week-{factor}"
        self.folder = commits.history(home / "shop", messages, factor * COMMITS)
        self.cortex = workshop.running.enter_context(set_up(home, HF_HOME=HF_HOME))
        self.logs, client = Conversation(self.cortex, self.folder).transcript.parent, self.cortex.client
        client.watch(self.folder)
        fixes = (json.loads(line) | {"wing": "shop"} for line in islice(fix_lookup.patterns(failures), factor * FIXES))
        client.import_(write(home / "fixes.jsonl", "\n".join(map(json.dumps, fixes))))
        self.take_in(conversations[: factor * CONVERSATIONS])

    def take_in(self, conversations):
        """As if they had all taken place in this project."""
        for path in conversations:
            text = path.read_bytes().replace(f"/home/dev/{path.parent.name}".encode(), bytes(self.folder))
            write(self.logs / path.name, text)
        self.cortex.client.mine(self.logs)
        self.settle()

    def settle(self):
        eventually(lambda: not self.cortex.client.status()["pending_files"])
        return self.cortex.settle(1800)

    def night(self):
        self.settle()
        began = time.perf_counter()
        assert self.cortex.client.dmn_run("nightly")["ok"]
        return time.perf_counter() - began

    def hook_times(self, prompt, failure):
        chat, environment = Conversation(self.cortex, self.folder), self.cortex.env()
        for name, event in hooks.events(chat, prompt, failure):
            time.sleep(0.05)  # an agent's events are further apart than this
            yield name, hooks.timed(chat.command_for(event), json.dumps(event).encode(), environment)


def live_a_day(projects, conversations, messages, failures, times):
    """The projects take turns, so that both meet the same machine."""
    prompts = cycle([prompt for path in conversations for prompt in prompts_in(path)])
    for prompt in islice(prompts, EACH_DAY["rounds of hooks"]):
        failure = next(failures)
        for project in projects:
            for name, took in project.hook_times(prompt, failure):
                times[f"hook p95: {name}"][project].append(took)
            project.settle()
    asked = list(islice(prompts, EACH_DAY["searches"]))
    for project in projects:
        project.take_in(conversations)
        for message in messages:
            commit(project.folder, message)
        project.cortex.client.remine()
        project.settle()
        times["search p95"][project] += [seconds(project.cortex.client.search, prompt) for prompt in asked]
        times["the night after a day"][project].append(project.night())
        times["a night with no change"][project].append(project.night())


def row(label, small, large, unit):
    return [label, figure(small, unit), figure(large, unit), f"{large / small:.2f}"]


def measure(workshop):
    if missing := [name for name in NEEDED if not (workshop.data / name).exists()]:
        print(f"Skipped the part week: {workshop.data} lacks {', '.join(missing)}.")
        return None
    rng = random.Random(0)
    conversations = sorted(workshop.data.glob("conversations/corpus/*/*.jsonl"))
    failures = [*map(json.loads, (workshop.data / "errors" / "dev.jsonl").read_text().splitlines())]
    messages = commits.real_messages(workshop.data, workshop.scratch / "histories")
    rng.shuffle(conversations)
    days = [[conversations.pop() for _ in range(EACH_DAY["conversations"])] for _ in range(DAYS)]
    projects = [Project(workshop, factor, conversations, messages, failures) for factor in FACTORS]

    before = [project.settle() for project in projects]
    rows = [
        row("drawers at the start", *(status["drawers"] for status in before), ""),
        row("errors tracked at the start", *(status["patterns"]["tracked"] for status in before), ""),
        row("the first night", *(project.night() for project in projects), "s"),
    ]
    times, sizes = defaultdict(lambda: {project: [] for project in projects}), []
    failing = cycle(rng.sample(failures, len(failures)))
    for day in days:
        live_a_day(projects, day, rng.sample(messages, EACH_DAY["commits"]), failing, times)
        time.sleep(SETTLING_SECONDS)
        sizes.append([megabytes(project.cortex.pid()) for project in projects])
    for label, both in times.items():
        if "p95" in label:
            rows.append(row(label, *(1000 * quantiles(some, n=20)[-1] for some in both.values()), "ms"))
        else:
            rows.append(row(label, *map(median, both.values()), "s"))
    by_day = (", ".join(f"{size:.0f}" for size in column) for column in zip(*sizes, strict=True))
    rows.append(["MB of memory after each night", *by_day, ""])
    rows.append(row("drawers at the end", *(project.settle()["drawers"] for project in projects), ""))
    for project in projects:
        project.cortex.stop()
    return Result(table(["Measure", "A project", "Ten times its past", "Growth"], rows))
