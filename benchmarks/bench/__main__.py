"""`make bench`: measures, and writes the tables and the chart of docs/benchmarks.md.

python -m benchmarks.bench DATA PEER_VENV [PART ...] [--replay FILE] [--release VENV]
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.bench import beside_peer, beside_release, growth, learning, report, signals, week
from benchmarks.bench.workshop import Workshop
from support.harness import ROOT

PARTS = {
    "peer": beside_peer.measure,
    "release": beside_release.measure,
    "signals": signals.measure,
    "growth": growth.measure,
    "week": week.measure,
}
REPLAY = "learning"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("peer_venv", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join([*PARTS, REPLAY])}; default: all")
    parser.add_argument("--replay", default="", help="the script that replays real conversations")
    parser.add_argument("--release", type=Path, default=ROOT / ".venv" / "release", help="where that is installed")
    parser.add_argument("--page", type=Path, default=ROOT / "docs" / "benchmarks.md", help="the page to write into")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {*PARTS, REPLAY}:
        parser.error(f"there is no part {min(unknown)!r}. The parts are {', '.join([*PARTS, REPLAY])}.")
    chosen = arguments.parts or [*PARTS, REPLAY]
    if REPLAY in chosen and (result := learning.measure(arguments.replay, arguments.data)):
        report.publish(arguments.page, REPLAY, result)
    if chosen == [REPLAY]:
        return
    for needed in ("aws-docs/corpus", "aws-docs/questions.jsonl", "locomo/corpus", "locomo/questions.jsonl"):
        if not (arguments.data / needed).exists():
            parser.error(f"{arguments.data / needed} is missing. docs/benchmarks.md says where to get the data.")
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        others = arguments.peer_venv, arguments.release
        workshop = Workshop(arguments.data.resolve(), *others, Path(scratch).resolve(), running)
        for name, measure in PARTS.items():
            if name in chosen and (result := measure(workshop)):
                report.publish(arguments.page, name, result)


if __name__ == "__main__":
    main()
