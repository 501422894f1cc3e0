"""Lets one process at a time do something to a palace."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from cortexd.common.paths import Places


@contextmanager
def alone(places: Places, lock_file: str) -> Iterator[None]:
    places.create()
    with open(os.open(lock_file, os.O_RDWR | os.O_CREAT, 0o600), "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
