"""One pass over some paths of a source, which brings the store in line with the disk.

A pass can be cut off anywhere: a document, or a batch of turns, changes in one transaction, and the next
pass does the rest.
"""

import os
import sqlite3
from collections import deque
from collections.abc import Collection, Generator
from contextlib import suppress

from cortexd.common import tallies
from cortexd.common.paths import is_within, printable
from cortexd.formats import files, readers
from cortexd.mining import pauses
from cortexd.mining.read import FileReader, FileReading, OnStep, stored_hash
from cortexd.mining.save import LearnCallback, ScanCounts, ScanSaver
from cortexd.mining.walk import WalkResult
from cortexd.store import drawer_writes, sources
from cortexd.store.database import IN_LIST, as_list, column, under
from cortexd.text.outline import SkipFileError


class Scan:
    def __init__(
        self, source: sources.SourceRow, reader: FileReader, counts: ScanCounts, learner: LearnCallback, *, full: bool
    ) -> None:
        self._source = source
        self._reader = reader
        self._counts = counts
        self._full = full
        self._known: dict[str, sqlite3.Row] = {}
        self._gone_by_content: dict[str, list[str]] = {}
        self.listing = WalkResult()
        self._read_twice: set[str] = set()
        self.saver = ScanSaver(source, reader.placer, counts, learner)
        self.to_read: deque[str] = deque()
        self.gone: list[str] = []

    def recall(self, db: sqlite3.Connection, paths: Collection[str]) -> None:
        """Loads the known documents. Call it before the walk, or a file added meanwhile would seem deleted."""
        for path in paths:
            condition, bounds = under("path", printable(path))
            sql = f"SELECT * FROM documents WHERE {condition} AND +source = ? AND history IS NULL"
            self._known |= {row["path"]: row for row in db.execute(sql, [*bounds, self._source.key])}

    def compare(self, listing: WalkResult) -> None:
        self.listing = listing
        self._counts.ignored |= listing.ignored
        changed = [path for path, info in listing.entries.items() if self._needs_reading(path, info)]
        changed.sort(key=self._urgency)
        self.to_read = deque([*changed, *listing.unreadable])
        seen = {printable(path) for path in (*listing.entries, *listing.unreadable)}
        for path in self._known.keys() - seen:
            known = self._known[path]
            if known["transcript"] and known["length"] and not known["skip_reason"] and not os.path.lexists(path):
                continue
            if not any(is_within(path, printable(folder)) for folder in listing.unreadable):
                self.gone.append(path)
                if content_hash := known["content_hash"]:
                    self._gone_by_content.setdefault(content_hash.partition(":")[0], []).append(path)

    def _urgency(self, path: str) -> tuple[bool, int, str]:
        """A sort key: the newest files first, but transcripts oldest first, so that a turn belongs to its original."""
        modified = self.listing.entries[path].st_mtime_ns
        return readers.is_slow(path), modified if path.lower().endswith(".jsonl") else -modified, path

    def is_paused(self, db: sqlite3.Connection, paused: list[str], path: str) -> bool:
        if paused and pauses.cover(db, paused, path, project := self._reader.placer.place(path).project):
            self._counts.paused.add(project)
            return True
        return False

    def _needs_reading(self, path: str, info: os.stat_result) -> bool:
        known = self._known.get(printable(path))
        if known is None or self._full:
            return True
        try:
            files.check_regular(info)
            return bool(known["fingerprint"] != self._reader.fingerprint(path, info))
        except SkipFileError as reason:
            return bool(known["skip_reason"] != str(reason))

    def read(self, path: str, on_step: OnStep) -> Generator[FileReading]:
        if path in self.listing.unreadable:
            yield FileReading(path, skip_reason=self.listing.unreadable[path])
        else:
            yield from self._reader.read(path, self.listing.entries[path], on_step)

    def save(self, db: sqlite3.Connection, reading: FileReading, now: int) -> bool:
        """Stores a reading, and returns whether to go on with its file."""
        path = reading.path
        if reading.info:
            # A forget, an undo or a rollback came between reading and saving.
            if reading.found_hash != stored_hash(db, path) or (reading.tombstones and reading.tombstones.is_old(db)):
                self.to_read.append(path)
                return False
            if reading.said is None and not self._check_on_file(reading.path, reading.info):
                return False
        self._follow_rename(db, reading)
        goes_on = self.saver.save(db, reading, now)
        for agent, count in (+reading.skipped).items() if goes_on else ():
            tallies.add(self._reader.paths, tallies.skipped_records(agent), count)
        return goes_on

    def _check_on_file(self, path: str, as_read: os.stat_result) -> bool:
        """Whether a file still exists. One that changed while it was read is queued once more."""
        with suppress(OSError):
            if files.stamp(os.stat(path)) != files.stamp(as_read) and path not in self._read_twice:
                self._read_twice.add(path)
                self.to_read.append(path)
            return True
        return False

    def _follow_rename(self, db: sqlite3.Connection, reading: FileReading) -> None:
        """Lets a new file with the content of a deleted one take over its drawers, with their ids and pins."""
        twins = self._gone_by_content.get((reading.content_hash or "").partition(":")[0])
        if twins and printable(reading.path) not in self._known:
            twins.sort(key=lambda path: os.path.basename(path) == os.path.basename(reading.path))
            sql = "UPDATE OR IGNORE documents SET path = ? WHERE path = ?"
            db.execute(sql, [printable(reading.path), twins.pop()])

    def remove(self, db: sqlite3.Connection, paths: list[str]) -> None:
        """Removes the documents of these paths. A deleted transcript stays; only an ignored one is removed."""
        documents = f"FROM documents WHERE path {IN_LIST} AND source = ?"
        sql = f"SELECT path {documents} AND transcript AND length"
        transcripts = column(db, sql, [as_list(paths), self._source.key])
        staying = {path for path in transcripts if not os.path.lexists(path)}
        db.execute(f"UPDATE documents SET skip_reason = NULL WHERE path {IN_LIST}", [as_list(staying)])
        if len(staying) < len(transcripts):
            sources.mark_forks_for_reread(db)
        parameters = [as_list(set(paths) - staying), self._source.key]
        self._counts.removed += drawer_writes.follow_files_out(db, column(db, f"SELECT key {documents}", parameters))
        self._counts.changed += db.execute(f"DELETE {documents}", parameters).rowcount
