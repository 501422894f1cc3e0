"""Counters that a hook or the daemon raises without a lock: a file each, which grows by a byte.

Hooks load this file, so it imports little.
"""

import os

from cortexd.common.paths import PalacePaths

UNCHECKED = "unchecked"
"""The commands that ran without their guards being checked."""
_MAX_COUNT = 10**7


def heard(agent: str) -> str:
    return f"heard-{agent}"


def skipped_events(agent: str) -> str:
    return f"skipped-events-{agent}"


def skipped_records(agent: str) -> str:
    return f"skipped-records-{agent}"


def add(paths: PalacePaths, name: str, amount: int = 1) -> None:
    """Raises a count. It creates no palace where there is none."""
    try:
        if not os.path.isdir(paths.tallies):
            os.mkdir(paths.tallies, 0o700)
        with open(path := os.path.join(paths.tallies, name), "ab") as file:
            file.write(b"." * min(amount, max(0, _MAX_COUNT - file.tell())))
        os.utime(path)
    except OSError:  # a full disk costs only the count
        pass


def touch(paths: PalacePaths, name: str) -> None:
    """Notes the time, and counts nothing."""
    add(paths, name, 0)


def read(paths: PalacePaths, name: str) -> tuple[int, int | None]:
    """A count, and when it was last raised."""
    try:
        info = os.stat(os.path.join(paths.tallies, name))
    except OSError:
        return 0, None
    return info.st_size, int(info.st_mtime)
