"""The one rule that maps a folder to its project, and a project to its wing."""

import itertools
import os
import sqlite3
from collections.abc import Collection, Iterable

from cortexd.common import checkouts, remote_paths
from cortexd.common.lazy_regex import regex
from cortexd.common.masking import scrub
from cortexd.common.paths import is_within, printable
from cortexd.mining import presence, repositories
from cortexd.store import sources, wings
from cortexd.store.database import under
from cortexd.store.wings import RepositoryMarks, WingFolder
from cortexd.text import remotes

GENERAL = "general"
"""The room of what lies in no subfolder, and the wing of what comes from no folder."""

EVERYTHING = "/"
"""The project whose pause covers all others."""

# Where agents and people keep worktrees: .codex/worktrees/ID/NAME, worktrees/NAME/BRANCH and NAME.worktrees/BRANCH.
_WORKTREE = regex(r"/\.codex/worktrees/[^/]+/([^/]+)|/([^/.][^/]*)[.-]worktrees/[^/]+|/worktrees/([^/]+)/[^/]+")


def checkout_of(folder: str) -> str | None:
    return checkouts.checkout_of(folder) if remote_paths.is_local() else None


def project_of(folder: str) -> str:
    return project_at(checkout_of(folder), otherwise=folder)


def project_at(checkout: str | None, *, otherwise: str) -> str:
    return printable(checkouts.repository_of(checkout) if checkout else otherwise)


def settled_folders(db: sqlite3.Connection) -> list[str]:
    """The sources that are projects of their own. They stay so when a repository appears above them."""
    return [root for root in map(presence.anchor, sources.active(db)) if wings.folders(db, project=root)]


def project_around(folder: str, settled: Collection[str]) -> str | None:
    """The project of a folder that lies in a repository."""
    if not (checkout := checkout_of(folder)):
        return None
    inside = (one for one in settled if one != checkout and is_within(folder, one) and is_within(one, checkout))
    return max(inside, key=len, default=None) or project_at(checkout, otherwise=folder)


def wing_of(db: sqlite3.Connection, project: str, *, claim: bool = True, remote: str | None = None) -> str:
    """A project's wing. `remote` is what a transcript says of a folder that may be gone."""
    rows = wings.folders(db, project=project)
    marks = repositories.marks_of(project, rows)
    if remote and not any(marks) and not os.path.isdir(project):
        marks = RepositoryMarks((remote,))
    own = _own_row(rows, project, marks)
    if own and not _has_left(db, own, marks):
        name = own.name
    else:
        name = wing_of_the_same(db, project, marks, but=own) or free_name(db, project)
    now = WingFolder(own and own.key, name, project, own.marks if own and not any(marks) else marks)
    if claim and now != own:
        wings.save(db, now)
        if own and own.name != name:
            sources.mark_for_reread(db, *under("path", project))
    return name


def _own_row(rows: list[WingFolder], project: str, marks: RepositoryMarks) -> WingFolder | None:
    """The row of what lies in a folder now. Another repository may have taken the place of the first."""
    if not any(marks):
        return rows[-1] if rows else None
    same = (row for row in reversed(rows) if repositories.is_same(project, marks, row))
    return next(same, None) or next((row for row in reversed(rows) if not repositories.is_telling(row.marks)), None)


def _has_left(db: sqlite3.Connection, own: WingFolder, marks: RepositoryMarks) -> bool:
    """Whether a later copy of a project was given a remote of another name, as a copy of a template is."""
    if not marks.remotes or list(map(remotes.name_of, own.marks.remotes[:1])) == [remotes.name_of(marks.remotes[0])]:
        return False
    first = wings.folders(db, name=own.name)[0]
    if first.key == own.key or not os.path.isdir(first.project):
        return False
    theirs = repositories.present_marks(first)
    was_a_copy = repositories.share_a_remote(own.marks, first.marks) or (
        bool(own.marks.first_commit) and own.marks.first_commit == first.marks.first_commit
    )
    is_another = bool(theirs.remotes) and not repositories.share_a_remote(marks, theirs)
    return was_a_copy and is_another and theirs.git_stamp != marks.git_stamp


