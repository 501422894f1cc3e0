"""Reads and writes guards."""

import sqlite3
from typing import NamedTuple

from cortexd.store.store import only_id


class GuardRow(NamedTuple):
    id: str
    wing: str
    created_at: int
    command: str
    reason: str


_COLUMNS = ", ".join(GuardRow._fields)


def every(db: sqlite3.Connection, wing: str | None = None) -> list[GuardRow]:
    sql = f"SELECT {_COLUMNS} FROM guards WHERE ?1 IS NULL OR wing = ?1 ORDER BY wing, key"
    return [GuardRow(*row) for row in db.execute(sql, [wing])]


def by_prefix(db: sqlite3.Connection, prefix: str) -> GuardRow:
    found = {guard.id: guard for guard in every(db) if guard.id.startswith(prefix.strip().lower())}
    return found[only_id(sorted(found), prefix, "guard", "`cortex guard list` shows them.")]


def save(db: sqlite3.Connection, guard: GuardRow) -> None:
    or_reword = "ON CONFLICT (id) DO UPDATE SET reason = excluded.reason"
    db.execute(f"INSERT INTO guards ({_COLUMNS}) VALUES (?, ?, ?, ?, ?) {or_reword}", guard)


def remove(db: sqlite3.Connection, guard_id: str) -> None:
    db.execute("DELETE FROM guards WHERE id = ?", [guard_id])
