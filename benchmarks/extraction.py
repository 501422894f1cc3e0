"""Precision and recall of extraction on model-labelled sentences. It needs no daemon and no data folder.

python -m benchmarks.extraction [--mistakes] [DATA]

With DATA, it also counts what is extracted from LoCoMo's small talk, where nothing should be.
"""

import argparse
from pathlib import Path

from cortexd.memories.extraction.statements import statements
from support.sentences import DEVELOPMENT_SET, NONE, outcomes, scores

SETS = [DEVELOPMENT_SET, Path(__file__).parent / "held-out-sentences.txt"]


def small_talk(data):
    turns = [
        line.partition(": ")[2]
        for path in sorted((data / "locomo" / "corpus").rglob("*.md"))
        for line in path.read_text().splitlines()
        if ": " in line
    ]
    return len(turns), [statement for turn in turns for statement in statements(turn)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--mistakes", action="store_true")
    arguments = parser.parse_args()
    for path in SETS:
        results = list(outcomes(path))
        near_misses = sum(result.label == NONE for result in results)
        precision, recall = scores(results)
        size = f"{len(results)} sentences, {near_misses} of them near misses"
        print(f"{path.stem}: {size}: precision {precision:.3f}, recall {recall:.3f}")
        for result in results if arguments.mistakes else ():
            if result.found != result.label:
                print(f"  {result.label} read as {result.found}: {result.sentence}")
    if arguments.data:
        turns, found = small_talk(arguments.data)
        print(f"LoCoMo: {len(found)} statements in {turns} turns")
        for statement in found if arguments.mistakes else ():
            print(f"  {statement.kind}: {statement.title}")


if __name__ == "__main__":
    main()
