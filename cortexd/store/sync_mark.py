"""How much of the other machines' work the store holds: the key of the last operation that brought some.

The mark goes back with a rollback, and that is how sync learns what to bring again.
"""

import sqlite3

from cortexd.store import rows
from cortexd.store.database import scalar

OPERATION = "sync"
_NAME = "sync_mark"


def get(db: sqlite3.Connection) -> int | None:
    found: int | None = scalar(db, "SELECT 0 + value FROM meta WHERE name = ?", [_NAME])
    return found


def put(db: sqlite3.Connection, mark: int) -> None:
    """Sets the mark. Later operations get higher keys, even in a store that a backup has replaced."""
    db.execute("REPLACE INTO meta VALUES (?, ?)", [_NAME, mark])
    rows.put(db, rows.SEQUENCES, [{"name": "operations", "seq": mark}])


def lower_to(db: sqlite3.Connection, mark: int) -> None:
    db.execute("UPDATE meta SET value = min(0 + value, ?) WHERE name = ?", [mark, _NAME])


def clear(db: sqlite3.Connection) -> None:
    """For a store that follows a damaged one. What it lacks was never given up, so all of it may come back."""
    db.execute("DELETE FROM meta WHERE name = ?", [_NAME])
