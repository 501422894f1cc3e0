"""Gives a project one wing name on all machines, and keeps mere namesakes apart.

Each folder of a project is an entry, whose `name` is its wing's: a rank, the name, and the machine that chose it.
Folders with an equal `name` are one wing on purpose. Records name their wing by one of its folders, and so follow it
through a rename without being sent again.
"""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from cortexd.common.paths import is_within, with_tilde
from cortexd.mining import projects
from cortexd.store import sources, wing_moves, wings
from cortexd.store.database import under
from cortexd.store.wings import WingFolder
from cortexd.sync import replica
from cortexd.sync.entries import Values
from cortexd.sync.replica import Member, Tracked
from cortexd.text.passages import text_hash
from cortexd.transfer import wings as exported
from cortexd.transfer.records import WingRecord

FOLDER = "folder/"
_BY_NAME = "wing/"
_IN_THE_PROJECT = "./"
_ON = "on/"
_MARKS = ("project", "origin", "first_commit")
FOLDERS = "name >= 'folder/' AND name < 'folder0'"
Name = list[Any]
_RANK, _WING = 0, 1


def _wing_in(values: Values) -> str:
    return str(values["name"][_WING])


def _as_a_folder(values: Values) -> WingFolder:
    return exported.as_a_folder(WingRecord(name=_wing_in(values), **{mark: values[mark] for mark in _MARKS}))


def _machines(values: Values) -> set[str]:
    return {field for field in values if field.startswith(_ON)}


class PlacedFolders(NamedTuple):
    notices: list[str]
    split: list[str]
    """The wings that have lost some of their folders."""
    has_moved: bool