def wing_of_the_same(
    db: sqlite3.Connection, project: str, marks: RepositoryMarks, *, but: WingFolder | None = None
) -> str | None:
    """The wing that a project has from another folder."""
    return wing_among((row for row in wings.folders(db) if row != but), project, marks)


def wing_among(folders: Iterable[WingFolder], project: str, marks: RepositoryMarks) -> str | None:
    if not (any(marks) or _lost_worktree_of(project)):
        return None
    rows = [row._replace(marks=repositories.present_marks(row)) for row in folders]
    # Once a wing has a remote, its first commit alone lets nothing in.
    with_a_remote = {row.name for row in rows if row.marks.remotes and marks.remotes}
    for row in sorted(rows, key=lambda row: row.marks.git_stamp != marks.git_stamp):
        may_decide = row.marks.remotes or row.name not in with_a_remote or row.marks.git_stamp == marks.git_stamp
        if may_decide and repositories.is_same(project, marks, row):
            return row.name
    # Of a worktree that is gone, only the name may be known.
    name, is_lost = name_of(project), bool(_lost_worktree_of(project))
    met = {row.name for row in rows if row.marks.git_stamp}
    namesakes = {
        row.name
        for row in rows
        if name_of(row.project) == name and row.name not in with_a_remote
        if is_lost or (_lost_worktree_of(row.project) and row.name not in met)
    }
    return namesakes.pop() if len(namesakes) == 1 else None


def _lost_worktree_of(project: str) -> str | None:
    """The name of the project, for the path of a worktree that is gone."""
    found = _WORKTREE.search(project) if remote_paths.is_local() else None
    return found[found.lastindex or 0] if found and not os.path.isdir(project) else None


def name_of(project: str) -> str:
    name = scrub(_lost_worktree_of(project) or os.path.basename(project.rstrip("/")))
    return (name.removesuffix(".git").lstrip(".") if name.endswith(".git") else name) or GENERAL


def free_name(db: sqlite3.Connection, project: str) -> str:
    """A new project's wing: its folder's name. A later namesake gets its parent's name added, then a number."""
    name, parent = name_of(project), os.path.dirname(scrub(project.rstrip("/")))
    qualified = f"{name}-{os.path.basename(parent)}".rstrip("-")
    choices = itertools.chain([name, qualified], (f"{qualified}-{number}" for number in itertools.count(2)))
    return next(choice for choice in choices if not wings.is_claimed(db, choice))


def outdated(db: sqlite3.Connection) -> list[str]:
    """The known folders whose repository has gained a remote or a first commit since it was last claimed."""
    return list(dict.fromkeys(row.project for row in wings.folders(db) if repositories.present_marks(row) != row.marks))


def wing_in(db: sqlite3.Connection, given: str | None, project: str, *, claim: bool, remote: str | None = None) -> str:
    """The given wing, or else the project's. Giving a project its own name claims it, against namesakes."""
    is_own = given is None or (claim and given == wing_of(db, project, claim=False, remote=remote))
    return wing_of(db, project, claim=claim, remote=remote) if is_own else str(given)


def wing_for(db: sqlite3.Connection, given: str | None, folder: str | None, *, claim: bool) -> str:
    """The wing that a caller means: the one it names, or else that of its folder."""
    project = project_of(folder) if folder else EVERYTHING
    if folder and project != folder:
        project = project_around(folder, settled_folders(db)) or project
    return wing_in(db, given, project, claim=claim)


def wings_above(db: sqlite3.Connection, folder: str | None) -> list[str]:
    """The wings of the projects that hold a folder's project as a submodule."""
    found, checkout = [], checkout_of(folder) if folder else None
    while checkout := checkout and checkouts.superproject_of(checkout):
        found.append(wing_for(db, None, checkout, claim=False))
    return found


def project_of_wing(db: sqlite3.Connection, wing: str) -> str | None:
    """The first folder of a wing that still holds its project, or else its first."""
    known = [row.project for row in wings.folders(db, name=wing) if row.project != EVERYTHING]
    if len(known) > 1 and remote_paths.is_local():
        known = [one for one in known if os.path.isdir(one) and wing_of(db, one, claim=False) == wing] or known
    return known[0] if known else None
