"""One pass over some paths of a source, which brings the store in line with the disk.

A pass can be cut off anywhere: each file changes in one transaction, and the next pass does the rest.
"""

import hashlib
import os
import sqlite3
from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field

import structlog

from cortexd.common.dates import find_day
from cortexd.common.masking import scrub
from cortexd.common.paths import is_within, printable
from cortexd.mining import files, projects, readers
from cortexd.mining.filing import Filing, file_passages
from cortexd.mining.passages import Passage, text_hash, to_passages
from cortexd.mining.placement import Placer
from cortexd.mining.readers.base import Reader, SkipFileError
from cortexd.mining.tombstones import Tombstones, vanished_paths
from cortexd.mining.walk import Listing
from cortexd.store.database import IN_LIST, as_list, scalar, under
from cortexd.store.sources import Source

log = structlog.get_logger()


@dataclass
class Tally:
    changed: int = 0
    added: int = 0
    removed: int = 0
    ignored: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    paused: set[str] = field(default_factory=set)


@dataclass
class Reading:
    """What a file turned out to hold. With neither passages nor a reason, its content is as stored."""

    path: str
    fingerprint: str | None = None
    content_hash: str | None = None
    skip_reason: str | None = None
    passages: list[Passage] | None = None
    reader: Reader = readers.TEXT
    modified: int = 0
    tombstones: Tombstones | None = None


