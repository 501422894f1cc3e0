"""Replays real conversations: each project with the weights that were fitted on the others."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cortexd
from benchmarks.bench.report import Result, figure, table

MEASURES = {
    "repeats answered %": "failures whose cause an earlier conversation had cured, and that get the right fix",
    "repeats answered, by cause %": "↳ with one vote for each cause",
    "offers confirmed %": "fixes offered that a label confirms",
    "lasting turns caught %": "things that the user said that should last, and that are kept",
    "kept for each 100 typed turns": "↳ turns kept for each 100 that were typed",
    "told before it was said again %": "things that the user had to repeat, and that the agent had been told first",
    "told before it was said again, by rule %": "↳ with one vote for each rule",
    "prompts that get recalled items %": "prompts that get recalled items",
    "characters told in a conversation": "characters told in a conversation",
    "questions answered %": "questions on a project's past, answered within the first 4,000 characters of a search",
    "questions answered, decision %": "↳ those about a decision",
}


BY_PROJECT = {
    "lasting turns caught %": "Caught",
    "kept for each 100 typed turns": "Kept in 100",
    "told before it was said again %": "Told first",
    "told before it was said again, by rule %": "By rule",
    "prompts that get recalled items %": "Prompts with items",
    "characters told in a conversation": "Characters",
}


def _cell(name, figures):
    if name not in figures:
        return ""
    value, count = figures[name]
    return f"{figure(value, '%')} of {count:,}" if name.endswith("%") else figure(value)


def replay(script, conversations, project, *options):
    """Replays one project with a copy of cortexd whose weights have never seen it."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(Path(cortexd.__file__).parent, Path(folder, "cortexd"))
        weights = copy / "memories" / "extraction" / "weights.py"
        fit = [sys.executable, "-m", "scripts.fit_weights", conversations, "--leave-out", project, "--to", weights]
        subprocess.run(fit, check=True)
        command = [sys.executable, Path(script).resolve(), conversations.resolve(), project, "--json", *options]
        return json.loads(subprocess.check_output(command, cwd=folder, env=os.environ | {"PYTHONPATH": folder}))


def pooled(projects):
    parts = {name: [one[name] for one in projects if name in one] for name in MEASURES}
    counts = {name: sum(count for _, count in found) for name, found in parts.items() if found}
    return {name: (sum(value * count for value, count in parts[name]) / total, total) for name, total in counts.items()}


def tables(by_project):
    whole = pooled(by_project.values())
    rows = [[name, *(_cell(measure, figures) for measure in BY_PROJECT)] for name, figures in by_project.items()]
    overall = table(["Measure", "All projects"], [[label, _cell(name, whole)] for name, label in MEASURES.items()])
    return f"{overall}\n\n{table(['Project', *BY_PROJECT.values()], rows)}"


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
    names = sorted(path.name for path in (conversations / "corpus").iterdir())
    with ThreadPoolExecutor(2) as pool:
        figures = pool.map(lambda name: replay(script, conversations, name), names)
        return Result(tables(dict(zip(names, figures, strict=True))))
