"""Which drawers have come, gone or changed, for a reader that keeps some of their columns in memory."""

import sqlite3
import threading

_MOST_KEYS = 20_000
_COLUMNS = "document, wing, room, layer, stale, chapter, plain, extra_words"
_EVENTS = {"INSERT": "new", "DELETE": "old", f"UPDATE OF {_COLUMNS}": "new"}


class Touched:
    """It also names those of a write that was rolled back, which does no harm."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._writes_done = 0
        self._write_by_key: dict[int, int] = {}
        self._write_of_all: int | None = 0
        """The last one for which it is cheaper to read every drawer again."""

    def watch(self, writer: sqlite3.Connection) -> None:
        writer.create_function("touched", 1, self._note)
        for event, side in _EVENTS.items():
            name = f"touched_by_{event.split()[0]}"
            writer.execute(
                f"CREATE TEMP TRIGGER {name} AFTER {event} ON main.drawers BEGIN SELECT touched({side}.key); END"
            )

    def _note(self, key: int) -> None:
        with self._lock:
            self._write_by_key[key] = self._writes_done + 1
            if len(self._write_by_key) > _MOST_KEYS:
                self._write_by_key, self._write_of_all = {}, self._writes_done + 1

    def end_write(self) -> None:
        self._writes_done += 1

    def mark(self) -> int:
        """A snapshot that begins after this call shows every write up to the mark."""
        return self._writes_done

    def keys(self) -> list[int] | None:
        """None stands for all. Those of a write in progress are included, since a snapshot may show it already."""
        with self._lock:
            return None if self._write_of_all is not None else list(self._write_by_key)

    def forget_up_to(self, mark: int) -> None:
        with self._lock:
            self._write_by_key = {key: write for key, write in self._write_by_key.items() if write > mark}
            if self._write_of_all is not None and self._write_of_all <= mark:
                self._write_of_all = None