class Scan:
    def __init__(self, source: Source, max_bytes: int, tally: Tally, *, full: bool) -> None:
        self._source = source
        self._max_bytes = max_bytes
        self._tally = tally
        self._full = full
        self._placer = Placer(source)
        self._known: dict[str, sqlite3.Row] = {}
        self._gone_by_content: dict[str, list[str]] = {}
        self._vanished: dict[str, list[str]] = {}
        self._listing = Listing()
        self.to_read: deque[str] = deque()
        self.gone: list[str] = []

    def recall(self, db: sqlite3.Connection, paths: Collection[str]) -> None:
        """Call before the walk, or a file that another pass adds meanwhile would seem deleted."""
        for path in paths:
            condition, bounds = under("path", printable(path))
            sql = f"SELECT * FROM documents WHERE {condition} AND +source = ?"
            self._known |= {row["path"]: row for row in db.execute(sql, [*bounds, self._source.key])}

    def compare(self, listing: Listing) -> None:
        self._listing = listing
        self._tally.ignored |= listing.ignored
        changed = [path for path, info in listing.entries.items() if self._needs_reading(path, info)]
        changed.sort(key=lambda path: (-listing.entries[path].st_mtime_ns, path))
        self.to_read = deque([*changed, *listing.unreadable])
        seen = {printable(path) for path in (*listing.entries, *listing.unreadable)}
        for path in self._known.keys() - seen:
            if not any(is_within(path, printable(folder)) for folder in listing.unreadable):
                self.gone.append(path)
                if content_hash := self._known[path]["content_hash"]:
                    self._gone_by_content.setdefault(content_hash.partition(":")[0], []).append(path)

    def is_paused(self, paused: list[str], path: str) -> bool:
        if paused and projects.is_paused(paused, path, project := self._placer.place(path).project):
            self._tally.paused.add(project)
            return True
        return False

    def _needs_reading(self, path: str, info: os.stat_result) -> bool:
        known = self._known.get(printable(path))
        if known is None or self._full:
            return True
        try:
            files.check_readable(info, self._max_bytes)
            return bool(known["fingerprint"] != self._fingerprint(path, info, readers.reader_for(path)))
        except SkipFileError as reason:
            return bool(known["skip_reason"] != str(reason))

    def _recipe(self, path: str, reader: Reader) -> str:
        """Everything besides its content that decides a file's drawers."""
        source = self._source
        inputs = (reader.version, path, source.key, source.wing, source.layer, self._placer.place(path))
        return text_hash(ascii(inputs))[:12]

    def _fingerprint(self, path: str, info: os.stat_result, reader: Reader) -> str:
        return f"{info.st_size}:{info.st_mtime_ns}:{info.st_ctime_ns}:{self._recipe(path, reader)}"

    def wing(self, db: sqlite3.Connection, path: str, *, claim: bool) -> str:
        return projects.wing_in(db, self._source.wing, self._placer.place(path).wing_owner, claim=claim)

    def read(self, db: sqlite3.Connection, path: str) -> Reading | None:
        """None if the file is gone by now."""
        reading = Reading(path, skip_reason=self._listing.unreadable.get(path))
        try:
            if reading.skip_reason is None:
                self._read(db, reading)
        except FileNotFoundError:
            return None
        except SkipFileError as reason:
            reading.skip_reason = str(reason)
        except sqlite3.Error:  # the store's fault, and not the file's
            raise
        except Exception as error:  # one odd file must not stop the rest, or be retried for ever
            log.exception("reader_failed", path=printable(path))
            reading.skip_reason = f"{files.UNREADABLE}: the reader failed ({type(error).__name__})"
        return reading

    def _read(self, db: sqlite3.Connection, reading: Reading) -> None:
        path, stored_path = reading.path, printable(reading.path)
        files.check_readable(self._listing.entries[path], self._max_bytes)
        reader = reading.reader = readers.reader_for(path)
        content, info = files.read_bytes(path, self._max_bytes)
        if files.is_settled(info):
            reading.fingerprint = self._fingerprint(path, info, reader)
        reading.modified = max(0, int(info.st_mtime))
        reading.content_hash = f"{hashlib.sha256(content).hexdigest()}:{self._recipe(path, reader)}"
        stored = db.execute("SELECT * FROM documents WHERE path = ?", [stored_path]).fetchone()
        if stored and stored["content_hash"] == reading.content_hash and not self._full:
            return
        earlier_paths = [] if stored else self._earlier_paths(db, path)
        tombstones = reading.tombstones = Tombstones(db, [stored_path, *earlier_paths])
        passages = to_passages(readers.decode(content), reader, find_holes=tombstones.holes)
        reading.passages = tombstones.survivors(passages)

    def _earlier_paths(self, db: sqlite3.Connection, path: str) -> list[str]:
        wing = self.wing(db, path, claim=False)
        if wing not in self._vanished:
            self._vanished[wing] = vanished_paths(db, wing)
        return self._vanished[wing]

    def save(self, db: sqlite3.Connection, reading: Reading, now: int) -> None:
        stored_path = printable(reading.path)
        self._follow_rename(db, reading)
        # A file that can no longer be read keeps its drawers, and is parsed afresh once it can.
        content_hash = None if reading.skip_reason else reading.content_hash
        document = scalar(
            db,
            """INSERT INTO documents (path, source, fingerprint, content_hash, skip_reason)
               VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (path)
               DO UPDATE SET source = ?2, fingerprint = ?3, content_hash = ?4, skip_reason = ?5 RETURNING key""",
            [stored_path, self._source.key, reading.fingerprint, content_hash, reading.skip_reason],
        )
        if reading.passages is None:
            return
        if reading.tombstones:
            reading.tombstones.follow(db, stored_path)
        added, removed = file_passages(db, document, reading.passages, self._filing(db, reading, now))
        self._tally.changed += 1
        self._tally.added += len(added)
        self._tally.removed += removed

    def _follow_rename(self, db: sqlite3.Connection, reading: Reading) -> None:
        """A new file with the content of one that is gone takes over its drawers: ids, pins and all."""
        twins = self._gone_by_content.get((reading.content_hash or "").partition(":")[0])
        if twins and printable(reading.path) not in self._known:
            twins.sort(key=lambda path: os.path.basename(path) == os.path.basename(reading.path))
            sql = "UPDATE OR IGNORE documents SET path = ? WHERE path = ?"
            db.execute(sql, [printable(reading.path), twins.pop()])

    def _filing(self, db: sqlite3.Connection, reading: Reading, now: int) -> Filing:
        placement = self._placer.place(reading.path)
        name = printable(os.path.basename(reading.path))
        day = find_day(name)
        return Filing(
            id_seed=printable(reading.path),
            wing=self.wing(db, reading.path, claim=True),
            room=placement.room,
            layer=self._source.layer,
            kind=reading.reader.kind,
            modified=reading.modified,
            now=now,
            dated=day.start if day else None,
            name=os.path.join(placement.folder, scrub(name)),
        )

    def remove(self, db: sqlite3.Connection, paths: list[str]) -> None:
        documents = f"FROM documents WHERE path {IN_LIST} AND source = ?"
        parameters = [as_list(paths), self._source.key]
        sql = f"DELETE FROM drawers WHERE document IN (SELECT key {documents})"
        self._tally.removed += db.execute(sql, parameters).rowcount
        self._tally.changed += db.execute(f"DELETE {documents}", parameters).rowcount
