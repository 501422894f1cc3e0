"""The ids of what the user has stopped: it is neither told unasked nor put up for review."""

import sqlite3
from collections.abc import Iterable

from cortexd.store.database import IN_LIST, as_list, column


def add(db: sqlite3.Connection, item_id: str) -> None:
    db.execute("INSERT INTO dismissals (item) SELECT ?1 WHERE ?1 NOT IN (SELECT item FROM dismissals)", [item_id])


def among(db: sqlite3.Connection, ids: Iterable[str]) -> set[str]:
    return set(column(db, f"SELECT item FROM dismissals WHERE item {IN_LIST}", [as_list(ids)]))


def every(db: sqlite3.Connection) -> list[str]:
    return column(db, "SELECT item FROM dismissals ORDER BY key")


def lift(db: sqlite3.Connection, item_id: str) -> None:
    db.execute("DELETE FROM dismissals WHERE item = ?", [item_id])
