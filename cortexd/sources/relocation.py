"""Follows a checkout that was moved, once it is used in its new place. Like following a file, that is no operation."""

import os
import sqlite3
from contextlib import suppress

from cortexd.common.errors import CortexError
from cortexd.mining import projects, repositories
from cortexd.palace import Palace
from cortexd.store import wings
from cortexd.store.database import scalar, under

_WITH_PATHS = ("sources", "documents", "histories", "tombstones", "absent_passages", "named_files")


def follow_a_move(palace: Palace, folder: str | None) -> None:
    if not (checkout := folder and projects.checkout_of(folder)):
        return
    project = projects.project_at(checkout, otherwise=checkout)
    with palace.store.read() as db:
        former = _former_places(db, project)
    if not former:
        return
    with suppress(CortexError), palace.miner.lock, palace.store.write() as db:  # reads go on when the disk is full
        projects.wing_of(db, project)
        for place in former:
            _move(db, place, project)
    palace.on_sources_changed(True)


def _former_places(db: sqlite3.Connection, project: str) -> list[str]:
    """The folders that this very repository has left, and that a source or a memory still points into."""
    stamp = repositories.git_stamp_of(project)
    left = (row.project for row in wings.folders(db) if stamp and row.marks.git_stamp == stamp)
    return [place for place in left if not os.path.lexists(place) and _is_pointed_into(db, place)]


def _is_pointed_into(db: sqlite3.Connection, place: str) -> bool:
    condition, bounds = under("path", place)
    return any(scalar(db, f"SELECT 1 FROM {table} WHERE {condition}", bounds) for table in ("sources", "named_files"))


def _move(db: sqlite3.Connection, old: str, new: str) -> None:
    condition, bounds = under("path", old)
    for table in _WITH_PATHS:
        sql = f"UPDATE OR IGNORE {table} SET path = ? || substr(path, ?) WHERE {condition}"
        db.execute(sql, [new, len(old) + 1, *bounds])
