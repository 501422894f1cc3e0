"""The table `index_queue`. A drawer in it is *pending* until it is embedded, and then *unflushed* until Chroma has it.

Triggers queue a drawer anew whenever it changes, so a row's key stands for one state of the drawer.
"""

import sqlite3
from collections.abc import Collection

from cortexd.store.database import IN_LIST, as_list, column, scalar

_UNFLUSHED = -(2**62)
"""The priority of the unflushed rows, below every timestamp."""
_ROWS = """
    SELECT queue.key, drawer, queue.source, vector_hash, plain
    FROM index_queue AS queue LEFT JOIN drawers ON drawers.key = drawer"""

PENDING = f"SELECT drawer FROM index_queue WHERE priority > {_UNFLUSHED}"
EMBEDDED = f"FROM drawers WHERE key NOT IN ({PENDING})"


def count_pending(db: sqlite3.Connection, sources: Collection[int] | None = None) -> int:
    """All that are pending, or those of these sources together with all removals."""
    if sources is None:
        return int(scalar(db, f"SELECT count(*) FROM ({PENDING})"))
    sql = f"SELECT count(*) FROM ({PENDING} AND (source IS NULL OR source {IN_LIST}))"
    return int(scalar(db, sql, [as_list(sources)]))


def count_embedded(db: sqlite3.Connection) -> int:
    return int(scalar(db, f"SELECT count(*) {EMBEDDED}"))


def next_pending(db: sqlite3.Connection, count: int) -> list[sqlite3.Row]:
    sql = f"{_ROWS} WHERE priority > {_UNFLUSHED} ORDER BY priority DESC, queue.key DESC LIMIT ?"
    return db.execute(sql, [count]).fetchall()


def pending_among(db: sqlite3.Connection, drawers: Collection[int]) -> list[sqlite3.Row]:
    return db.execute(f"{_ROWS} WHERE drawer {IN_LIST} AND +priority > {_UNFLUSHED}", [as_list(drawers)]).fetchall()


def next_unflushed(db: sqlite3.Connection, count: int) -> list[sqlite3.Row]:
    return db.execute(f"{_ROWS} WHERE priority = {_UNFLUSHED} LIMIT ?", [count]).fetchall()


def pending_drawers(db: sqlite3.Connection) -> str:
    """Their keys, joined by commas."""
    return str(scalar(db, f"SELECT group_concat(drawer) FROM ({PENDING})") or "")


def unflushed_drawers(db: sqlite3.Connection) -> list[int]:
    return column(db, f"SELECT drawer FROM index_queue WHERE priority = {_UNFLUSHED}")


def still_queued(db: sqlite3.Connection, keys: Collection[int]) -> list[int]:
    return column(db, f"SELECT key FROM index_queue WHERE key {IN_LIST}", [as_list(keys)])


def mark_unflushed(db: sqlite3.Connection, keys: Collection[int]) -> None:
    db.execute(f"UPDATE index_queue SET priority = {_UNFLUSHED} WHERE key {IN_LIST}", [as_list(keys)])


def remove(db: sqlite3.Connection, keys: Collection[int]) -> None:
    db.execute(f"DELETE FROM index_queue WHERE key {IN_LIST}", [as_list(keys)])


def mark_the_rest_unflushed(db: sqlite3.Connection) -> None:
    """Queues for a new Chroma collection every drawer that is embedded already."""
    db.execute(f"INSERT OR IGNORE INTO index_queue (drawer, priority) SELECT key, {_UNFLUSHED} FROM drawers")


def mark_all_pending(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM index_queue")
    db.execute("""
        INSERT INTO index_queue (drawer, source, priority)
        SELECT drawers.key, source, timestamp FROM drawers JOIN documents ON documents.key = document""")
