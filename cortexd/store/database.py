"""One SQLite file in WAL mode: a single writer, and a read connection for each thread."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any
from urllib.parse import quote

from cortexd.common.errors import CortexError, newer_format
from cortexd.common.fairlock import FairLock

WAL_BYTES_KEPT = 16 * 1024 * 1024
_APPLICATION_ID = int.from_bytes(b"CTXD")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_STORAGE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)

# Binds any number of values as one parameter, so no list can exceed SQLite's limit on variables.
IN_LIST = "IN (SELECT value FROM json_each(?))"


def as_list(values: Iterable[object]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


def scalar(db: sqlite3.Connection, sql: str, parameters: Sequence[object] = ()) -> Any:
    row = db.execute(sql, parameters).fetchone()
    return None if row is None else row[0]


def column(db: sqlite3.Connection, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
    return [row[0] for row in db.execute(sql, parameters)]


def under(path_column: str, folder: str) -> tuple[str, list[str]]:
    """A condition for a path and all below it, as a range that an index serves ('0' follows '/')."""
    stem = folder.rstrip("/")
    condition = f"({path_column} = ? OR ({path_column} >= ? AND {path_column} < ?))"
    return condition, [folder, f"{stem}/", f"{stem}0"]


class Database:
    """Opens `path` and brings it to the newest format. Migration n makes format n."""

    def __init__(self, path: str, migrations: Sequence[str], *, durable: bool = True) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            found_version = sqlite3.sqlite_version
            raise CortexError("unavailable", f"This Python has SQLite {found_version}. Use one with 3.35 or newer.")
        self.path = path
        self._turn = FairLock()
        self._local = threading.local()
        self._readers: list[sqlite3.Connection] = []
        with self._explaining_errors():
            found = self._stored_format()
            if found > len(migrations):
                raise newer_format(path, found, len(migrations))
            self._writer = self._connect("rwc")
            self._writer.execute("PRAGMA journal_mode = WAL")
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._writer.execute(f"PRAGMA journal_size_limit = {WAL_BYTES_KEPT}")
            self._migrate(migrations, found)
            self._writer.execute("PRAGMA foreign_keys = ON")

    def _connect(self, mode: str) -> sqlite3.Connection:
        uri = f"file:{quote(os.fsencode(self.path))}?mode={mode}"
        db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA temp_store = MEMORY")  # or memory text would spill into /tmp
        return db

    def _stored_format(self) -> int:
        if not os.path.exists(self.path):
            return 0
        with closing(self._connect("rw")) as db:
            is_empty = scalar(db, "SELECT count(*) FROM sqlite_master") == 0
            if not is_empty and scalar(db, "PRAGMA application_id") != _APPLICATION_ID:
                raise self._damaged("it is another program's database")
            return int(scalar(db, "PRAGMA user_version"))

    def _migrate(self, migrations: Sequence[str], found: int) -> None:
        for version, script in enumerate(migrations[found:], found + 1):
            try:
                self._writer.executescript(
                    f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {_APPLICATION_ID};"
                    f"PRAGMA user_version = {version}; COMMIT"
                )
            except sqlite3.Error:
                self._writer.close()
                raise

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """A consistent snapshot that never waits for the writer. Nested calls share it."""
        with self._explaining_errors():
            db: sqlite3.Connection | None = getattr(self._local, "reader", None)
            if db is None:
                db = self._local.reader = self._connect("ro")
                self._readers.append(db)
            if db.in_transaction:
                yield db
                return
            db.execute("BEGIN")
            try:
                yield db
            finally:
                db.rollback()

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """One transaction: on disk when the block ends, or not at all."""
        with self._turn, self._explaining_errors():
            self._writer.execute("BEGIN IMMEDIATE")
            try:
                yield self._writer
                self._writer.commit()
            finally:
                self._writer.rollback()

    def close(self) -> None:
        with self._turn:
            for db in (*self._readers, self._writer):
                db.close()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGE:
                raise self._damaged(str(error)) from error
            if code in _STORAGE:
                raise CortexError(
                    "storage",
                    f"Cannot use {self.path}: {error}. Nothing was changed. "
                    "Check the disk's free space and the file's permissions, then try again.",
                ) from error
            raise

    def _damaged(self, cause: str) -> CortexError:
        return CortexError(
            "damaged",
            f"{self.path} is damaged: {cause}. It was left as it is. Run `cortex daemon stop`, then put "
            "back a good copy, or move the file away to start an empty palace.",
        )
