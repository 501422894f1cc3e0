"""Single changes to the `drawers` table. Nothing outside `store` writes to it."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence

from cortexd.store import absent_passages
from cortexd.store.database import IN_LIST, as_list, column, insert_rows, update_row
from cortexd.store.drawers import DECAYED, REMOVED


def insert(db: sqlite3.Connection, rows: Sequence[Mapping[str, object]]) -> None:
    insert_rows(db, "drawers", rows)


def update(db: sqlite3.Connection, row: sqlite3.Row, wanted: Mapping[str, object]) -> bool:
    return update_row(db, "drawers", row, wanted)


def delete(db: sqlite3.Connection, keys: Iterable[int]) -> None:
    db.execute(f"DELETE FROM drawers WHERE key {IN_LIST}", [as_list(keys)])


def delete_documents(db: sqlite3.Connection, documents: Iterable[int]) -> int:
    return db.execute(f"DELETE FROM drawers WHERE document {IN_LIST}", [as_list(documents)]).rowcount


def follow_files_out(db: sqlite3.Connection, documents: Sequence[int]) -> int:
    """Deletes the drawers of files or commits that are gone. Their pins and links wait for their return."""
    absent_passages.note(db, column(db, f"SELECT key FROM drawers WHERE document {IN_LIST}", [as_list(documents)]))
    return delete_documents(db, documents)


def set_pinned(db: sqlite3.Connection, keys: Iterable[int], *, pinned: bool) -> int:
    sql = f"UPDATE drawers SET pinned = ?1, stale = stale * (NOT ?1) WHERE pinned != ?1 AND key {IN_LIST}"
    return db.execute(sql, [pinned, as_list(keys)]).rowcount


def set_stale(db: sqlite3.Connection, documents: Iterable[int], stale: int) -> int:
    sql = f"UPDATE drawers SET stale = ?1 WHERE stale != ?1 AND document {IN_LIST}"
    return db.execute(sql, [stale, as_list(documents)]).rowcount


def set_decayed(db: sqlite3.Connection, keys: Iterable[int], *, decayed: bool) -> None:
    """Marks drawers as decayed, or revives them. One that somebody removed stays removed."""
    old, new = (0, DECAYED) if decayed else (DECAYED, 0)
    db.execute(f"UPDATE drawers SET stale = ? WHERE stale = ? AND key {IN_LIST}", [new, old, as_list(keys)])


def retract_documents(db: sqlite3.Connection, documents: Iterable[int]) -> list[str]:
    """Marks the unpinned memories among these documents as removed, and returns their ids."""
    sql = f"UPDATE drawers SET stale = ?1 WHERE NOT pinned AND stale != ?1 AND document {IN_LIST} RETURNING part_of"
    return column(db, sql, [REMOVED, as_list(documents)])


def retract_lines(
    db: sqlite3.Connection, document: int, start: int, end: int, conversation: str | None = None
) -> list[int]:
    """Marks the unpinned drawers from line `start` up to `end` as removed, and returns their keys.

    `conversation` is for a file in which each has lines of its own.
    """
    sql = """UPDATE drawers SET stale = ? WHERE document = ? AND first_line >= ? AND first_line < ? AND NOT pinned
             AND (?5 IS NULL OR conversation = ?5) RETURNING key"""
    return column(db, sql, [REMOVED, document, start, end, conversation])


def strengthen(db: sqlite3.Connection, document: int, importance_gain: float, used_at: int) -> None:
    sql = """UPDATE drawers SET importance = min(1, round(importance + ?, 3)), stale = 0,
             accessed_at = max(coalesce(accessed_at, 0), ?) WHERE document = ?"""
    db.execute(sql, [importance_gain, used_at, document])


def move_to_wing(db: sqlite3.Connection, document: int, wing: str) -> None:
    db.execute("UPDATE drawers SET wing = ?1 WHERE wing != ?1 AND document = ?2", [wing, document])
