"""Counters that a hook or the daemon raises without a lock: a file each, which grows by a byte."""

import os
from contextlib import suppress

from cortexd.common.paths import PalacePaths

UNCHECKED = "unchecked"
"""The commands that ran without their guards being checked."""


def add(paths: PalacePaths, name: str) -> None:
    with suppress(OSError):  # a full disk costs only the count
        os.makedirs(paths.tallies, mode=0o700, exist_ok=True)
        with open(os.path.join(paths.tallies, name), "ab") as file:
            file.write(b".")


def read(paths: PalacePaths, name: str) -> tuple[int, int | None]:
    """A count, and when it was last raised."""
    with suppress(OSError):
        info = os.stat(os.path.join(paths.tallies, name))
        return info.st_size, int(info.st_mtime)
    return 0, None
