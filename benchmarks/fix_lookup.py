"""How long a look-up takes among 20 fixes and among 2,000, over the socket.

python -m benchmarks.fix_lookup DATA/errors/dev.jsonl

The fixes are those of real errors, repeated with other names, so that many share the wording of each look-up.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from itertools import count, cycle, islice
from pathlib import Path

from cortexd.evolution.signatures.output import report_of
from support.harness import Cortex, write

SIZES = (20, 2000)


def patterns(rows):
    for number, row in zip(count(), cycle(rows)):
        error = re.sub(r"(?<=[`'\"‘])(\w+)", rf"\g<1>_{number}", report_of(row["output"]).text)
        yield json.dumps({"type": "pattern", "error": error, "fixes": [{"text": f"{row['fix']} ({number})"}]})


def seconds_of(call, *arguments, **options):
    began = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("errors", type=Path)
    rows = [*map(json.loads, parser.parse_args().errors.read_text().splitlines())]
    medians = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch, Cortex(Path(scratch, "palace")) as cortex:
            client = cortex.start().client
            client.import_(write(Path(scratch, "fixes.jsonl"), "\n".join(islice(patterns(rows), size))))
            stored = cortex.settle()["patterns"]["tracked"]
            first, *times = (seconds_of(client.fix, row["output"], command=row["command"], cwd="/") for row in rows)
        medians.append(median := statistics.median(times))
        slow = statistics.quantiles(times, n=20)[-1]
        print(
            f"{stored:5,} fixes: median {1000 * median:.1f} ms, p95 {1000 * slow:.1f} ms, first {1000 * first:.0f} ms"
        )
    print(f"{SIZES[1] // SIZES[0]} times the fixes take {medians[1] / medians[0]:.1f} times as long")


if __name__ == "__main__":
    main()
