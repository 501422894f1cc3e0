"""What a watched log of 5 MB costs while it gains five lines a second, beside reading all of it."""

import random
import statistics
import threading
import time

import psutil

from support.harness import Cortex, eventually, write
from support.transcripts import append

SECONDS, NOTES = 30, 10


def _line(rng):
    level = "ERROR" if rng.random() < 0.02 else "INFO"
    return (
        f"2026-03-05 12:{rng.randrange(60):02}:00 {level} worker-{rng.randrange(9)} GET /orders/{rng.getrandbits(32)}\n"
    )


def _cpu_seconds(pid):
    return sum(psutil.Process(pid).cpu_times()[:2])


def _note_wait(cortex, folder, name):
    began = time.monotonic()
    path = write(folder / f"{name}.md", f"The note {name}.")
    eventually(lambda: cortex.client.list(source=str(path))["results"])
    return time.monotonic() - began


def measure(folder, arguments):
    rng, notes, stopping = random.Random(arguments.seed), folder / "notes", threading.Event()
    log = write(notes / "server.log", "".join(_line(rng) for _ in range(90_000)))

    def grow():
        while not stopping.wait(0.2):
            append(log, _line(rng))

    with Cortex(folder / "palace") as cortex:
        pid = cortex.start().pid()
        cortex.settle()
        before = _cpu_seconds(pid)
        cortex.client.watch(notes, vectors=False)
        whole = _cpu_seconds(pid) - before
        cortex.settle(600)
        quiet = statistics.median(_note_wait(cortex, notes, f"quiet{number}") for number in range(NOTES))
        (writer := threading.Thread(target=grow)).start()
        before = _cpu_seconds(pid)
        time.sleep(SECONDS)
        share = (_cpu_seconds(pid) - before) / SECONDS
        busy = [_note_wait(cortex, notes, f"busy{number}") for number in range(NOTES * 4)]
        stopping.set()
        writer.join()
    print(f"a log of {log.stat().st_size / 2**20:.1f} MB: reading all of it takes the daemon {whole:.1f} s")
    print(f"  following it takes {share:.1%} of a core")
    ratio = statistics.median(busy) / quiet
    print(f"  a saved note waits {ratio:.1f} times the usual {quiet:.2f} s, and {max(busy):.2f} s at most")
