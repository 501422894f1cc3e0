"""A file lock that lets one process at a time start or set up a palace."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cortexd.common.paths import PalacePaths


@contextmanager
def exclusively(paths: PalacePaths, lock_file: str) -> Iterator[None]:
    paths.create()
    with open(os.open(lock_file, os.O_RDWR | os.O_CREAT, 0o600), "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
