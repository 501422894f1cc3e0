"""The long form of the fault suite. It stops at the first lost write or failed health check.

python -m benchmarks.faults [--kills 200] [--seed 0]
"""

import argparse
import tempfile
from pathlib import Path

from hypothesis import seed, settings
from hypothesis.stateful import run_state_machine_as_test

from support import faults
from support.harness import Cortex
from support.palace_model import PalaceAgainstModel

CLIENTS, STEPS = 32, 25
STORIES, STORY_STEPS = 200, 40


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        with Cortex(folder / "killed") as cortex:
            kills = faults.Kills(cortex.start(), folder / "notes", arguments.seed).run(arguments.kills)
        print(f"{arguments.kills} kills: nothing acknowledged was lost, and health was ok after each")
        for action in faults.ACTIONS:
            print(f"  {action}: {kills.acknowledged[action]} acknowledged, {kills.cut_off[action]} cut off in mid-call")
        with Cortex(folder / "crowded") as cortex:
            faults.crowd(cortex.start(), folder / "files", clients=CLIENTS, steps=STEPS, seed=arguments.seed)
        print(
            f"{CLIENTS} clients at once, {STEPS} rounds each: no call failed, and the palace holds what they were told"
        )
    limits = settings(max_examples=STORIES, stateful_step_count=STORY_STEPS, deadline=None, database=None)
    run_state_machine_as_test(seed(arguments.seed)(PalaceAgainstModel), settings=limits)
    print(f"{STORIES} stories of up to {STORY_STEPS} steps agree with the model")


if __name__ == "__main__":
    main()
