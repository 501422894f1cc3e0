"""How often `cortex context` recalls a note for a prompt that it bears on, and for one that it does not.

python -m benchmarks.context DATA
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from support.harness import Cortex
from support.notes import NOTES, UNRELATED
from support.questions import labelled_questions, read_questions


def recalled(cortex, prompt, wing):
    items = cortex.client.context(prompt, wing=wing)["items"]
    return [item for item in items if item["group"] == "relevant"]


def young_project(cortex):
    ids = {prompt: cortex.client.add(note, wing="young")["id"] for prompt, note in NOTES.items()}
    found = sum(its_id in [item["id"] for item in recalled(cortex, prompt, "young")] for prompt, its_id in ids.items())
    noise = sum(bool(recalled(cortex, prompt, "young")) for prompt in UNRELATED)
    print(f"notes: the right one for {found} of {len(NOTES)} prompts; any for {noise} of {len(UNRELATED)} others")


def long_conversations(cortex, data):
    for folder in sorted((data / "locomo" / "corpus").iterdir()):
        cortex.client.mine(folder, wing=folder.name)
    questions = labelled_questions(data / "locomo")
    found, seconds = 0, []
    for entry in questions:
        began = time.perf_counter()
        sources = [item["source"] for item in recalled(cortex, entry["question"], entry["wing"])]
        seconds.append(time.perf_counter() - began)
        found += any(source.endswith(evidence["file"]) for source in sources for evidence in entry["evidence"])
    others = [*(question for question, _ in read_questions(data / "aws-docs")), *UNRELATED]
    asked = [(prompt, wing) for wing in sorted({entry["wing"] for entry in questions}) for prompt in others]
    noise = sum(bool(recalled(cortex, prompt, wing)) for prompt, wing in asked)
    print(f"LoCoMo: a right file for {found} of {len(questions)} questions; any for {noise} of {len(asked)} others")
    print(f"median call: {1000 * statistics.median(seconds):.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch) / "palace") as cortex:
        cortex.start().settle()
        young_project(cortex)
        long_conversations(cortex, data)


if __name__ == "__main__":
    main()
