"""Tracks which drawers were added, removed or changed, for a reader that caches some of their columns."""

import sqlite3
import threading
from collections.abc import Iterable

_MAX_KEYS = 20_000
MOVES = ("UPDATE OF document, chapter, position, wing, room, layer, kind, stale, tags, timestamp",)
REWORDINGS = ("INSERT", "DELETE", "UPDATE OF text, plain, extra_words, vector_hash")


class ChangeFeed:
    """The keys of changed drawers. It includes those of a write that was rolled back, which does no harm."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._writes_done = 0
        self._write_by_key: dict[int, int] = {}
        self._write_of_all: int | None = 0
        """The last write that changed so much that it is cheaper to read every drawer again."""

    def watch(self, writer: sqlite3.Connection, name: str, events: Iterable[str]) -> None:
        writer.create_function(name, 1, self._note)
        for event in events:
            trigger, side = f"{name}_by_{event.split()[0]}", "old" if event == "DELETE" else "new"
            body = f"BEGIN SELECT {name}({side}.key); END"
            writer.execute(f"CREATE TEMP TRIGGER {trigger} AFTER {event} ON main.drawers {body}")

    def _note(self, key: int) -> None:
        with self._lock:
            self._write_by_key[key] = self._writes_done + 1
            if len(self._write_by_key) > _MAX_KEYS:
                self._write_by_key, self._write_of_all = {}, self._writes_done + 1

    def end_write(self) -> None:
        self._writes_done += 1

    def mark(self) -> int:
        """The number of finished writes. A snapshot that begins after this call shows all of them."""
        return self._writes_done

    def keys(self) -> list[int] | None:
        """The changed keys, or None for all. A write in progress counts, since a snapshot may show it already."""
        with self._lock:
            return None if self._write_of_all is not None else list(self._write_by_key)

    def forget_up_to(self, mark: int) -> None:
        with self._lock:
            self._write_by_key = {key: write for key, write in self._write_by_key.items() if write > mark}
            if self._write_of_all is not None and self._write_of_all <= mark:
                self._write_of_all = None
