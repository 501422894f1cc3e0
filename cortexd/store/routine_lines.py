"""Hashes of the alarming lines that a project's passing runs print. They identify no failure."""

import sqlite3
from collections.abc import Iterable

from cortexd.store.database import scalar

_KEPT = 50_000


def add(db: sqlite3.Connection, wing: str, marks: Iterable[str], now: int) -> None:
    db.executemany("REPLACE INTO routine_lines VALUES (?, ?, ?)", [(wing, mark, now) for mark in marks])


def has(db: sqlite3.Connection, wing: str, mark: str) -> bool:
    return bool(scalar(db, "SELECT 1 FROM routine_lines WHERE wing = ? AND mark = ?", [wing, mark]))


def prune(db: sqlite3.Connection, older_than: int) -> None:
    oldest = "SELECT seen_at FROM routine_lines ORDER BY seen_at DESC LIMIT 1 OFFSET ?"
    db.execute(f"DELETE FROM routine_lines WHERE seen_at < ? OR seen_at <= ({oldest})", [older_than, _KEPT])
