"""The long form of the fault suite. It stops at the first lost write, wrong memory or failed health check.

python -m benchmarks.faults [kills] [bytes] [growth] [crowd] [stories] [--kills 1000] [--seed 0]
"""

import argparse
import os
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hypothesis import seed, settings
from hypothesis.stateful import run_state_machine_as_test

from benchmarks import growing_log
from support import faults
from support.changed_bytes import ChangedBytes
from support.harness import Cortex
from support.palace_model import PalaceAgainstModel

KILLS_A_PALACE = 40
CHANGED_BYTES = 200
CLIENTS, STEPS = 32, 25
STORIES, STORY_STEPS = 200, 40


def kills(folder, arguments):
    """Each palace takes a share, since one would grow with every round, and its check with it."""

    def share(first):
        with tempfile.TemporaryDirectory(dir=folder) as own, Cortex(Path(own, "palace")) as cortex:
            rounds = min(KILLS_A_PALACE, arguments.kills - first)
            return faults.Kills(cortex.start(), Path(own, "notes"), arguments.seed + first).run(rounds)

    with ThreadPoolExecutor(os.cpu_count() + 1) as pool:
        done = list(pool.map(share, range(0, arguments.kills, KILLS_A_PALACE)))
    acknowledged, cut_off = (
        sum((getattr(one, name) for one in done), Counter()) for name in ("acknowledged", "cut_off")
    )
    print(f"{arguments.kills} kills: nothing acknowledged was lost, and health was ok after each")
    for action in faults.ACTIONS:
        print(f"  {action}: {acknowledged[action]} acknowledged, {cut_off[action]} cut off in mid-call")


def changed_bytes(folder, arguments):
    with Cortex(folder / "damaged") as cortex:
        outcomes = ChangedBytes(cortex, folder, arguments.seed).run(CHANGED_BYTES)
    print(f"{CHANGED_BYTES} changed bytes: none gave a wrong memory after the next check")
    for outcome, count in outcomes.most_common():
        print(f"  {count} {outcome}")


def crowd(folder, arguments):
    with Cortex(folder / "crowded") as cortex:
        faults.crowd(cortex.start(), folder / "files", clients=CLIENTS, steps=STEPS, seed=arguments.seed)
    print(f"{CLIENTS} clients at once, {STEPS} rounds each: no call failed, and the palace holds what they were told")


def stories(_, arguments):
    limits = settings(max_examples=STORIES, stateful_step_count=STORY_STEPS, deadline=None, database=None)
    run_state_machine_as_test(seed(arguments.seed)(PalaceAgainstModel), settings=limits)
    print(f"{STORIES} stories of up to {STORY_STEPS} steps agree with the model")


PARTS = {"kills": kills, "bytes": changed_bytes, "growth": growing_log.measure, "crowd": crowd, "stories": stories}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []], metavar="part", help=", ".join(PARTS))
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch).resolve(), arguments)


if __name__ == "__main__":
    main()
