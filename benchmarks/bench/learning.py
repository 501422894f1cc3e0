"""Runs the script that replays real conversations, for all projects and for those that were left out of tuning."""

import json
import subprocess
import sys
from pathlib import Path

from benchmarks.bench.report import Result, figure, table

LEFT_OUT = ("forge", "lock-code-manager")
MEASURES = {
    "repeats answered %": "failures whose cause an earlier conversation had cured, and that get the right fix",
    "repeats answered, by cause %": "↳ with one vote for each cause",
    "offers confirmed %": "fixes offered that a label confirms",
    "lasting turns caught %": "things that the user said that should last, and that are kept",
    "told before it was said again %": "things that the user had to repeat, and that the agent had been told first",
    "prompts that get recalled items %": "prompts that get recalled items",
    "characters told in a conversation": "characters told in a conversation",
    "questions answered %": "questions on a project's past, answered within the first 4,000 characters of a search",
}


def _cell(name, figures):
    if name not in figures:
        return ""
    value, count = figures[name]
    return f"{figure(value, '%')} of {count:,}" if name.endswith("%") else figure(value)


def measure(script, data):
    if not script:
        print("Skipped the part learning: its script is not in this repository. Name it: make bench REPLAY=FILE")
        return None
    places = [folder / "conversations" for folder in (data, Path(script).parent / "data")]
    conversations = next((place for place in places if (place / "corpus").is_dir()), None)
    if not (conversations and Path(script).is_file()):
        sys.exit(
            f"The part learning needs the script {script}, and conversations/corpus in DATA or in data/ beside it."
        )
    left_out = [name for name in LEFT_OUT if (conversations / "corpus" / name).is_dir()]

    def replay(*projects):
        return json.loads(subprocess.check_output([sys.executable, script, conversations, *projects, "--json"]))

    columns = [replay(), replay(*left_out) if left_out else {}]
    rows = [[label, *(_cell(name, figures) for figures in columns)] for name, label in MEASURES.items()]
    return Result(table(["Measure", "All projects", "The two that were left out at first"], rows))
