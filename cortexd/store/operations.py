"""History and undo.

Triggers record each row that an operation changes, cascades included, so no caller can forget to.
A table joins in by having an integer `key` and an entry in `_FOLLOWED`.
"""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from cortexd.common import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.store.database import column, scalar

# For each recorded table, the columns that follow a file or count accesses. They change outside
# operations, so a difference in them is no conflict.
_FOLLOWED = {
    "sources": {"identity", "missing", "scan_due", "scanned_at"},
    "documents": {"source", "path", "length", "fingerprint", "content_hash", "skip_reason"},
    "drawers": {"position", "first_line", "last_line", "accesses", "accessed_at"},
    "tombstones": {"path"},
    "pauses": set(),
}

_Row = dict[str, Any]


@dataclass
class Operation:
    db: sqlite3.Connection
    key: int
    id: str
    summary: str = ""
    recorded: bool = False
    """Known once the block has ended. An operation that changed nothing leaves no history."""

    def result(self, drawers: int = 0) -> wire.Changed:
        return {"summary": self.summary, "drawers": drawers, "operation": self.id if self.recorded else None}


def install_recorder(db: sqlite3.Connection) -> None:
    db.execute("CREATE TEMP TABLE open_operation (key INTEGER)")
    for table in _FOLLOWED:
        names = column(db, "SELECT name FROM pragma_table_info(?)", [table])
        old, new = (
            "json_object({})".format(", ".join(f"'{name}', {side}.{name}" for name in names)) for side in ("old", "new")
        )
        for event, key, before, after in (
            ("INSERT", "new.key", "NULL", new),
            ("UPDATE", "new.key", old, new),
            ("DELETE", "old.key", old, "NULL"),
        ):
            db.execute(f"""
                CREATE TEMP TRIGGER record_{table}_{event} AFTER {event} ON main.{table}
                WHEN EXISTS (SELECT 1 FROM open_operation) BEGIN
                    INSERT INTO changes (operation, table_name, row_key, before, after)
                    SELECT key, '{table}', {key}, {before}, {after} FROM open_operation
                    WHERE {before} IS NOT {after};
                END""")


@contextmanager
def recording(db: sqlite3.Connection, kind: str, now: int) -> Iterator[Operation]:
    operation_id = secrets.token_hex(6)
    insert = "INSERT INTO operations (id, timestamp, kind, summary) VALUES (?, ?, ?, '') RETURNING key"
    operation = Operation(db, scalar(db, insert, [operation_id, now, kind]), operation_id)
    db.execute("INSERT INTO open_operation VALUES (?)", [operation.key])
    yield operation
    db.execute("DELETE FROM open_operation")
    operation.recorded = bool(scalar(db, "SELECT 1 FROM changes WHERE operation = ?", [operation.key]))
    if operation.recorded:
        db.execute("UPDATE operations SET summary = ? WHERE key = ?", [operation.summary, operation.key])
    else:
        db.execute("DELETE FROM operations WHERE key = ?", [operation.key])


def history(db: sqlite3.Connection, limit: int) -> list[wire.Operation]:
    return [
        {
            "id": row["id"],
            "timestamp": iso(row["timestamp"]),
            "kind": row["kind"],
            "summary": row["summary"],
            "undoes": row["undoes"],
            "undone": bool(row["undone"]),
        }
        for row in db.execute("SELECT * FROM operations ORDER BY key DESC LIMIT ?", [limit])
    ]


def newest_undoable(operation: Operation) -> str:
    """The newest decision still in force, so that repeated undos walk back through history."""
    sql = "SELECT id FROM operations WHERE NOT undone AND undoes IS NULL AND key != ? ORDER BY key DESC"
    found: str | None = scalar(operation.db, sql, [operation.key])
    if found is None:
        raise CortexError("not_found", "There is nothing to undo. `cortex history` lists past operations.")
    return found


def reverse(undo: Operation, target_id: str) -> None:
    """Within `undo`, put back every row that the target changed."""
    db = undo.db
    target = db.execute("SELECT * FROM operations WHERE id = ?", [target_id]).fetchone()
    if target["undone"]:
        raise CortexError("conflict", f"Operation {target_id} is already undone. See `cortex history`.")
    conflict = CortexError(
        "conflict",
        f"Cannot undo {target_id} ({target['summary']}): what it touched has changed since. "
        "Nothing was undone. Undo the later operations first; `cortex history` lists them.",
    )
    # Children before parents when removing, and the other way round when restoring.
    tables = list(_FOLLOWED)
    changes = sorted(
        _net_changes(db, target["key"]).items(),
        key=lambda item: (0, -tables.index(item[0][0])) if item[1][0] is None else (1, tables.index(item[0][0])),
    )
    try:
        for (table, key), (before, after) in changes:
            if not _put_back(db, table, key, before, after):
                raise conflict
    except sqlite3.IntegrityError as error:
        raise conflict from error
    db.execute("UPDATE operations SET undoes = ? WHERE key = ?", [target_id, undo.key])
    toggle = "UPDATE operations SET undone = NOT undone WHERE id = ? RETURNING undoes"
    next_id: str | None = target_id
    while next_id:  # undoing an undo puts the original back in force
        next_id = scalar(db, toggle, [next_id])
    undo.summary = f"Undid: {target['summary']}"


def _net_changes(db: sqlite3.Connection, operation: int) -> dict[tuple[str, int], tuple[str | None, str | None]]:
    net: dict[tuple[str, int], tuple[str | None, str | None]] = {}
    sql = "SELECT table_name, row_key, before, after FROM changes WHERE operation = ? ORDER BY key"
    for table, key, before, after in db.execute(sql, [operation]):
        net[table, key] = (net.get((table, key), (before,))[0], after)
    return {row: states for row, states in net.items() if states[0] != states[1]}


def _put_back(db: sqlite3.Connection, table: str, key: int, before: str | None, after: str | None) -> bool:
    """False if the row is no longer as the operation left it."""
    current = db.execute(f"SELECT * FROM {table} WHERE key = ?", [key]).fetchone()
    old: _Row = json.loads(before or "{}")
    new: _Row = json.loads(after or "{}")
    if after is None:
        db.execute(f"INSERT INTO {table} ({', '.join(old)}) VALUES (:{', :'.join(old)})", old)
        return True
    changed = [name for name in new if before is None or new[name] != old.get(name)]
    if current is None or any(current[name] != new[name] for name in changed if name not in _FOLLOWED[table]):
        return False
    if before is None:
        db.execute(f"DELETE FROM {table} WHERE key = ?", [key])
    else:
        assignments = ", ".join(f"{name} = :{name}" for name in changed)
        db.execute(f"UPDATE {table} SET {assignments} WHERE key = :key", old)
    return True


def touched_drawers(db: sqlite3.Connection, operation: int) -> list[int]:
    sql = "SELECT DISTINCT row_key FROM changes WHERE operation = ? AND table_name = 'drawers'"
    return column(db, sql, [operation])


def prune(db: sqlite3.Connection, older_than: int, keep_at_most: int) -> int:
    return db.execute(
        "DELETE FROM operations WHERE timestamp < ?"
        " OR key <= (SELECT key FROM operations ORDER BY key DESC LIMIT 1 OFFSET ?)",
        [older_than, keep_at_most],
    ).rowcount
