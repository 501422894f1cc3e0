"""Which projects are paused. A pause holds in every folder of its project."""

import sqlite3

from cortexd.common.paths import is_within
from cortexd.mining import projects
from cortexd.store import wings
from cortexd.store.database import column


def current(db: sqlite3.Connection) -> list[str]:
    return column(db, "SELECT project FROM pauses ORDER BY project")


def at(db: sqlite3.Connection, time: int) -> list[str]:
    """The projects that were paused at `time`."""
    return column(db, "SELECT project FROM silences WHERE since <= ?1 AND ?1 < coalesce(until, ?1 + 1)", [time])


def of_the_same_project(db: sqlite3.Connection, paused: list[str], project: str) -> list[str]:
    """Those of the paused folders that hold this project too."""
    if not (rows := [row for folder in paused for row in wings.folders(db, project=folder)]):
        return []
    wing = projects.wing_of(db, project, claim=False)
    return [row.project for row in rows if row.name == wing]


def cover(db: sqlite3.Connection, paused: list[str], path: str, project: str) -> bool:
    is_inside = any(is_within(project, other) or is_within(path, other) for other in paused)
    return is_inside or bool(of_the_same_project(db, paused, project))


def is_wing_paused(db: sqlite3.Connection, wing: str, folder: str | None) -> bool:
    """Whether a pause covers the wing's project, or the caller's folder."""
    if not (paused := current(db)):
        return False
    places = filter(None, [projects.EVERYTHING, projects.project_of_wing(db, wing), folder])
    return any(cover(db, paused, place, projects.project_of(place)) for place in places)
