"""sync.db: this machine's copy of every entry, and what it knows of the folder.

It lies beside the store and in no backup, so a rollback cannot make the machine forget what the others have done.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypedDict

from cortexd.store.database import Database, scalar
from cortexd.sync.entries import EMPTY, Entry

DUE = "incoming NOT NULL AND waits_for IS NULL"
KEPT_OUT = "a project that is kept out"
"""The one value of `waits_for` that is no entry's name."""

_FIRST_FORMAT = """
CREATE TABLE membership (key INTEGER PRIMARY KEY, state TEXT NOT NULL);
CREATE TABLE entries (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    file TEXT,                                 -- the stem of this machine's file that carries it
    is_unsent INTEGER NOT NULL,
    is_outdated INTEGER NOT NULL,              -- others have changed it since that file was written
    has_rivals INTEGER NOT NULL,
    has_a_purge INTEGER NOT NULL,
    waits_for TEXT,                            -- the entry without which `incoming` cannot be applied
    born INTEGER NOT NULL,                     -- with arrived: the sync mark when others first, and last, wrote it
    arrived INTEGER NOT NULL,
    theirs TEXT NOT NULL,
    entry BLOB,                                -- as the store shows it
    incoming BLOB                              -- what has come, and the store does not show yet
);
CREATE INDEX entries_by_file ON entries (file, is_outdated) WHERE file NOT NULL;
CREATE INDEX unsent_entries ON entries (key) WHERE is_unsent;
CREATE INDEX rival_entries ON entries (key) WHERE has_rivals;
CREATE INDEX waiting_entries ON entries (waits_for) WHERE incoming NOT NULL;
-- The files that were read, or written here. Of the latter, `current` counts the entries that no later file has.
CREATE TABLE files (key INTEGER PRIMARY KEY, stem TEXT NOT NULL UNIQUE, stamp TEXT, total INTEGER, current INTEGER)
"""


class Replica(Database):
    def __init__(self, path: str, *, is_new: bool) -> None:
        self._is_new = is_new
        super().__init__(path, [_FIRST_FORMAT])

    def _before_opening(self, stored_format: int) -> None:
        if not (stored_format or self._is_new):
            raise self.damaged("it is missing or empty")

    def _advice(self) -> str:
        return "No memory is lost. Copy the key from sync.key, run `cortex sync leave`, and join again as before."


class Heard(TypedDict):
    name: str
    sent_at: int
    format: int


@dataclass
class Member:
    folder: str
    machine: str
    name: str
    key_file: int = 0
    """The inode of the key's file, which tells a copied palace from its original."""
    folder_identity: str = ""
    """Device and inode, which tell an emptied folder from the mount point of a drive that is out."""
    is_first: bool = True
    """Whether it ran `init`. Where two machines name a project differently, its name stays."""
    kept_out: list[str] = field(default_factory=list)
    heard: dict[str, Heard] = field(default_factory=dict)
    gone: list[str] = field(default_factory=list)
    wants: list[str] = field(default_factory=list)
    has_news: bool = True
    """Whether a file is due even if no entry is."""
    is_unwiped: bool = False
    is_erasing: bool = False
    """Whether purged text may still stand in the replica, and in this machine's files."""
    mark: int = 0
    """The sync mark of a store that lacks nothing that has come."""
    last_operation: int = 0
    captured: str = ""
    """The store's revision when all of it had been compared."""

    @classmethod
    def load(cls, state: sqlite3.Connection) -> "Member":
        return cls(**json.loads(scalar(state, "SELECT state FROM membership")))

    def save(self, state: sqlite3.Connection) -> None:
        if (text := json.dumps(vars(self))) != scalar(state, "SELECT state FROM membership"):
            state.execute("REPLACE INTO membership VALUES (1, ?)", [text])

    def name_of(self, machine: str) -> str:
        return self.heard[machine]["name"] if machine in self.heard else machine


@dataclass
class Tracked:
    """A row of `entries`."""

    name: str
    file: str | None = None
    is_unsent: bool = False
    is_outdated: bool = False
    has_rivals: bool = False
    waits_for: str | None = None
    born: int = 0
    arrived: int = 0
    theirs: dict[str, list[Any]] = field(default_factory=dict)
    """For a field, the sync mark and the value that others last gave it. No value: they had none."""
    entry: Entry = EMPTY
    incoming: Entry = EMPTY
    as_read: tuple[Entry, bytes | None] = (EMPTY, None)
    """`incoming` and its column, which most entries move over unchanged."""

    @property
    def id(self) -> str:
        """The name without its kind."""
        return self.name.partition("/")[2]

    @property
    def latest(self) -> Entry:
        return self.entry.merged(self.incoming)


_COLUMNS = list(Tracked.__dataclass_fields__)[:-1]
_SAVED = [*_COLUMNS, "has_a_purge"]
_SAVE = f"""INSERT INTO entries ({", ".join(_SAVED)}) VALUES ({", ".join("?" * len(_SAVED))})
            ON CONFLICT (name) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _SAVED[1:])}"""


def _packed(entry: Entry) -> bytes | None:
    return zlib.compress(json.dumps(entry).encode(), 1) if entry.clock else None


def _unpacked(packed: bytes | None) -> Entry:
    return Entry(*json.loads(zlib.decompress(packed))) if packed else EMPTY


def select(state: sqlite3.Connection, condition: str, *parameters: object) -> Iterator[Tracked]:
    sql = f"SELECT {', '.join(_COLUMNS)} FROM entries WHERE {condition}"
    for *plain, theirs, entry, incoming in state.execute(sql, parameters):
        columns: list[Any] = [*plain, json.loads(theirs), _unpacked(entry), new := _unpacked(incoming), (new, incoming)]
        yield Tracked(*columns)


def get(state: sqlite3.Connection, name: str) -> Tracked:
    return next(select(state, "name = ?", name), None) or Tracked(name)


def save(state: sqlite3.Connection, tracked: Tracked) -> None:
    plain = [getattr(tracked, name) for name in _COLUMNS[:-3]]
    both = (tracked.entry, tracked.incoming)
    packed = (tracked.as_read[1] if one is tracked.as_read[0] else _packed(one) for one in both)
    state.execute(_SAVE, [*plain, json.dumps(tracked.theirs), *packed, any(one.is_purged for one in both)])


def wake(state: sqlite3.Connection, awaited: str) -> None:
    state.execute("UPDATE entries SET waits_for = NULL WHERE waits_for = ? AND incoming NOT NULL", [awaited])
