"""Times and sizes."""

import time
from statistics import median, quantiles

import psutil

from support.harness import eventually


def seconds(action, *arguments, **options):
    began = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - began


def spread(times):
    return f"median {1000 * median(times):.0f} ms, p95 {1000 * quantiles(times, n=20)[-1]:.0f} ms"


def processes(pid):
    process = psutil.Process(pid)
    return [process, *process.children(recursive=True)]


def megabytes(pid):
    """Resident, with its children. What they share counts twice."""
    return sum(process.memory_info().rss for process in processes(pid)) / 2**20


def idle_share(pid, duration):
    """Of one core, with its children, over the next seconds."""

    def busy_seconds():
        return sum(sum(process.cpu_times()[:2]) for process in processes(pid))

    before = busy_seconds()
    time.sleep(duration)
    return (busy_seconds() - before) / duration


def insert_line(path, marker, rng):
    lines = path.read_text().split("\n")
    lines.insert(rng.randrange(1, len(lines)), f"A new line about {marker}.")
    path.write_text("\n".join(lines))


def is_found(client, word, **options):
    return any(word in hit["text"] for hit in client.search(word, **options)["results"])


def edit_until_found(cortex, path, marker, rng):
    """The seconds until a search finds a new line in a watched file, and the passages that were embedded for it."""
    before = cortex.settle()["index"]["embedded"]
    insert_line(path, marker, rng)
    delay = seconds(eventually, lambda: is_found(cortex.client, marker))
    return delay, cortex.settle()["index"]["embedded"] - before
