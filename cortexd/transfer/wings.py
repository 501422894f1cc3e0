"""Matches the projects of an export with those here by what they are, and keeps mere namesakes apart."""

import os
import re
import sqlite3
from collections.abc import Iterator
from typing import TypeVar

from cortexd.common.lazy_regex import regex
from cortexd.mining import projects, repositories
from cortexd.store import wings
from cortexd.store.wings import RepositoryMarks, WingFolder
from cortexd.text import remotes
from cortexd.transfer.records import Record, WingRecord

_Record = TypeVar("_Record", bound=Record)
_HOME = regex(rf"^(?:/(?:home|Users)/[^/]+|/root|{re.escape(os.path.expanduser('~'))})(?=/)")


def records(db: sqlite3.Connection, wing: str | None) -> Iterator[dict[str, object]]:
    return (record_of(row).model_dump() for row in sorted(wings.folders(db, name=wing), key=lambda row: row.name))


def record_of(row: WingFolder) -> WingRecord:
    """A folder's line. Its remote goes as a hash, which is the same on every machine."""
    marks = repositories.present_marks(row)
    origin = remotes.hash_of(marks.remotes[0]) if marks.remotes else None
    return WingRecord(name=row.name, project=row.project, origin=origin, first_commit=marks.first_commit)


def as_a_folder(wing: WingRecord) -> WingFolder:
    marks = RepositoryMarks((remotes.HASHED + wing.origin,) if wing.origin else (), wing.first_commit)
    return WingFolder(None, wing.name, wing.project, marks)


def wing_among(theirs: WingFolder, rows: list[WingFolder]) -> str | None:
    """The wing of another machine's project among these folders: by its repository, or else by where it lies."""
    same = projects.wing_among(rows, theirs.project, theirs.marks) if any(theirs.marks) else None
    near = [row for row in rows if row.project == theirs.project] + [row for row in rows if row.name == theirs.name]
    return same or next((row.name for row in near if _lies_alike(theirs, row)), None)


def _lies_alike(theirs: WingFolder, ours: WingFolder) -> bool:
    """Whether two projects have the same place in a home folder, and nothing tells them apart."""
    marks = repositories.present_marks(ours)
    both_tell = (marks.remotes and theirs.marks.remotes) or (marks.first_commit and theirs.marks.first_commit)
    return not both_tell and _HOME.sub("~", theirs.project) == _HOME.sub("~", ours.project)


class WingMapper:
    def __init__(self, db: sqlite3.Connection, *, merge: bool) -> None:
        self._db, self._merge = db, merge
        self._names: dict[str, str] = {}
        self._namesakes: set[str] = set()

    def take(self, wing: WingRecord) -> None:
        theirs = as_a_folder(wing)
        if wing.name not in self._names:
            self._names[wing.name] = self._wing_for(theirs)
        name = self._names[wing.name]
        if not any(row.name == name or not any(theirs.marks) for row in wings.folders(self._db, project=wing.project)):
            wings.save(self._db, theirs._replace(name=name))

    def _wing_for(self, theirs: WingFolder) -> str:
        db = self._db
        if known := wing_among(theirs, wings.folders(db)):
            return known
        if self._merge or not wings.is_claimed(db, theirs.name):
            return theirs.name
        self._namesakes.add(theirs.name)
        return projects.free_name(db, theirs.project)

    def placed(self, record: _Record) -> _Record:
        wing = getattr(record, "wing", None) or ""
        name = self._names.get(wing, wing)
        return record.model_copy(update={"wing": name}) if name != wing else record  # type: ignore[return-value]

    def notices(self) -> list[str]:
        return [
            f"The wing {old} is another project here, so the export's went into {new}. "
            "If they are one, run `cortex undo` and import with --merge-wings."
            if old in self._namesakes
            else f"The export's wing {old} is the project {new} here, and went into that."
            for old, new in self._names.items()
            if old != new
        ]
