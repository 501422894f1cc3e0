"""The palace's store: the database, its clock, and the transactions that history records."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from typing import NoReturn

from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import first_few
from cortexd.store import checksums, clock_readings, operations, rows
from cortexd.store.backups.repository import BackupRepository
from cortexd.store.change_feed import MOVES, REWORDINGS, ChangeFeed
from cortexd.store.database import Database, column, migrate, scalar
from cortexd.store.migrations import MIGRATIONS

Clock = Callable[[], float]
_CANDIDATES_SHOWN = 10


class Store(Database):
    def __init__(self, paths: PalacePaths, backups: BackupRepository, clock: Clock = time.time) -> None:
        self.paths = paths
        self._backups = backups
        self._clock = clock
        self.on_commit: Callable[[], None] = lambda: None
        self.moved, self.reworded = ChangeFeed(), ChangeFeed()
        super().__init__(paths.store, MIGRATIONS)
        with self.write() as db:
            checksums.keep(db, self._on_altered_row)
            self.moved.watch(db, "moved", MOVES)
            self.reworded.watch(db, "reworded", REWORDINGS)
            operations.install_recorder(db)
            if get_meta(db, "created_at") is None:
                set_meta(db, "created_at", str(self.now()))
            if operations.revision(db) is None:
                operations.start_revision(db)

    def _before_opening(self, stored_format: int) -> None:
        if not stored_format:
            # An empty palace in its place would look as if all were well, and in time push out the backups.
            if self._backups.ids() or (os.path.exists(self.path) and os.path.exists(self.paths.embeddings)):
                raise self.damaged("it is missing or empty")
            return
        with self.inspecting() as db:
            self._run_check(db, "quick_check")
            if stored_format < len(MIGRATIONS) and not self._backups.holds(db):
                self._backups.take(db, "migration")

    @property
    def has_altered_rows(self) -> bool:
        """Whether the store's damage is a wrong row, which would be served as if it were right."""
        return self.damage == checksums.ALTERED

    def _on_altered_row(self) -> NoReturn:
        self.damage = checksums.ALTERED
        raise checksums.AlteredRowError

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        with super()._explaining_errors():
            try:
                yield
            except sqlite3.DatabaseError as error:
                if not (self.has_altered_rows or isinstance(error, checksums.AlteredRowError)):
                    raise
                self.damage = checksums.ALTERED
                raise self.damaged(self.damage) from None

    def _advice(self) -> str:
        if self.has_altered_rows:
            return "The daemon mends this by itself, so try again in a moment. `cortex health` says how it went."
        if backup := self._backups.newest_in_force():
            return (
                f"`cortex rollback {backup.id}` restores the newest good backup. Try `cortex health --repair` first: "
                f"it also keeps what can still be read. Both set the damaged file aside in {self.paths.damaged}."
            )
        return (
            "There is no good backup. `cortex health --repair` keeps what can still be read, "
            f"and sets the damaged file aside in {self.paths.damaged}."
        )

    def _run_check(self, db: sqlite3.Connection, pragma: str) -> None:
        if (verdict := scalar(db, f"PRAGMA {pragma}(1)")) != "ok":
            raise self.damaged(verdict.rpartition("\n")[2])
        if missing := _parts_made_by(*MIGRATIONS[: scalar(db, "PRAGMA user_version")]) - _parts_of(db):
            raise self.damaged(f"it lacks {min(missing)}")

    def check_pages(self) -> None:
        """A quick check of the file before each backup, which would otherwise lack the rows that damage hides."""
        self._check_in_place()
        with self.inspecting() as db:
            self._run_check(db, "quick_check")

    def check_rows(self) -> None:
        with self.inspecting() as db:
            checksums.check(db)

    def check(self) -> None:
        """Raises if any row, page, reference or keyword is wrong."""
        self._check_same_file()
        self.check_rows()  # first: this damage is mended at once, and any other is left to the user
        self._check_in_place()
        with self.inspecting() as db:
            self._run_check(db, "integrity_check")
            if table := scalar(db, "PRAGMA foreign_key_check"):
                raise self.damaged(f"a row of {table} has lost its parent")
            if table := rows.unreadable_table(db):
                raise self.damaged(f"a row of {table} is garbled")
        with self._expecting_no_error(), self.write() as db:  # FTS5 has only a write statement for this
            db.execute("INSERT INTO keywords (keywords, rank) VALUES ('integrity-check', 1)")

    def now(self) -> int:
        return int(self._clock())

    def days_ago(self, days: float) -> int:
        """The moment before which things are this old, whatever jumps the clock has made."""
        with self.read() as db:
            return clock_readings.days_ago(db, self.now(), days)

    @contextmanager
    def _as_writer(self) -> Iterator[sqlite3.Connection]:
        with super()._as_writer() as db:
            try:
                yield db
            finally:
                self.moved.end_write()
                self.reworded.end_write()

    @contextmanager
    def write(self, *, foreign_keys: bool = True) -> Iterator[sqlite3.Connection]:
        with super().write(foreign_keys=foreign_keys) as db:
            clock_readings.note(db, self.now())
            yield db
        self.on_commit()

    @contextmanager
    def operation(self, kind: str) -> Iterator[operations.OpenOperation]:
        """A transaction whose changes are recorded in history, so that `undo` can reverse them."""
        with self.write() as db, operations.recording(db, kind, self.now()) as operation:
            yield operation


@cache
def _parts_made_by(*migrations: str) -> set[str]:
    with closing(sqlite3.connect(":memory:")) as model:
        migrate(model, migrations)
        return _parts_of(model)


def _parts_of(db: sqlite3.Connection) -> set[str]:
    """The names of a database's tables, columns, indexes and triggers."""
    columns = {f"{table}.{name}" for table, names in rows.tables(db).items() for name in names}
    return columns | set(column(db, "SELECT name, sql FROM sqlite_master"))  # sql, to see that it is text


def get_meta(db: sqlite3.Connection, name: str) -> str | None:
    value: str | None = scalar(db, "SELECT value FROM meta WHERE name = ?", [name])
    return value


def set_meta(db: sqlite3.Connection, name: str, value: str) -> None:
    db.execute("REPLACE INTO meta VALUES (?, ?)", [name, value])


def ids_starting(db: sqlite3.Connection, table: str, prefix: str) -> list[str]:
    start = prefix.strip().lower()
    sql = f"SELECT id FROM {table} WHERE id >= ? AND id < ? ORDER BY id LIMIT {_CANDIDATES_SHOWN + 1}"
    return column(db, sql, [start, start + "~"]) if start else []


def only_id(ids: Sequence[str], prefix: str, what: str, hint: str) -> str:
    """The one id among those that start with `prefix`."""
    if not ids:
        raise CortexError("not_found", f"No {what} has the id {prefix!r}. {hint}")
    if len(ids) > 1:
        shown = first_few(ids, _CANDIDATES_SHOWN)
        raise CortexError("ambiguous", f"The id {prefix!r} matches {shown}. Give more of it.")
    return ids[0]


def resolve_id(db: sqlite3.Connection, table: str, prefix: str, hint: str) -> str:
    return only_id(ids_starting(db, table, prefix), prefix, table.removesuffix("s"), hint)
