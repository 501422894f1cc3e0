"""Moves all that a wing holds under another name."""

import json
import sqlite3

from cortexd.store import wings
from cortexd.store.database import column, scalar

_WITH_A_WING = ("sources", "tombstones", "guards", "remarks", "routine_lines", "work_steps", "former_wings")


def exists(db: sqlite3.Connection, wing: str) -> bool:
    held = (scalar(db, f"SELECT 1 FROM {table} WHERE wing = ?", [wing]) for table in ("drawers", "guards", "sources"))
    return wings.is_claimed(db, wing) or any(held)


def move(db: sqlite3.Connection, old: str, new: str) -> int:
    """Returns the number of drawers that were moved."""
    count = db.execute("UPDATE drawers SET wing = ? WHERE wing = ?", [new, old]).rowcount
    db.execute("UPDATE wings SET name = ? WHERE name = ?", [new, old])
    for table in _WITH_A_WING:
        db.execute(f"UPDATE OR IGNORE {table} SET wing = ? WHERE wing = ?", [new, old])
    if old not in wings.names_of(db, new):
        db.execute("INSERT INTO former_wings (name, wing) VALUES (?, ?)", [old, new])
    return count


def follow_an_undo(db: sqlite3.Connection, operation: int) -> None:
    """Takes along what has come into a renamed wing since, when its name is taken back."""
    sql = "SELECT json_array(json(before), json(after)) FROM changes WHERE operation = ? AND table_name = 'wings'"
    for before, after in map(json.loads, column(db, sql, [operation])):
        if exists(db, before["name"]) and not wings.is_claimed(db, before["name"]):
            move(db, before["name"], after["name"])
