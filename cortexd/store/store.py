"""The palace's store: the database, its clock, and the one way to make a decision."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cortexd.common.errors import CortexError
from cortexd.store import operations
from cortexd.store.database import Database, column, scalar
from cortexd.store.migrations import MIGRATIONS

Clock = Callable[[], float]
_CANDIDATES_SHOWN = 10


class Store(Database):
    def __init__(self, path: str, clock: Clock = time.time) -> None:
        super().__init__(path, MIGRATIONS)
        self._clock = clock
        self.on_commit: Callable[[], None] = lambda: None
        with self.write() as db:
            operations.install_recorder(db)
            if get_meta(db, "created_at") is None:
                set_meta(db, "created_at", str(self.now()))

    def now(self) -> int:
        return int(self._clock())

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        with super().write() as db:
            yield db
        self.on_commit()

    @contextmanager
    def operation(self, kind: str) -> Iterator[operations.Operation]:
        """A transaction whose changes are recorded in history, so that `undo` can reverse them."""
        with self.write() as db, operations.recording(db, kind, self.now()) as operation:
            yield operation


def get_meta(db: sqlite3.Connection, name: str) -> str | None:
    value: str | None = scalar(db, "SELECT value FROM meta WHERE name = ?", [name])
    return value


def set_meta(db: sqlite3.Connection, name: str, value: str) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", [name, value])


def resolve_id(db: sqlite3.Connection, table: str, prefix: str, hint: str) -> str:
    """The one id in `table` that starts with `prefix`."""
    start = prefix.strip().lower()
    sql = f"SELECT id FROM {table} WHERE id >= ? AND id < ? ORDER BY id LIMIT {_CANDIDATES_SHOWN + 1}"
    ids: list[str] = column(db, sql, [start, start + "~"]) if start else []
    if not ids:
        raise CortexError("not_found", f"No {table.removesuffix('s')} has the id {prefix!r}. {hint}")
    if len(ids) > 1:
        shown = ", ".join(ids[:_CANDIDATES_SHOWN]) + (" and more" if len(ids) > _CANDIDATES_SHOWN else "")
        raise CortexError("ambiguous", f"The id {prefix!r} matches {shown}. Give more of it.")
    return ids[0]
