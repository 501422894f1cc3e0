"""Keeps two scans from reading one file at once, or the older reading could be saved last."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class FileClaims:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._taken: set[str] = set()

    @contextmanager
    def held(self) -> Iterator[Callable[[str], bool]]:
        """Gives a function that claims a path. It waits only while it holds none, so scans cannot deadlock."""
        mine: set[str] = set()

        def claim(path: str) -> bool:
            with self._changed:
                if not self._changed.wait_for(lambda: path not in self._taken, 0 if mine else 0.2):
                    return False
                self._taken.add(path)
                mine.add(path)
                return True

        try:
            yield claim
        finally:
            with self._changed:
                self._taken -= mine
                self._changed.notify_all()
