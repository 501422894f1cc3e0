"""History: the record of operations.

Triggers record each row that an operation changes, cascades included, so no caller can forget to.
A table joins in by having an integer `key` and an entry in `FOLLOWED`.

Triggers also give the store a new random revision whenever what it holds changes. An operation is named
after the revision that it starts from, so its id also names the backup of that moment, if there is one.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cortexd import wire
from cortexd.store.database import IN_LIST, as_list, column, insert_rows, scalar

# For each recorded table, the columns that follow a file, count accesses or date an edit. They change outside
# operations or with every one, so a difference in them is no conflict.
FOLLOWED = {
    "sources": {"path", "identity", "missing", "scan_due", "scanned_at"},
    "histories": {"source", "path", "ignore_files", "bookmark"},
    "documents": {"source", "path", "length", "fingerprint", "content_hash", "skip_reason", "transcript", "history"},
    "drawers": {"position", "first_line", "last_line", "accesses", "accessed_at"},
    "memories": {"updated_at", "evidence"},
    "facts": set(),
    "named_files": {"path"},
    "patterns": {"transcript"},
    "fixes": {"author"},
    "occurrences": {"fork_mark", "lineage"},
    "guards": set(),
    "dismissals": set(),
    "file_edits": set(),
    "folds": {"fold"},
    "fades": {"faded_at"},
    "links": set(),
    "unlinked": set(),
    "tombstones": {"path", "outdated_at"},
    "forgotten": set(),
    "pauses": set(),
    "silences": set(),
    "commit_files": {"drawer"},
    "work_steps": set(),
    "absent_passages": {"path", "missed_since"},
    "wings": {"remotes", "first_commit", "git_stamp"},
    "former_wings": set(),
}

# A project keeps its wing when the operation that first met it is undone. Only a new name is a decision.
_RECORDED_EVENTS = {"wings": {"UPDATE": "UPDATE OF name"}}

# Changes to these alone are not worth a backup, nor are they worth a checksum.
BOOKKEEPING = set("identity missing scan_due scanned_at fingerprint content_hash accesses accessed_at bookmark".split())

_RANDOM_ID = "lower(hex(randomblob(6)))"


class DryRunError(Exception):
    """Raised to roll back the transaction of a dry run."""


@dataclass
class OpenOperation:
    db: sqlite3.Connection
    key: int
    id: str
    summary: str = ""
    recorded: bool = False
    """Whether the operation changed anything, and so is in history. Set when its block ends."""

    def result(self, drawers: int = 0) -> wire.Changed:
        return outcome(self.summary, drawers, self.id if self.recorded else None)


def outcome(summary: str, drawers: int, operation: str | None = None) -> wire.Changed:
    return {"summary": summary, "drawers": drawers, "operation": operation, "notices": []}


def install_recorder(db: sqlite3.Connection) -> None:
    db.execute("CREATE TEMP TABLE open_operation (key INTEGER)")
    for table in FOLLOWED:
        names = column(db, "SELECT name FROM pragma_table_info(?)", [table])
        old, new = (
            "json_object({})".format(", ".join(f"'{name}', {side}.{name}" for name in names)) for side in ("old", "new")
        )
        for event, key, before, after in (
            ("INSERT", "new.key", "NULL", new),
            ("UPDATE", "new.key", old, new),
            ("DELETE", "old.key", old, "NULL"),
        ):
            if not (recorded := _RECORDED_EVENTS.get(table, {event: event}).get(event)):
                continue
            db.execute(f"""
                CREATE TEMP TRIGGER record_{table}_{event} AFTER {recorded} ON main.{table}
                WHEN EXISTS (SELECT 1 FROM open_operation) BEGIN
                    INSERT INTO changes (operation, table_name, row_key, before, after)
                    SELECT key, '{table}', {key}, {before}, {after} FROM open_operation
                    WHERE {before} IS NOT {after};
                END""")
            differs = " OR ".join(f"old.{name} IS NOT new.{name}" for name in names if name not in BOOKKEEPING)
            db.execute(f"""
                CREATE TEMP TRIGGER revise_{table}_{event} AFTER {recorded} ON main.{table}
                WHEN {differs if event == "UPDATE" else 1} BEGIN
                    UPDATE meta SET value = {_RANDOM_ID} WHERE name = 'revision';
                END""")


def revision(db: sqlite3.Connection) -> str | None:
    found: str | None = scalar(db, "SELECT value FROM meta WHERE name = 'revision'")
    return found


def start_revision(db: sqlite3.Connection) -> None:
    db.execute(f"REPLACE INTO meta VALUES ('revision', {_RANDOM_ID})")


def newest_id(db: sqlite3.Connection) -> str | None:
    found: str | None = scalar(db, "SELECT id FROM operations ORDER BY key DESC")
    return found


def note(db: sqlite3.Connection, kind: str, summary: str, now: int, *, started_from: str | None) -> None:
    """Enters into history something that `undo` cannot reverse."""
    # A store that was put back by hand can meet its own revision again in a later backup's history.
    is_free = started_from and not scalar(db, "SELECT 1 FROM operations WHERE id = ?", [started_from])
    start_revision(db)
    row = {"id": started_from if is_free else revision(db), "timestamp": now, "kind": kind, "summary": summary}
    insert_rows(db, "operations", [row])
    start_revision(db)


@contextmanager
def recording(db: sqlite3.Connection, kind: str, now: int) -> Iterator[OpenOperation]:
    operation_id = str(revision(db))
    insert = "INSERT INTO operations (id, timestamp, kind, summary) VALUES (?, ?, ?, '') RETURNING key"
    operation = OpenOperation(db, scalar(db, insert, [operation_id, now, kind]), operation_id)
    db.execute("INSERT INTO open_operation VALUES (?)", [operation.key])
    yield operation
    db.execute("DELETE FROM open_operation")
    operation.recorded = bool(scalar(db, "SELECT 1 FROM changes WHERE operation = ?", [operation.key]))
    if operation.recorded:
        db.execute("UPDATE operations SET summary = ? WHERE key = ?", [operation.summary, operation.key])
        start_revision(db)
    else:
        db.execute("DELETE FROM operations WHERE key = ?", [operation.key])


@contextmanager
def unrecorded(operation: OpenOperation) -> Iterator[None]:
    """Keeps a part of an operation's transaction out of history."""
    operation.db.execute("DELETE FROM open_operation")
    yield
    operation.db.execute("INSERT INTO open_operation VALUES (?)", [operation.key])


def newest_first(db: sqlite3.Connection, ids: Iterable[str] | None = None) -> list[sqlite3.Row]:
    """All operations, or those with these ids."""
    sql = f"SELECT * FROM operations WHERE ? OR id {IN_LIST} ORDER BY key DESC"
    return db.execute(sql, [ids is None, as_list(ids or ())]).fetchall()


def newest(db: sqlite3.Connection) -> sqlite3.Row | None:
    found: sqlite3.Row | None = db.execute("SELECT * FROM operations ORDER BY key DESC").fetchone()
    return found


def touched_drawers(db: sqlite3.Connection, operation: int) -> list[int]:
    sql = "SELECT DISTINCT row_key FROM changes WHERE operation = ? AND table_name = 'drawers'"
    return column(db, sql, [operation])


def prune(db: sqlite3.Connection, older_than: int, keep_at_most: int) -> int:
    return db.execute(
        "DELETE FROM operations WHERE timestamp < ?"
        " OR key <= (SELECT key FROM operations ORDER BY key DESC LIMIT 1 OFFSET ?)",
        [older_than, keep_at_most],
    ).rowcount
