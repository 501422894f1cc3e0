"""One SQLite file in WAL mode: a single writer, and as many read connections as are needed at once."""

import json
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import quote

from cortexd.common.errors import CortexError, cannot_store, check_format
from cortexd.common.fairlock import FairLock

WAL_BYTES_KEPT = 16 * 1024 * 1024
FILE_SUFFIXES = ("", "-wal", "-shm")
# A damaged length can ask for any amount of memory, and a damaged name need not be text.
UNREADABLE = (sqlite3.DatabaseError, MemoryError, UnicodeError)
_ROWS_PER_INSERT = 500
_IDLE_READERS_KEPT = 2
_APPLICATION_ID = int.from_bytes(b"CTXD")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Damage that SQLite reports as a plain error.
_DAMAGE_SAID = ("Could not decode", "invalid fts5 file format", "vtable constructor failed", "unsupported file format")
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


def insert_rows(db: sqlite3.Connection, table: str, rows: Sequence[Mapping[str, object]]) -> None:
    # Many rows to a statement: FTS5 writes a segment at the end of each.
    names = list(rows[0]) if rows else []
    one_row = f"({', '.join('?' * len(names))})"
    for start in range(0, len(rows), _ROWS_PER_INSERT):
        batch = rows[start : start + _ROWS_PER_INSERT]
        db.execute(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES {', '.join([one_row] * len(batch))}",
            [row[name] for row in batch for name in names],
        )


def update_row(db: sqlite3.Connection, table: str, row: sqlite3.Row, wanted: Mapping[str, object]) -> bool:
    """Sets the columns of a row that differ, and returns whether any did."""
    if changed := {name: value for name, value in wanted.items() if row[name] != value}:
        assignments = ", ".join(f"{name} = ?" for name in changed)
        db.execute(f"UPDATE {table} SET {assignments} WHERE key = ?", [*changed.values(), row["key"]])
    return bool(changed)


def connect(path: str, mode: str) -> sqlite3.Connection:
    uri = f"file:{quote(os.fsencode(path))}?mode={mode}"
    db = sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False, timeout=30)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA temp_store = MEMORY")  # or memory text would spill into /tmp
    db.execute("PRAGMA fullfsync = ON")  # on macOS a plain sync stops at the drive's cache
    db.create_function("crc32", 1, zlib.crc32, deterministic=True)
    return db


def delete_files(path: str) -> None:
    for suffix in FILE_SUFFIXES:
        with suppress(FileNotFoundError):
            os.unlink(path + suffix)


def migrate(db: sqlite3.Connection, migrations: Sequence[str]) -> None:
    """Runs the missing migrations. Migration n makes format n, and commits together with that number."""
    found = scalar(db, "PRAGMA user_version")
    for version, script in enumerate(migrations[found:], found + 1):
        db.executescript(
            f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {version}; COMMIT"
        )


def is_storage_fault(error: BaseException) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _STORAGE


