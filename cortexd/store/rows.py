"""A store as a sorted stream of rows, and the difference between two such streams.

Backups, rollback and repair work on these, so they need no word about any one table.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import Any, Literal, NamedTuple

from cortexd.store.database import IN_LIST, as_list, column, insert_rows

SEQUENCES = "sqlite_sequence"
"""SQLite's table of last keys. It is backed up too, so that no key in history is ever used again."""

JSON_COLUMNS = {"tags", "sections", "metadata", "evidence", "before", "after"}

# These describe the vector index, which is rebuilt and not restored.
_LEFT_OUT = {"meta": "name NOT LIKE 'index%'", SEQUENCES: "name != 'index_queue'"}
_TABLES = """
    SELECT name FROM sqlite_master AS this WHERE type = 'table'
    AND name NOT IN (
        'index_queue', 'trails', 'routine_lines', 'remarks', 'examined', 'sketches', 'contradictions',
        'unsaved', 'unsaved_since', 'checksums')
    AND name NOT LIKE 'sqlite_stat%' AND NOT EXISTS (
        SELECT 1 FROM sqlite_master
        WHERE sql LIKE 'CREATE VIRTUAL%' AND (name = this.name OR this.name GLOB name || '_*'))
    ORDER BY name"""

Fields = dict[str, Any]
Only = Mapping[str, Collection[int]]
"""The keys that are wanted of some tables. Other tables are wanted whole."""


class Row(NamedTuple):
    """One change to a table: `put` is a whole row, `patch` the numbers that changed in one, `drop` removes one."""

    verb: Literal["put", "patch", "drop"]
    table: str
    key: Any
    fields: Fields


def tables(db: sqlite3.Connection) -> dict[str, list[str]]:
    """Each table that is not derived from others, with its columns. The first column is its key."""
    return {table: column(db, "SELECT name FROM pragma_table_info(?)", [table]) for table in column(db, _TABLES)}


def kept(table: str) -> str:
    """The condition for the rows of a table that are backed up and salvaged."""
    return _LEFT_OUT.get(table, "1")


def read_table(db: sqlite3.Connection, table: str, condition: str = "1", *parameters: object) -> Iterator[Row]:
    sql = f"SELECT * FROM {table} WHERE {kept(table)} AND {condition} ORDER BY 1"
    cursor = db.execute(sql, parameters)
    names = [name for name, *_ in cursor.description]
    for values in cursor:
        yield Row("put", table, values[0], dict(zip(names, values, strict=True)))


def read(db: sqlite3.Connection, only: Only | None = None) -> Iterator[Row]:
    for table in tables(db):
        if only and table in only:
            yield from read_table(db, table, f"key {IN_LIST}", as_list(only[table]))
        else:
            yield from read_table(db, table)


def unreadable_table(db: sqlite3.Connection) -> str | None:
    """The first table with broken JSON, which SQLite's own checks miss. Text that is not UTF-8 raises."""
    for table, names in tables(db).items():
        valid = " AND ".join(f"json_valid(coalesce({name}, 0))" for name in JSON_COLUMNS.intersection(names))
        if not all(row[0] for row in db.execute(f"SELECT {valid or 1}, * FROM {table}")):
            return table
    return None


def _paired(old: Iterable[Row], new: Iterable[Row]) -> Iterator[tuple[Row | None, Row | None]]:
    olds, news = iter(old), iter(new)
    left, right = next(olds, None), next(news, None)
    while left or right:
        if left and right and left[1:3] == right[1:3]:
            yield left, right
            left, right = next(olds, None), next(news, None)
        elif left and (not right or left[1:3] < right[1:3]):
            yield left, None
            left = next(olds, None)
        else:
            yield None, right
            right = next(news, None)


def difference(old: Iterable[Row], new: Iterable[Row]) -> Iterator[Row]:
    """What turns `old` into `new`. A patch never holds text, so a purge need only look at whole rows."""
    for before, after in _paired(old, new):
        if before and after:
            if before.fields == after.fields:
                continue
            changed = {name: value for name, value in after.fields.items() if before.fields.get(name) != value}
            has_text = any(isinstance(changed[name], str) or isinstance(before.fields[name], str) for name in changed)
            yield after if has_text else after._replace(verb="patch", fields=changed)
        elif after:
            yield after
        elif before:
            yield before._replace(verb="drop", fields={})


def applied(old: Iterable[Row], changes: Iterable[Row]) -> Iterator[Row]:
    """The inverse of `difference`. A patch for a row that was purged since is passed over."""
    for before, change in _paired(old, changes):
        if change is None:
            yield from filter(None, [before])
        elif change.verb == "put":
            yield change
        elif change.verb == "patch" and before:
            yield before._replace(fields=before.fields | change.fields)


def insert(db: sqlite3.Connection, rows: Iterable[Row]) -> None:
    """Inserts rows. Raises ValueError for one that is not of this store's format."""
    known = tables(db)
    for table, its_rows in groupby(rows, key=lambda row: row.table):
        while batch := [row.fields for row in islice(its_rows, 500)]:
            if table not in known or any(fields.keys() != set(known[table]) for fields in batch):
                raise ValueError("a row does not fit its table")
            put(db, table, batch)


def put(db: sqlite3.Connection, table: str, batch: list[Fields]) -> None:
    if table != SEQUENCES:
        insert_rows(db, table, batch)
        return
    for sequence in batch:  # a counter is only ever raised
        if not db.execute(f"UPDATE {SEQUENCES} SET seq = max(seq, :seq) WHERE name = :name", sequence).rowcount:
            insert_rows(db, SEQUENCES, [sequence])


def make_equal(
    db: sqlite3.Connection, present: sqlite3.Connection, wanted: sqlite3.Connection, leaving: Collection[str]
) -> None:
    """Change only the rows of `db` that differ, so that its triggers reindex only those.

    `present` is a snapshot of `db`, whose foreign keys must be off.
    """
    for table, (key, *_) in tables(wanted).items():
        if table == SEQUENCES:
            insert(db, read_table(wanted, table))
        if table in (SEQUENCES, *leaving):
            continue
        keys: dict[str, list[object]] = defaultdict(list)
        for row in difference(read_table(present, table), read_table(wanted, table)):
            keys[row.verb].append(row.key)
            if row.verb == "patch":
                assignments = ", ".join(f"{name} = ?" for name in row.fields)
                db.execute(f"UPDATE {table} SET {assignments} WHERE {key} = ?", [*row.fields.values(), row.key])
        db.execute(f"DELETE FROM {table} WHERE {key} {IN_LIST}", [as_list(keys["drop"] + keys["put"])])
        insert(db, read_table(wanted, table, f"{key} {IN_LIST}", as_list(keys["put"])))


def rebuild_keywords(db: sqlite3.Connection) -> None:
    """Rebuilds the keyword index. A plain delete would leave the deleted words in it."""
    db.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
