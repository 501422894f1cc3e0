"""Reads what a damaged store still holds. A row on a broken page comes from history, or else from a backup."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field

from cortexd.common.errors import cannot_store
from cortexd.store import drafts, rows, sources
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.database import UNREADABLE, column, connect, is_storage_fault, scalar
from cortexd.store.mending import Mended, Mender
from cortexd.store.migrations import MIGRATIONS

_MAX_KEYS_TRIED = 5_000_000  # a damaged counter can hold any number
_VALUES_OF: dict[str, tuple[type, ...]] = {"INTEGER": (int,), "REAL": (int, float), "TEXT": (str,)}


@dataclass
class Salvaged:
    is_whole: bool = True
    """Whether every row could be read, so that the damage was only to indexes or free space."""
    backup: str | None = None
    """The backup that filled gaps."""
    mended: Mended = field(default_factory=Mended)

    @property
    def has_gaps(self) -> bool:
        return bool(not self.is_whole or self.mended.older or self.mended.lost)


def salvage(
    path: str, draft: sqlite3.Connection, backups: BackupRepository, is_purged: Callable[[rows.Row], bool]
) -> Salvaged | None:
    """Fills `draft`. None if the file cannot even be recognised as a store."""
    if not os.path.isfile(path) or not os.path.getsize(path):
        return None
    with closing(connect(path, "ro")) as damaged:
        if not (store_format := _format_of(damaged)):
            return None
        backup = backups.newest_good(lambda candidate: candidate.store_format == store_format)
        mender = Mender(damaged, draft, backups, is_purged)
        result = Salvaged(mended=mender.counts)
        with drafts.filling(draft, store_format):
            for name in sorted(rows.tables(draft), key=lambda name: name != "changes"):  # history serves the others
                table = _TableCopier(damaged, draft, name)
                if not table.copy_readable():
                    result.is_whole, result.backup = False, backup.id if backup else None
                    saved = (row for row in backups.rows(backup) if row.table == name) if backup else ()
                    table.fill_gaps({row.key: row.fields for row in saved if not is_purged(row)})
                mender.mend(name)
            mender.drop_incomplete_operations()
            _mend_references(draft)
            if result.has_gaps:  # so that files make up for what is lost
                sources.mark_for_reread(draft)
    return result


def _format_of(damaged: sqlite3.Connection) -> int:
    with suppress(*UNREADABLE):
        damaged.execute("PRAGMA writable_schema = ON")  # or SQLite refuses all of a file that was cut short
        damaged.execute("PRAGMA cell_size_check = ON")
        found = int(scalar(damaged, "PRAGMA user_version"))
        if 0 < found <= len(MIGRATIONS) and column(damaged, "SELECT name FROM pragma_table_info('drawers')"):
            return found
    return 0


class _TableCopier:
    def __init__(self, damaged: sqlite3.Connection, draft: sqlite3.Connection, name: str) -> None:
        self._damaged, self._draft, self._name = damaged, draft, name
        self._types = dict(draft.execute("SELECT name, type FROM pragma_table_info(?)", [name]).fetchall())
        self._key = next(iter(self._types))
        self._copied: set[object] = set()
        self._indexed = self._keys_in_indexes()

    def _keys_in_indexes(self) -> set[object] | None:
        """The keys that the table's indexes list. A broken page can hide rows without any error."""
        found = None
        for index in column(self._draft, "SELECT name FROM pragma_index_list(?) WHERE NOT partial", [self._name]):
            with suppress(*UNREADABLE):
                sql = f"SELECT {self._key} FROM {self._name} INDEXED BY {index} WHERE {rows.kept(self._name)}"
                found = {*(found or ()), *column(self._damaged, sql)}
        return found

    def copy_readable(self) -> bool:
        """Copies rows up to the first fault, and returns whether that was all of them."""
        with suppress(*UNREADABLE):
            kept = [self._keep(row.fields) for row in rows.read_table(self._damaged, self._name)]
            return all(kept) and (self._indexed or set()) <= self._copied
        return False

    def fill_gaps(self, backed_up: dict[object, rows.Fields]) -> None:
        spares = backed_up | self._as_history_left()
        for key in self._possible_keys(spares):
            if key in self._copied:
                continue
            try:
                found = list(rows.read_table(self._damaged, self._name, f"{self._key} = ?", key))
                is_lost = not self._keep(found[0].fields) if found else key in (self._indexed or ())
            except UNREADABLE:
                is_lost = self._indexed is None or key in self._indexed
            if is_lost and spares.get(key):
                self._keep(spares[key])

    def _possible_keys(self, spares: Iterable[object]) -> Iterable[object]:
        known = [*spares, *(self._indexed or ())]
        if self._types[self._key] != "INTEGER":
            return known
        last_given = f"SELECT seq FROM {rows.SEQUENCES} WHERE name = '{self._name}'"
        for sql in (f"SELECT max({self._key}) FROM {self._name}", last_given):
            with suppress(*UNREADABLE):
                known.append(scalar(self._damaged, sql))
        return range(1, max((key for key in known if isinstance(key, int) and key < _MAX_KEYS_TRIED), default=0) + 1)

    def _as_history_left(self) -> dict[object, rows.Fields]:
        """Each row as the last operation left it. An empty row is one that was removed."""
        sql = "SELECT row_key, after FROM changes WHERE table_name = ? ORDER BY key"
        return {key: json.loads(after or "{}") for key, after in self._draft.execute(sql, [self._name])}

    def _keep(self, fields: rows.Fields) -> bool:
        """Copies one row, unless damage has made it implausible. Returns whether it did."""
        if len(fields) == len(self._types):  # a changed byte in the schema can rename a column
            fields = dict(zip(self._types, fields.values(), strict=True)) | {
                name: value for name, value in fields.items() if name in self._types
            }
        if not _is_plausible(fields, self._types):
            return False
        try:
            rows.put(self._draft, self._name, [fields])
        except sqlite3.Error as error:
            if is_storage_fault(error):
                raise cannot_store("the repaired store", error) from error
            return False
        self._copied.add(fields[self._key])
        return True


def _is_plausible(fields: rows.Fields, types: dict[str, str]) -> bool:
    # No stored text holds a NUL. SQLite fills the rest of a page that was cut short with them.
    if fields.keys() != types.keys() or any(isinstance(value, str) and "\0" in value for value in fields.values()):
        return False
    try:
        for name in rows.JSON_COLUMNS & fields.keys():
            json.loads(fields[name] or "null")
    except (ValueError, TypeError):
        return False
    given = {name: value for name, value in fields.items() if value is not None}
    return all(isinstance(value, _VALUES_OF.get(types[name], (int, str))) for name, value in given.items())


def _mend_references(draft: sqlite3.Connection) -> None:
    """Repairs foreign keys: a drawer outlives the loss of its document, and a document that of its source."""
    draft.execute("INSERT INTO documents (key) SELECT document FROM drawers EXCEPT SELECT key FROM documents")
    draft.execute("UPDATE documents SET source = NULL WHERE source NOT IN (SELECT key FROM sources)")
    draft.execute("UPDATE documents SET history = NULL WHERE history NOT IN (SELECT key FROM histories)")
    for table, key, *_ in draft.execute("PRAGMA foreign_key_check").fetchall():
        draft.execute(f"DELETE FROM {table} WHERE rowid = ?", [key])
