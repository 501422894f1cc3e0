"""Lists, renames and merges wings."""

import os
import shlex
import sqlite3
from itertools import groupby

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.common.errors import CortexError, nearest
from cortexd.common.phrases import counted
from cortexd.mining import projects, repositories
from cortexd.palace import Palace
from cortexd.store import drawers, wing_moves, wings
from cortexd.store.database import column
from cortexd.text import remotes
from cortexd.wings import splits


def listed(palace: Palace) -> wire.Wings:
    with remote_paths.paths_are(remote=palace.sharing.is_remote), palace.store.read() as db:
        rows = [row._replace(marks=repositories.present_marks(row)) for row in wings.folders(db)]
        rows = sorted((row for row in rows if row.project != projects.EVERYTHING), key=lambda row: row.name)
        folders = {name: list(its_rows) for name, its_rows in groupby(rows, lambda row: row.name)}
        sizes = {wing["name"]: wing["drawers"] for wing in drawers.wings(db)}
        names = dict.fromkeys([*sizes, *folders, *column(db, "SELECT wing FROM guards")])
        described = [_described(db, name, sizes.get(name, 0), folders.get(name, [])) for name in names]
        return {"wings": described, "notices": [*map(splits.proposal, splits.found(db))]}


def names(palace: Palace, folder: str | None) -> wire.WingNames:
    """It seeks from one name to the next, and so takes no longer in a large palace."""
    sql = """WITH RECURSIVE known (name) AS (
                 SELECT min(wing) FROM drawers UNION ALL
                 SELECT (SELECT min(wing) FROM drawers WHERE wing > name) FROM known WHERE name NOT NULL)
             SELECT name FROM known WHERE name NOT NULL UNION SELECT wing FROM guards"""
    with palace.store.read() as db:
        return {"wings": column(db, sql), "own": projects.wing_for(db, None, folder, claim=False)}


def _described(db: sqlite3.Connection, name: str, size: int, rows: list[wings.WingFolder]) -> wire.WingDetail:
    given = column(db, "SELECT path FROM sources WHERE wing = ? AND mode != 'retired'", [name])
    folders = list(dict.fromkeys([*(row.project.rstrip("/") for row in rows), *given]))
    addresses = (remote for row in rows for remote in row.marks.remotes if not remote.startswith(remotes.HASHED))
    return {
        "name": name,
        "drawers": size,
        "folders": folders,
        "missing": [folder for folder in folders if remote_paths.is_local() and not os.path.exists(folder)],
        "remotes": list(dict.fromkeys(addresses)),
    }


def rename(palace: Palace, old: str, new: str) -> wire.WingChange:
    with palace.miner.lock, palace.store.operation("rename") as operation:
        _check_movable(operation.db, old, new)
        if wing_moves.exists(operation.db, new):
            command = shlex.join(["cortex", "wing", "merge", old, new])
            raise CortexError("conflict", f"There is a wing {new!r} already. If they are one project, run `{command}`.")
        count = wing_moves.move(operation.db, old, new)
        operation.summary = f"Renamed the wing {old} to {new} ({counted(count, 'drawer')})"
    return _changed(palace, operation.result(count))


def merge(palace: Palace, old: str, into: str) -> wire.WingChange:
    with palace.miner.lock, palace.store.operation("merge") as operation:
        _check_movable(operation.db, old, into)
        check_known(operation.db, into)
        count = wing_moves.move(operation.db, old, into)
        operation.summary = f"Merged the wing {old} into {into} ({counted(count, 'drawer')})"
    return _changed(palace, operation.result(count))


def _changed(palace: Palace, result: wire.Changed) -> wire.WingChange:
    palace.on_sources_changed(True)
    return {**result, "wings": listed(palace)["wings"]}


def _check_movable(db: sqlite3.Connection, old: str, new: str) -> None:
    check_known(db, old)
    if old == new:
        raise CortexError("invalid", f"Both names are {old!r}. Give two wings; `cortex wing list` shows them.")


def check_known(db: sqlite3.Connection, wing: str) -> None:
    if not wing_moves.exists(db, wing):
        other = nearest(wing, [known["name"] for known in drawers.wings(db)])
        hint = f"The nearest is {other!r}. " if other else ""
        raise CortexError("not_found", f"There is no wing {wing!r}. {hint}`cortex wing list` shows them.")
