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
"""The values of a document's `transcript`. Some turns of a repeating one are stored under another file."""


@dataclass(frozen=True)
class Source:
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


def active(db: sqlite3.Connection) -> list[Source]:
    """Sources that are watched or were mined once. A retired one only keeps its drawers."""
    return [Source(**row) for row in db.execute("SELECT * FROM sources WHERE mode != 'retired' ORDER BY path")]


def at(db: sqlite3.Connection, path: str) -> Source | None:
    row = db.execute("SELECT * FROM sources WHERE path = ?", [path]).fetchone()
    return None if row is None else Source(**row)


def owner(sources: list[Source], path: str) -> Source | None:
    """Where sources nest, a path belongs to the innermost."""
    covering = [source for source in sources if is_within(path, source.path)]
    return max(covering, key=lambda source: len(source.path), default=None)


def followed(sources: list[Source]) -> list[Source]:
    """The sources to keep current: watched ones, and those that lie inside a watched one."""
    roots = [source.path for source in sources if source.mode == "watched"]
    return [source for source in sources if any(is_within(source.path, root) for root in roots)]


def have_read_again(db: sqlite3.Connection, condition: str = "1", parameters: Sequence[object] = ()) -> None:
    """The next scan reads these documents' files, changed or not."""
    db.execute(f"UPDATE documents SET fingerprint = NULL, content_hash = NULL WHERE {condition}", parameters)


def have_repeats_read_again(db: sqlite3.Connection) -> None:
    """After drawers were dropped: a fork may now be the only file to hold their turns."""
    have_read_again(db, "transcript = ?", [REPEATING_TRANSCRIPT])
