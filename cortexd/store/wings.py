"""The folders that each wing's project was met in, and the names that wings had before."""

import sqlite3
from typing import NamedTuple

from cortexd.store.database import column, insert_rows, scalar


class RepositoryMarks(NamedTuple):
    """What tells a repository from others. A folder that is none has no marks."""

    remotes: tuple[str, ...] = ()
    """Its main remote, and then those that it is a fork of."""
    first_commit: str | None = None
    git_stamp: str | None = None


class WingFolder(NamedTuple):
    key: int | None
    name: str
    project: str
    marks: RepositoryMarks


def folders(db: sqlite3.Connection, *, name: str | None = None, project: str | None = None) -> list[WingFolder]:
    """The folders of one wing, the rows of one folder, or all. Oldest first."""
    given = {field: value for field, value in (("name", name), ("project", project)) if value is not None}
    condition = " AND ".join(f"{field} = :{field}" for field in given) or "1"
    return [
        WingFolder(key, wing, folder, RepositoryMarks(tuple(remotes.splitlines()), first_commit, stamp))
        for key, wing, folder, remotes, first_commit, stamp in db.execute(
            f"SELECT * FROM wings WHERE {condition} ORDER BY key", given
        )
    ]


def save(db: sqlite3.Connection, folder: WingFolder) -> None:
    row = {"name": folder.name, "project": folder.project, **folder.marks._asdict()}
    row["remotes"] = "\n".join(folder.marks.remotes)
    if folder.key is None:
        insert_rows(db, "wings", [row])
        return
    sql = "UPDATE wings SET remotes = :remotes, first_commit = :first_commit, git_stamp = :git_stamp WHERE key = :key"
    db.execute(sql, row | {"key": folder.key})
    db.execute("UPDATE wings SET name = ?1 WHERE key = ?2 AND name != ?1", [folder.name, folder.key])


def is_claimed(db: sqlite3.Connection, name: str) -> bool:
    return bool(scalar(db, "SELECT 1 FROM wings WHERE name = ?", [name]))


def names_of(db: sqlite3.Connection, wing: str) -> list[str]:
    """A wing's name, and then the names that it and its parts had before."""
    return [wing, *column(db, "SELECT name FROM former_wings WHERE wing = ?", [wing])]
