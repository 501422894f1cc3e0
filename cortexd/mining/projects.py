"""The one rule that maps a folder to its project, and a project to its wing."""

import itertools
import os
import sqlite3

from cortexd.common import checkouts, remote_paths
from cortexd.common.masking import scrub
from cortexd.common.paths import is_within, printable
from cortexd.store.database import column, scalar

GENERAL = "general"
"""The room of what lies in no subfolder, and the wing of what comes from no folder."""

EVERYTHING = "/"
"""The project whose pause covers all others."""


def checkout_of(folder: str) -> str | None:
    return checkouts.checkout_of(folder) if remote_paths.is_local() else None


def project_of(folder: str) -> str:
    return project_at(checkout_of(folder), otherwise=folder)


def project_at(checkout: str | None, *, otherwise: str) -> str:
    return printable(checkouts.repository_of(checkout) if checkout else otherwise)


def wing_of(db: sqlite3.Connection, project: str, *, claim: bool = True) -> str:
    """A project's wing: its folder's name. A later namesake gets its parent's name added, then a number."""
    if known := scalar(db, "SELECT name FROM wings WHERE project = ?", [project]):
        return str(known)
    parent, name = os.path.split(scrub(project.rstrip("/")))
    name = (name.removesuffix(".git").lstrip(".") if name.endswith(".git") else name) or GENERAL
    qualified = f"{name}-{os.path.basename(parent)}".rstrip("-")
    choices = itertools.chain([name, qualified], (f"{qualified}-{number}" for number in itertools.count(2)))
    wing = next(choice for choice in choices if not scalar(db, "SELECT 1 FROM wings WHERE name = ?", [choice]))
    if claim:
        db.execute("INSERT INTO wings (name, project) VALUES (?, ?)", [wing, project])
    return wing


def wing_in(db: sqlite3.Connection, given: str | None, project: str, *, claim: bool) -> str:
    """The given wing, or else the project's. Giving a project its own name claims it, against namesakes."""
    is_own = given is None or (claim and given == wing_of(db, project, claim=False))
    return wing_of(db, project, claim=claim) if is_own else str(given)


def wing_for(db: sqlite3.Connection, given: str | None, folder: str | None, *, claim: bool) -> str:
    """The wing that a caller means: the one it names, or else that of its folder."""
    return wing_in(db, given, project_of(folder) if folder else EVERYTHING, claim=claim)


def project_of_wing(db: sqlite3.Connection, wing: str) -> str | None:
    project: str | None = scalar(db, "SELECT nullif(project, ?) FROM wings WHERE name = ?", [EVERYTHING, wing])
    return project


def paused_projects(db: sqlite3.Connection) -> list[str]:
    return column(db, "SELECT project FROM pauses ORDER BY project")


def paused_at(db: sqlite3.Connection, time: int) -> list[str]:
    """The projects that were paused at `time`."""
    return column(db, "SELECT project FROM silences WHERE since <= ?1 AND ?1 < coalesce(until, ?1 + 1)", [time])


def is_paused(paused: list[str], path: str, project: str) -> bool:
    return any(is_within(project, other) or is_within(path, other) for other in paused)


def is_wing_paused(db: sqlite3.Connection, wing: str, folder: str | None) -> bool:
    """Whether a pause covers the wing's project, or the caller's folder."""
    paused = paused_projects(db)
    places = [EVERYTHING, *column(db, "SELECT project FROM wings WHERE name = ?", [wing]), *filter(None, [folder])]
    return bool(paused) and any(is_paused(paused, place, project_of(place)) for place in places)