class Database:
    """Opens `path` and brings it to the newest format."""

    def __init__(self, path: str, migrations: Sequence[str], *, durable: bool = True) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            found_version = sqlite3.sqlite_version
            raise CortexError("unavailable", f"This Python has SQLite {found_version}. Use one with 3.35 or newer.")
        self.path = path
        self.damage: str | None = None
        """What was found wrong with the file. From then on nothing is written to it."""
        self._lock = FairLock()
        self._local = threading.local()
        self._readers: list[sqlite3.Connection] = []
        self._idle_readers: list[sqlite3.Connection] = []
        self._reading = threading.Condition()
        self._open_reads = 0
        self._closed = False
        with self._explaining_errors():
            self._before_opening(self._stored_format(len(migrations)))
            self._writer = connect(path, "rwc")
            try:
                self._writer.execute("PRAGMA journal_mode = WAL")
                self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                self._writer.execute(f"PRAGMA journal_size_limit = {WAL_BYTES_KEPT}")
                migrate(self._writer, migrations)
                self._writer.execute("PRAGMA foreign_keys = ON")
            except sqlite3.Error:
                self._writer.close()
                raise
        self._file = os.stat(path)

    def _before_opening(self, stored_format: int) -> None:
        """Lets a subclass check the file before it is migrated. Format 0 is a missing or empty file."""

    def _advice(self) -> str:
        return "Move it away to start anew."

    def _stored_format(self, newest: int) -> int:
        if not os.path.exists(self.path) or not os.path.getsize(self.path):
            return 0
        with self.inspecting() as db:
            is_empty = scalar(db, "SELECT count(*) FROM sqlite_master") == 0
            if not is_empty and scalar(db, "PRAGMA application_id") != _APPLICATION_ID:
                raise self.damaged("it is another program's database")
            found = int(scalar(db, "PRAGMA user_version"))
            if not is_empty and found < 1:
                raise self.damaged("it has lost its format number")
        check_format(self.path, found, newest)
        return found

    @contextmanager
    def inspecting(self) -> Iterator[sqlite3.Connection]:
        """A snapshot that trusts no cached page, and never moves the log into a file that may be damaged."""
        mode = "ro" if os.path.exists(f"{self.path}-wal") else "rw"  # only a writer can undo a cut-short creation
        with self._expecting_no_error(), closing(connect(self.path, mode)) as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def _expecting_no_error(self) -> Iterator[None]:
        """Reports any SQLite error as damage, for statements that cannot fail on a sound file."""
        try:
            with self._explaining_errors():
                yield
        except UNREADABLE as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY:
                raise CortexError("unavailable", f"Another program has locked {self.path}. Close it.") from error
            raise self.damaged(str(error) if isinstance(error, sqlite3.Error) else "it cannot be read") from error

    @contextmanager
    def read(self, *, may_share: bool = True) -> Iterator[sqlite3.Connection]:
        """A consistent snapshot that never waits for the writer. Nested calls share it."""
        db: sqlite3.Connection | None = getattr(self._local, "in_snapshot", None)
        if db is not None:
            if not may_share:
                raise RuntimeError("This read must not lie within another.")
            with self._explaining_errors():
                yield db
            return
        with self._counted_as_reading(), self._explaining_errors():
            db = self._reader()
            db.execute("BEGIN")
            self._local.in_snapshot = db
            try:
                yield db
            finally:
                self._local.in_snapshot = None
                db.rollback()
                self._idle_readers.append(db)

    def _reader(self) -> sqlite3.Connection:
        """An idle read connection: the one used last, whose pages are warm."""
        with suppress(IndexError):
            return self._idle_readers.pop()
        self._check_same_file()
        self._readers.append(db := connect(self.path, "ro"))
        return db

    @contextmanager
    def _counted_as_reading(self) -> Iterator[None]:
        with self._reading:
            self._check_open()
            self._open_reads += 1
        try:
            yield
        finally:
            with self._reading:
                self._open_reads -= 1
                self._reading.notify_all()

    @contextmanager
    def write(self, *, foreign_keys: bool = True) -> Iterator[sqlite3.Connection]:
        """One transaction: on disk when the block ends, or not at all."""
        with self._as_writer() as db:
            try:
                if not foreign_keys:
                    db.execute("PRAGMA foreign_keys = OFF")
                db.execute("BEGIN IMMEDIATE")
                yield db
                db.commit()
            finally:
                db.rollback()
                if not foreign_keys:
                    db.execute("PRAGMA foreign_keys = ON")

    @contextmanager
    def _as_writer(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explaining_errors():
            self._check_open()
            self._check_in_place()
            yield self._writer

    def _check_open(self) -> None:
        if self._closed:
            raise CortexError("unavailable", "The palace is being closed or restored. Try again in a moment.")

    def _check_in_place(self) -> None:
        if self.damage:
            raise self.damaged(self.damage)
        self._check_same_file()

    def _check_same_file(self) -> None:
        """Raises if the file was deleted or replaced. SQLite would go on writing to the old one."""
        if not (os.path.exists(self.path) and os.path.samestat(os.stat(self.path), self._file)):
            raise self.damaged("it was deleted or replaced while in use")

    def wipe_free_space(self) -> None:
        """Leave no byte of deleted rows in the file or its log."""
        with self._as_writer() as db:
            db.execute("VACUUM")
            if scalar(db, "PRAGMA wal_checkpoint(TRUNCATE)"):
                raise CortexError("unavailable", f"Another program is reading {self.path}. Close it and try again.")

    def release_memory(self) -> None:
        """Empties the page caches of the connections not in use, and closes the readers that a burst has left."""
        with suppress(CortexError, sqlite3.Error), self._counted_as_reading():
            idle = []
            with suppress(IndexError):
                while True:
                    idle.append(self._idle_readers.pop(0))
            for db in idle[:-_IDLE_READERS_KEPT]:
                self._readers.remove(db)
                db.close()
            for db in idle[-_IDLE_READERS_KEPT:]:
                try:
                    db.execute("PRAGMA shrink_memory")
                finally:
                    self._idle_readers.append(db)
            with self._lock:
                self._writer.execute("PRAGMA shrink_memory")

    def close(self) -> None:
        """Waits for running reads and writes; later ones fail."""
        with self._reading:
            self._closed = True
            self._reading.wait_for(lambda: not self._open_reads)
        with self._lock:
            # A writer that closes last moves the log into the file, and a damaged file is to stay as it is.
            for db in (self._writer, *self._readers) if self.damage else (*self._readers, self._writer):
                db.close()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if is_storage_fault(error):
                raise cannot_store(self.path, error) from error
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE or str(error).startswith(_DAMAGE_SAID):
                raise self.damaged(str(error).partition(" with text")[0]) from None  # which would quote a memory
            raise

    def damaged(self, cause: str) -> CortexError:
        """Marks the database as damaged, and returns the error to raise."""
        self.damage = self.damage or cause
        return CortexError("damaged", f"{self.path} is damaged: {cause}. It is left as it is. {self._advice()}")
