"""The keys of the rows that changed since the DMN's last backup, so that its next one need compare only those.

Triggers note them, for the tables that grow large. When in doubt there is no note, and every row is compared.
"""

import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

from cortexd.store.database import column

TABLES = ("changes", "commit_files", "documents", "drawers", "folds", "links", "occurrences", "work_steps")


class ChangedRows(NamedTuple):
    backup: str
    base_checksum: str
    """The checksum of the full backup that `backup` is or builds on. A purge changes it."""
    keys: Mapping[str, set[int]]


def keys(db: sqlite3.Connection) -> dict[str, set[int]]:
    return {table: set(column(db, "SELECT row_key FROM unsaved WHERE table_name = ?", [table])) for table in TABLES}


def take_and_reset(db: sqlite3.Connection) -> ChangedRows | None:
    """Returns the changed rows so far, and starts a new list, which counts once `count_from` is called."""
    since = db.execute("SELECT * FROM unsaved_since").fetchone()
    note = ChangedRows(since["backup"], since["base_checksum"], keys(db)) if since else None
    db.execute("DELETE FROM unsaved")
    count_from(db, "", "")
    return note


def count_from(db: sqlite3.Connection, backup: str, base_checksum: str) -> None:
    db.execute("DELETE FROM unsaved_since")
    db.execute("INSERT INTO unsaved_since VALUES (?, ?)", [backup, base_checksum])
