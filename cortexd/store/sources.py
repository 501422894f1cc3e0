"""The folders and files that the palace mines."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cortexd.common.paths import is_within
from cortexd.wire import SourceLayer

Mode = Literal["watched", "once", "retired"]

TRANSCRIPT = 1
REPEATING_TRANSCRIPT = 2
"""A value of a document's `transcript`: some of its turns are stored under another file, as in a fork."""


@dataclass(frozen=True)
class SourceRow:
    key: int
    path: str
    is_folder: bool
    mode: Mode
    wing: str | None
    layer: SourceLayer
    identity: str | None = None
    missing: bool = False
    scan_due: bool = True
    scanned_at: int | None = None


def active(db: sqlite3.Connection) -> list[SourceRow]:
    """Sources that are watched or were mined once. A retired one only keeps its drawers."""
    return [SourceRow(**row) for row in db.execute("SELECT * FROM sources WHERE mode != 'retired' ORDER BY path")]


def at(db: sqlite3.Connection, path: str) -> SourceRow | None:
    row = db.execute("SELECT * FROM sources WHERE path = ?", [path]).fetchone()
    return None if row is None else SourceRow(**row)


def owner(sources: list[SourceRow], path: str) -> SourceRow | None:
    """The source that a path belongs to. Where sources nest, that is the innermost."""
    covering = [source for source in sources if is_within(path, source.path)]
    return max(covering, key=lambda source: len(source.path), default=None)


def followed(sources: list[SourceRow]) -> list[SourceRow]:
    """The sources to keep current: watched ones, and those that lie inside a watched one."""
    roots = [source.path for source in sources if source.mode == "watched"]
    return [source for source in sources if any(is_within(source.path, root) for root in roots)]


def mark_for_reread(db: sqlite3.Connection, condition: str = "1", parameters: Sequence[object] = ()) -> None:
    """Makes the next scan read these documents' files, changed or not."""
    theirs = f"SELECT history FROM documents WHERE history NOT NULL AND {condition}"
    db.execute(f"UPDATE histories SET bookmark = NULL WHERE key IN ({theirs})", parameters)
    db.execute(f"UPDATE documents SET fingerprint = NULL, content_hash = NULL WHERE {condition}", parameters)


def mark_forks_for_reread(db: sqlite3.Connection) -> None:
    """Has forks read again after drawers were dropped: a fork may now be the only file with those turns."""
    mark_for_reread(db, "transcript = ?", [REPEATING_TRANSCRIPT])


def mark_databases_for_reread(db: sqlite3.Connection) -> None:
    """Has the files that hold many conversations read again: they were read on, past those of a paused project."""
    mark_for_reread(db, "path GLOB '*/opencode*.db'")
