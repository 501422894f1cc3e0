"""Lets background work give way to searches.

A search hands the interpreter's lock over at each row that it reads, so beside a busy thread it takes thrice as long.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT_SECONDS = 1.0
_WORK_PER_WAIT = 0.5
"""How long background work runs for each second it waited, so that endless searches cannot stop it."""


class SearchPriority:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._searches = 0
        self._work_until = 0.0

    @contextmanager
    def searching(self) -> Iterator[None]:
        with self._changed:
            self._searches += 1
        try:
            yield
        finally:
            with self._changed:
                self._searches -= 1
                self._changed.notify_all()

    def yield_to_searches(self) -> None:
        """Waits while a search runs. Cheap enough to call for each item; never call it in a write transaction."""
        if self._searches and (began := time.monotonic()) > self._work_until:
            with self._changed:
                if self._searches:
                    self._changed.wait(_LONGEST_WAIT_SECONDS)
            now = time.monotonic()
            self._work_until = now + _WORK_PER_WAIT * (now - began)
