"""A draft is a store that is built and checked beside the real one, which stays untouched meanwhile."""

import glob
import os
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from cortexd.common.atomic_write import move, storage_errors, sync
from cortexd.common.errors import cannot_store
from cortexd.common.paths import PalacePaths
from cortexd.store import rows
from cortexd.store.database import FILE_SUFFIXES, connect, delete_files, is_storage_fault, migrate, scalar
from cortexd.store.migrations import MIGRATIONS

_REPLACEMENT = "replacement.db"


def discard(paths: PalacePaths) -> None:
    delete_files(paths.draft_store)


@contextmanager
def draft(paths: PalacePaths) -> Iterator[sqlite3.Connection]:
    """Opens an empty draft store. There is one at a time, so hold the backups' lock."""
    discard(paths)
    try:
        with storage_errors(paths.data), closing(connect(paths.draft_store, "rwc")) as db:
            db.executescript("PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF")
            yield db
    except sqlite3.Error as error:
        if is_storage_fault(error):
            raise cannot_store(paths.data, error) from error
        raise
    finally:
        discard(paths)


@contextmanager
def filling(db: sqlite3.Connection, store_format: int) -> Iterator[None]:
    """Lets the block insert rows in their own store format, and then indexes and migrates them."""
    migrate(db, MIGRATIONS[:store_format])
    triggers = db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
    db.execute("BEGIN")
    for name, _ in triggers:
        db.execute(f"DROP TRIGGER {name}")
    yield
    if table := scalar(db, "PRAGMA foreign_key_check"):
        raise ValueError(f"a row of {table} has no parent")
    for _, sql in triggers:
        db.execute(sql)
    rows.rebuild_keywords(db)
    db.commit()
    migrate(db, MIGRATIONS)


def fill(db: sqlite3.Connection, store_format: int, content: Iterable[rows.Row]) -> None:
    with filling(db, store_format):
        rows.insert(db, content)


def aside_folder(paths: PalacePaths) -> str:
    """Creates a folder to keep something damaged in."""
    os.makedirs(paths.damaged, mode=0o700, exist_ok=True)
    return tempfile.mkdtemp(prefix=time.strftime("%Y%m%dT%H%M%SZ-", time.gmtime()), dir=paths.damaged)


def set_aside(paths: PalacePaths) -> list[str]:
    """The folders that `aside_folder` made."""
    return sorted(filter(os.path.isdir, glob.glob(os.path.join(glob.escape(paths.damaged), "*"))))


def replace_store(paths: PalacePaths) -> str | None:
    """Put the draft in the place of the closed store. Returns where that went, if there was one."""
    sync(paths.draft_store)
    folder = aside_folder(paths)
    sync(paths.damaged)
    move(paths.draft_store, os.path.join(folder, _REPLACEMENT))  # from here on, a crash is followed through
    recover(paths)
    return folder if os.path.isdir(folder) else None


def recover(paths: PalacePaths) -> None:
    """Finishes a replacement of the store that a crash cut short, and drops any other draft."""
    discard(paths)
    for folder in set_aside(paths):
        if not os.path.exists(replacement := os.path.join(folder, _REPLACEMENT)):
            continue
        for path in (paths.store + suffix for suffix in FILE_SUFFIXES):
            if os.path.lexists(path):
                move(path, os.path.join(folder, os.path.basename(path)))
        move(replacement, paths.store)
        if not os.listdir(folder):
            os.rmdir(folder)
