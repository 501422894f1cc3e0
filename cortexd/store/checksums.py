"""A checksum for each row. SQLite checks its own structure, and would not notice a changed byte inside a value.

Triggers keep them on the writer. A row that no longer fits its checksum can be neither changed nor deleted, or its
damage would pass into history under a new checksum.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NoReturn

from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.store.operations import BOOKKEEPING, FOLLOWED
from cortexd.store.rows import Fields, Only

TABLES = (*FOLLOWED, "operations", "changes")
ALTERED = "a row does not match its checksum"

_SEAL = "FROM checksums WHERE table_name = '' AND row_key = (SELECT user_version FROM pragma_user_version)"
"""A row that says for which store format the checksums were made."""


class AlteredRowError(sqlite3.DatabaseError):
    def __init__(self) -> None:
        super().__init__(ALTERED)


def _covered(db: sqlite3.Connection, table: str) -> dict[str, str]:
    described = db.execute("SELECT name, type FROM pragma_table_info(?)", [table])
    return {name: kind for name, kind in described if name not in BOOKKEEPING}


def _formula(db: sqlite3.Connection, table: str, prefix: str) -> str:
    """A row's checksum, in SQL. A fraction is made whole, since each version of SQLite prints it in its own way."""
    values = (
        f"quote(CAST({prefix}{name} * 1e9 AS INTEGER))" if kind == "REAL" else f"quote({prefix}{name})"
        for name, kind in _covered(db, table).items()
    )
    joined = " || ',' || ".join(values)
    return f"crc32(CAST({joined} AS BLOB))"


def are_made(db: sqlite3.Connection) -> bool:
    has_table = scalar(db, "SELECT 1 FROM sqlite_master WHERE name = 'checksums'")
    return bool(has_table and scalar(db, f"SELECT 1 {_SEAL}"))


def keep(writer: sqlite3.Connection, on_altered: Callable[[], NoReturn]) -> None:
    """Makes the checksums of a new, migrated or restored store, and keeps them current from now on."""
    if not are_made(writer):
        writer.execute("DELETE FROM checksums")
        for table in TABLES:
            writer.execute(f"INSERT INTO checksums SELECT '{table}', key, {_formula(writer, table, '')} FROM {table}")
        writer.execute("INSERT INTO checksums SELECT '', user_version, 0 FROM pragma_user_version")
    writer.create_function("altered", 0, on_altered)
    for table in TABLES:
        old, new = (_formula(writer, table, side) for side in ("old.", "new."))
        its = f"WHERE table_name = '{table}' AND row_key = old.key"
        refuse = f"SELECT altered() WHERE {old} IS NOT (SELECT checksum FROM checksums {its});"
        for event, body in {
            "INSERT": f"INSERT INTO checksums VALUES ('{table}', new.key, {new});",
            f"UPDATE OF {', '.join(_covered(writer, table))}": f"{refuse} UPDATE checksums SET checksum = {new} {its};",
            "DELETE": f"{refuse} DELETE FROM checksums {its};",
        }.items():
            name = f"checksum_{table}_{event.split()[0]}"
            writer.execute(f"CREATE TEMP TRIGGER {name} AFTER {event} ON main.{table} BEGIN {body} END")


def check(db: sqlite3.Connection, only: Only | None = None, tables: Iterable[str] = TABLES) -> None:
    """Raises AlteredRowError if a row has changed, come or gone by itself."""
    for table in tables if are_made(db) else ():
        keys = [as_list(only[table])] if only and table in only else []
        rows, listed = (f"{key} {IN_LIST}" if keys else "1" for key in ("key", "row_key"))
        count, fitting = db.execute(
            f"""SELECT count(*), total(checksum = {_formula(db, table, f"{table}.")}) FROM {table} NOT INDEXED
                LEFT JOIN checksums ON checksums.table_name = '{table}' AND checksums.row_key = key WHERE {rows}""",
            keys,
        ).fetchone()
        expected = scalar(db, f"SELECT count(*) FROM checksums WHERE table_name = '{table}' AND {listed}", keys)
        if not count == fitting == expected:
            raise AlteredRowError


def check_record(db: sqlite3.Connection, head: sqlite3.Row) -> None:
    """Checks a drawer, and the rows of the memory, fact or pattern that it begins."""
    tables = ("memories", "facts", "patterns", "fixes") if head["part_of"] else ()
    only = {table: column(db, f"SELECT key FROM {table} WHERE document = ?", [head["document"]]) for table in tables}
    only["drawers"] = [head["key"]]
    check(db, only, [table for table, keys in only.items() if keys])


def check_slice(db: sqlite3.Connection, after: tuple[str, int], count: int) -> list[tuple[str, int]]:
    """Checks the next rows after a table and key, and returns which those were."""
    sql = "SELECT table_name, row_key FROM checksums WHERE (table_name, row_key) > (?, ?) AND table_name != '' LIMIT ?"
    found = [(table, key) for table, key in db.execute(sql, [*after, count])]
    only: dict[str, list[int]] = defaultdict(list, {table: [] for table in TABLES})
    for table, key in found:
        only[table].append(key)
    check(db, only)
    return found


def stored(db: sqlite3.Connection, table: str) -> sqlite3.Cursor:
    """Each key of a table with its stored checksum."""
    return db.execute("SELECT row_key, checksum FROM checksums WHERE table_name = ?", [table])


def of_table(db: sqlite3.Connection, table: str) -> Mapping[int, int]:
    """Each key of a table with the checksum of its row as it is."""
    return dict(db.execute(f"SELECT key, {_formula(db, table, '')} FROM {table}").fetchall())


def of_row(db: sqlite3.Connection, table: str, fields: Fields) -> int:
    return int(db.execute(f"SELECT {_formula(db, table, ':')}", fields).fetchone()[0])
