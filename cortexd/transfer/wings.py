"""Keeps the projects of an export apart from others here that happen to have the same name."""

import os
import re
import sqlite3
from typing import TypeVar

from cortexd.common import checkouts, remote_paths
from cortexd.mining import projects
from cortexd.store.database import scalar
from cortexd.text.passages import text_hash
from cortexd.transfer.records import Record, WingRecord

_Record = TypeVar("_Record", bound=Record)
_HOME = re.compile(rf"^(?:/(?:home|Users)/[^/]+|/root|{re.escape(os.path.expanduser('~'))})(?=/)")


def origin_of(project: str) -> str | None:
    """A hash of a project's git remote, which is the same on every machine."""
    origin = checkouts.origin_of(project) if remote_paths.is_local() else None
    return origin and text_hash(ascii(origin))


def _is_the_same(wing: WingRecord, project: str) -> bool:
    if wing.origin and (ours := origin_of(project)):
        return wing.origin == ours
    return _HOME.sub("~", wing.project) == _HOME.sub("~", project)


class WingMapper:
    def __init__(self, db: sqlite3.Connection, *, merge: bool) -> None:
        self._db, self._merge = db, merge
        self._names: dict[str, str] = {}

    def take(self, wing: WingRecord) -> None:
        namesake = scalar(self._db, "SELECT project FROM wings WHERE name = ?", [wing.name])
        if namesake is None:
            self._db.execute("INSERT OR IGNORE INTO wings (name, project) VALUES (?, ?)", [wing.name, wing.project])
        elif not (self._merge or namesake == wing.project or _is_the_same(wing, namesake)):
            self._names[wing.name] = projects.wing_of(self._db, wing.project)

    def placed(self, record: _Record) -> _Record:
        name = self._names.get(getattr(record, "wing", None) or "")
        return record.model_copy(update={"wing": name}) if name else record  # type: ignore[return-value]

    def notices(self) -> list[str]:
        return [
            f"The wing {old} is another project here, so the export's went into {new}. "
            "If they are one, run `cortex undo` and import with --merge-wings."
            for old, new in self._names.items()
        ]