class ProjectMap:
    def __init__(self, db: sqlite3.Connection, state: sqlite3.Connection, member: Member) -> None:
        self._db, self._state, self._member = db, state, member
        self.refresh()

    def refresh(self) -> None:
        """Drops what was read of the entries, after they have changed."""
        self._kept_out: dict[str, bool] = {}
        for cached in ("_shown", "_references"):
            vars(self).pop(cached, None)

    @cached_property
    def _shown(self) -> dict[str, Values]:
        return {one.name: one.entry.values() for one in replica.select(self._state, f"{FOLDERS} AND entry NOT NULL")}

    @cached_property
    def _references(self) -> dict[str, str]:
        ours_last = sorted(self._shown.items(), key=lambda pair: _ON + self._member.machine in pair[1])
        return {_wing_in(values): name for name, values in ours_last}

    def is_kept_out(self, wing: str) -> bool:
        if self._member.kept_out and wing not in self._kept_out:
            self._kept_out[wing] = not set(wings.names_of(self._db, wing)).isdisjoint(self._member.kept_out)
        return self._kept_out.get(wing, False)

    def wing_of(self, reference: str) -> str | None:
        """The wing that a record means. None while its folder has not come."""
        if reference.startswith(_BY_NAME):
            return reference.removeprefix(_BY_NAME)
        return _wing_in(self._shown[reference]) if reference in self._shown else None

    def reference_to(self, wing: str, known: str | None) -> str:
        return known if known and self.wing_of(known) == wing else self._references.get(wing, _BY_NAME + wing)

    def portable(self, path: str, wing: str, known: str = "") -> str:
        """A path from the top of its project, if it lies in one of the wing's folders."""
        if known.startswith(_IN_THE_PROJECT) and path.endswith(known[1:]):
            return known
        folders = (row.project for row in wings.folders(self._db, name=wing) if row.project != projects.EVERYTHING)
        top = max((folder for folder in folders if is_within(path, folder)), key=len, default=None)
        return _IN_THE_PROJECT + os.path.relpath(path, top) if top else path

    def local(self, path: str, wing: str) -> str:
        return os.path.join(projects.project_of_wing(self._db, wing) or "/", path.removeprefix(_IN_THE_PROJECT))

    def _rows_of(self, values: Values) -> list[WingFolder]:
        """The rows of an entry's folder. A repository that has gained a remote or a commit since is still the same."""
        ours = [(row, exported.record_of(row)) for row in wings.folders(self._db, project=values["project"])]
        same = [row for row, marks in ours if all(getattr(marks, mark) == values[mark] for mark in _MARKS)]
        return same or [
            row
            for row, marks in ours
            if all(None in (its := getattr(marks, mark), values[mark]) or its == values[mark] for mark in _MARKS)
        ]

    def _name_of(self, wing: str) -> Name | None:
        return max((values["name"] for values in self._shown.values() if _wing_in(values) == wing), default=None)

    def missing(self) -> list[str]:
        """The entries whose rows a rollback has taken."""
        return [name for name, values in self._shown.items() if not self._rows_of(values)]

    def changes(self, now: int) -> Iterator[tuple[str, Values]]:
        """The fields to write for the folders that were met or renamed here. A rename outranks all earlier names."""
        machine = self._member.machine
        rank = max([now, *(values["name"][_RANK] + 1 for values in self._shown.values())])
        names = {name: rows[-1].name for name, values in self._shown.items() if (rows := self._rows_of(values))}
        staying = [self._shown[name]["name"] for name, wing in names.items() if _wing_in(self._shown[name]) == wing]
        chosen = {value[_WING]: value for value in sorted(staying)}
        for name, wing in names.items():
            if _wing_in(self._shown[name]) != wing and not self.is_kept_out(wing):
                yield name, {"name": chosen.setdefault(wing, [rank, wing, machine])}
        for row in wings.folders(self._db):
            marks = exported.record_of(row).model_dump(include=set(_MARKS))
            name = FOLDER + text_hash(ascii([marks[mark] for mark in _MARKS]))[:16]
            if name not in self._shown and not self.is_kept_out(row.name):
                value = chosen.setdefault(row.name, [0 if self._member.is_first else -now, row.name, machine])
                yield name, marks | {"name": value, "in_home": with_tilde(row.project), _ON + machine: True}

    def in_groups(self, due: list[Tracked]) -> list[list[Tracked]]:
        """Folders by the wing that they are to be in, the oldest name first."""
        groups = defaultdict(list)
        for one in due:
            groups[tuple(one.latest.values()["name"])].append(one)
        return [groups[value] for value in sorted(groups, key=lambda value: (abs(value[_RANK]), value))]

    def place(self, group: list[Tracked]) -> PlacedFolders | None:
        """Puts folders into the wing that their entries name, or that outranks it. None if a project is kept out."""
        folders = {one.name: one.latest.values() for one in group}
        value = next(iter(folders.values()))["name"]
        rows = {name: self._rows_of(values) if name in self._shown else [] for name, values in folders.items()}
        keys = {row.key for its in rows.values() for row in its}
        earlier = {row.name for its in rows.values() for row in its}
        is_settled = any(values["name"] == value for name, values in self._shown.items() if name not in folders)
        same = self._same_project([values for name, values in folders.items() if not rows[name]], value[_WING])
        if any(map(self.is_kept_out, filter(None, [value[_WING], same, *earlier]))):
            return None
        wing, notices = value[_WING], list[str]()
        if same and same != wing and (self._name_of(same) or value) > value and not is_settled:
            wing = same
        elif not is_settled and (others := [r for r in wings.folders(self._db, name=wing) if r.key not in keys]):
            is_one = same == wing or (earlier == {wing} and all(rows.values()))
            if not (is_one or self._same_project(list(folders.values()), wing, but=keys) == wing):
                wing = self._set_apart(value, others[0].project, next(iter(folders.values()))["project"], notices)
        if same and same != wing:
            notices.append(f"The wing {same} is now called {wing}, as on your other machines.")
            wing_moves.move(self._db, same, wing)
        split = self._move(earlier - {wing}, keys, wing)
        for name, values in folders.items():
            if not (rows[name] or any(row.name == wing for row in self._rows_of(values))):
                wings.save(self._db, _as_a_folder(values)._replace(name=wing))
        return PlacedFolders(notices, split, bool(notices or earlier - {wing}))

    def _set_apart(self, value: Name, ours: str, theirs: str, notices: list[str]) -> str:
        """Of two projects with one name, the lower rank gets another. Returns the name of theirs."""
        wing: str = value[_WING]
        if (self._name_of(wing) or value) > value:
            return projects.free_name(self._db, theirs)
        wing_moves.move(self._db, wing, free := projects.free_name(self._db, ours))
        notices.append(
            f"The wing {wing} is now called {free}, since another machine has another project of that name. "
            "If they are one, `cortex wing merge` joins them."
        )
        return wing

    def _move(self, earlier: set[str], keys: set[int | None], wing: str) -> list[str]:
        split = []
        for old in sorted(earlier):
            rows = wings.folders(self._db, name=old)
            if all(row.key in keys for row in rows):
                wing_moves.move(self._db, old, wing)
                continue
            split.append(old)
            self._db.execute("DELETE FROM former_wings WHERE name = ? AND wing = ?", [wing, old])
            for row in (row for row in rows if row.key in keys):
                wings.save(self._db, row._replace(name=wing))
                sources.mark_for_reread(self._db, *under("path", row.project))
        return split

    def _same_project(self, folders: list[Values], wing: str, but: set[int | None] | None = None) -> str | None:
        """The wing here that holds the project of these folders. Not one that a machine keeps apart from them."""
        rows = [row for row in wings.folders(self._db) if row.key not in (but or ())]
        for values in folders:
            theirs = _as_a_folder(values)
            if not any(theirs.marks):  # all that tells it is its place, and homes differ
                theirs = theirs._replace(project=os.path.expanduser(values["in_home"]))
            if exported.wing_among(theirs, [row for row in rows if row.name == wing]):
                return wing
            if same := exported.wing_among(theirs, rows):
                latest = (one.latest.values() for one in replica.select(self._state, FOLDERS))
                its = (_machines(other) for other in latest if _wing_in(other) == same)
                if _machines(values).isdisjoint(set().union(*its)):
                    return same
        return None
