"""Counts accesses in memory, so that a search never waits for the disk."""

import threading
from collections.abc import Iterable

from cortexd.common.errors import CortexError
from cortexd.store.store import Store


class AccessCounter:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._unsaved: dict[int, tuple[int, int]] = {}

    def record(self, keys: Iterable[int]) -> None:
        now = self._store.now()
        with self._lock:
            for key in keys:
                self._unsaved[key] = (self._unsaved.get(key, (0, 0))[0] + 1, now)

    def unsaved(self, key: int) -> tuple[int, int | None]:
        """How many accesses the store does not know of yet, and the time of the last."""
        return self._unsaved.get(key, (0, None))

    def save(self) -> None:
        """Writes the counts to the store. If that fails they wait for the next try, and no error is raised."""
        with self._lock:
            batch, self._unsaved = self._unsaved, {}
        try:
            if batch:
                with self._store.write() as db:
                    db.executemany(
                        "UPDATE drawers SET accesses = accesses + ?, accessed_at = ? WHERE key = ?",
                        [(count, last, key) for key, (count, last) in batch.items()],
                    )
        except CortexError:
            with self._lock:
                for key, (count, last) in batch.items():
                    newer_count, newer_last = self._unsaved.get(key, (0, last))
                    self._unsaved[key] = (count + newer_count, newer_last)
