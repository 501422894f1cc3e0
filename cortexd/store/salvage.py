"""Reads what a damaged store still holds. A row on a broken page comes from history, or else from a backup."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from cortexd.store import drafts, rows
from cortexd.store.backups.shelf import Shelf
from cortexd.store.database import connect, is_storage_fault, scalar
from cortexd.store.migrations import MIGRATIONS
from cortexd.store.rows import Fields, Row

_MOST_KEYS_TRIED = 20_000_000  # a damaged counter can hold any number
_UNREADABLE = (sqlite3.DatabaseError, MemoryError)  # a damaged length can ask for any amount of memory


@dataclass
class Salvaged:
    is_whole: bool = True
    """Every row could be read, so the damage was to indexes or free space."""
    backup: str | None = None
    """The backup that filled gaps."""


def salvage(path: str, draft: sqlite3.Connection, backups: Shelf, is_purged: Callable[[Row], bool]) -> Salvaged | None:
    """Fills `draft`. None if the file cannot even be recognised as a store."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    with closing(connect(path, "ro")) as damaged:
        if not (store_format := _format_of(damaged)):
            return None
        backup = backups.newest_good(lambda candidate: candidate.store_format == store_format)
        result = Salvaged()
        with drafts.filling(draft, store_format):
            for table, (key, *_) in rows.tables(draft).items():  # history comes first, by its name
                if _copy_readable(damaged, draft, table):
                    continue
                result = Salvaged(is_whole=False, backup=backup.id if backup else None)
                saved = (row for row in backups.rows(backup) if row.table == table) if backup else ()
                spares = {row.key: row.fields for row in saved if not is_purged(row)} | _as_history_left(draft, table)
                for row in _row_by_row(damaged, table, key, spares):
                    _keep(draft, row)
            _mend_references(draft)
            if not result.is_whole:
                draft.execute("UPDATE documents SET fingerprint = NULL, content_hash = NULL")
    return result


def _format_of(damaged: sqlite3.Connection) -> int:
    with suppress(*_UNREADABLE):
        damaged.execute("PRAGMA writable_schema = ON")  # or SQLite refuses all of a file that was cut short
        damaged.execute("PRAGMA cell_size_check = ON")
        found = int(scalar(damaged, "PRAGMA user_version"))
        if found <= len(MIGRATIONS) and {"drawers", "documents", "changes"} <= rows.tables(damaged).keys():
            return max(found, 0)
    return 0


def _copy_readable(damaged: sqlite3.Connection, draft: sqlite3.Connection, table: str) -> bool:
    """Up to the first fault. True if there was none."""
    try:
        return all([_keep(draft, row) for row in rows.read_table(damaged, table)])  # noqa: C419 - all are to be tried
    except _UNREADABLE as error:
        if is_storage_fault(error):
            raise
        return False


def _keep(draft: sqlite3.Connection, row: Row) -> bool:
    """False for a row that is there already, or that damage has turned into nonsense."""
    if not any(isinstance(value, bytes) for value in row.fields.values()):
        try:
            rows.put(draft, row.table, [row.fields])
        except sqlite3.Error as error:
            if is_storage_fault(error):
                raise
        else:
            return True
    return False


def _as_history_left(draft: sqlite3.Connection, table: str) -> dict[object, Fields]:
    left: dict[object, Fields] = {}
    for key, after in draft.execute("SELECT row_key, after FROM changes WHERE table_name = ? ORDER BY key", [table]):
        with suppress(ValueError, TypeError):
            left[key] = dict(json.loads(after or "{}"))
    return left


def _row_by_row(damaged: sqlite3.Connection, table: str, key: str, spares: dict[object, Fields]) -> Iterator[Row]:
    highest = max((number for number in spares if isinstance(number, int)), default=0)
    for sql in (f"SELECT max({key}) FROM {table}", f"SELECT seq FROM {rows.SEQUENCES} WHERE name = '{table}'"):
        with suppress(*_UNREADABLE, TypeError):
            highest = max(highest, scalar(damaged, sql))
    names = [name for name in spares if isinstance(name, str)]
    for wanted in names or range(1, min(highest, _MOST_KEYS_TRIED) + 1):
        try:
            yield from list(rows.read_table(damaged, table, f"{key} = ?", wanted))
        except _UNREADABLE:
            if spare := spares.get(wanted):
                yield Row("put", table, wanted, spare)


def _mend_references(draft: sqlite3.Connection) -> None:
    """A drawer outlives the loss of its document, and a document that of its source."""
    draft.execute("INSERT INTO documents (key) SELECT document FROM drawers EXCEPT SELECT key FROM documents")
    draft.execute("UPDATE documents SET source = NULL WHERE source NOT IN (SELECT key FROM sources)")
    for table, key, *_ in draft.execute("PRAGMA foreign_key_check").fetchall():
        draft.execute(f"DELETE FROM {table} WHERE rowid = ?", [key])
