"""Which drawers each nightly job has been through, so that a night costs what has changed.

This and what the jobs noted on the way is working state. No backup holds it, and without it the next night is a first.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from enum import IntFlag

from cortexd.store import drawers
from cortexd.store.database import IN_LIST, as_list, column
from cortexd.store.store import Store

_PAGE = 500


class ExaminedBy(IntFlag):
    CONSOLIDATE = 1
    PATTERNS = 2
    CONNECTIONS = 4
    WORK = 8


def waiting(db: sqlite3.Connection, job: ExaminedBy) -> list[int]:
    sql = "SELECT key FROM drawers EXCEPT SELECT key FROM examined WHERE jobs & ?"
    return column(db, sql, [job.value])


def pages(store: Store, keys: Sequence[int]) -> Iterator[list[sqlite3.Row]]:
    """The drawers in pages, each from a snapshot of its own: a long one would hold up a purge and swell the log."""
    for start in range(0, len(keys), _PAGE):
        with store.read() as db:
            page = drawers.by_keys(db, keys[start : start + _PAGE])
        yield list(page.values())


def unchanged(db: sqlite3.Connection, seen: dict[int, tuple[str, str]]) -> set[int]:
    """The keys in `seen` whose drawers still have that id and wing."""
    rows = db.execute(f"SELECT key, id, wing FROM drawers WHERE key {IN_LIST}", [as_list(seen)])
    return {key for key, item_id, wing in rows if seen[key] == (item_id, wing)}


def mark(db: sqlite3.Connection, job: ExaminedBy, keys: Iterable[int]) -> None:
    db.execute(
        f"""INSERT INTO examined SELECT key, ? FROM drawers WHERE key {IN_LIST}
            ON CONFLICT (key) DO UPDATE SET jobs = jobs | excluded.jobs""",
        [job.value, as_list(keys)],
    )


def unmark(db: sqlite3.Connection, job: ExaminedBy, keys: Iterable[int]) -> None:
    db.execute(f"UPDATE examined SET jobs = jobs & ~? WHERE key {IN_LIST}", [job.value, as_list(keys)])


def start_over(db: sqlite3.Connection) -> None:
    for table in ("examined", "sketches", "contradictions"):
        db.execute(f"DELETE FROM {table}")
