"""Runs scans, from any thread. They take turns in short batches, so an edit overtakes a long mine."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Protocol

from cortexd.agents import connections
from cortexd.common.errors import CortexError
from cortexd.common.fairlock import FairLock
from cortexd.common.paths import PalacePaths, printable
from cortexd.common.progress import ProgressCallback, no_progress
from cortexd.common.settings import Mining
from cortexd.formats import readers
from cortexd.mining import pauses, presence
from cortexd.mining.commits.histories import Histories
from cortexd.mining.file_claims import FileClaims
from cortexd.mining.parser import Parser
from cortexd.mining.read import FileReader, FileReading
from cortexd.mining.save import LearnCallback, ScanCounts
from cortexd.mining.scan import Scan
from cortexd.mining.walk import Walker
from cortexd.store import sources
from cortexd.store.database import scalar
from cortexd.store.sources import SourceRow
from cortexd.store.store import Store

_BATCH_SECONDS = 0.05
_REMOVALS_PER_BATCH = 100


class FolderObserver(Protocol):
    """Learns which folders a scan goes through; those are the ones worth watching."""

    def entering(self, source: SourceRow, folder: str) -> None: ...

    def walked(self, source: SourceRow, paths: Collection[str], folders: Collection[str], since: float) -> None: ...


@dataclass
class _Running:
    scan: Scan | None = None


class Miner:
    def __init__(self, store: Store, paths: PalacePaths, settings: Mining, learner: LearnCallback) -> None:
        self._learner = learner
        self._store = store
        self._own_files = {paths.data, paths.config, *paths.around}
        self.settings = settings
        self.observer: FolderObserver | None = None
        self.lock = FairLock()
        """Hold this to change sources, tombstones or pauses. A file that was read before is then judged anew."""
        self.histories = Histories(store, self.lock, self._if_unchanged)
        self._claims = FileClaims()
        self._running: dict[int, _Running] = {}
        self.stopping = False

    def stop(self) -> None:
        self.stopping = True

    def pending(self) -> int:
        """Files that running scans have yet to read. A scan that is still listing counts as one."""
        return sum(len(run.scan.to_read) + 1 if run.scan else 1 for run in list(self._running.values()))

    def sync(
        self,
        source: SourceRow,
        counts: ScanCounts,
        paths: Collection[str] | None = None,
        *,
        full: bool = False,
        progress: ProgressCallback = no_progress,
    ) -> None:
        """Bring `paths` up to date, or else the whole source."""
        with self._counted() as running:
            with self._store.read() as db:
                current = self._if_unchanged(db, source)
            if current is None or not self._check_presence(current, counts, saw_deletions=paths is not None):
                return
            is_whole = paths is None or source.path in paths or current.missing
            scope = [source.path] if paths is None or is_whole else paths
            with closing(Parser(self.settings, self._check_running)) as parser:
                scan = running.scan = self._plan(current, scope, counts, parser, full=full, observer=self.observer)
                total = len(scan.to_read)
                while scan.to_read:
                    if not self._read_batch(current, scan, progress):
                        return
                    progress("reading", max(0, total - len(scan.to_read)), total)
            finished = self._remove_gone(current, scan, counts)
            if finished:
                listing, settings = scan.listing, self.settings
                self.histories.follow_scan(current, scope, listing, settings, counts, full=full, progress=progress)
            if finished and is_whole and (paths is None or current.scan_due):
                with self._store.write() as db:
                    sql = "UPDATE sources SET scan_due = 0, scanned_at = ? WHERE key = ?"
                    db.execute(sql, [self._store.now(), source.key])

    def preview(self, source: SourceRow, path: str, counts: ScanCounts) -> Iterator[tuple[FileReading, list[str]]]:
        """Each file as it would be read, with the wing of each drawer. Nothing is written."""
        with closing(Parser(self.settings, self._check_running)) as parser:
            scan = self._plan(source, [path], counts, parser, full=True, observer=None)
            for file in scan.to_read:
                for reading in scan.read(file, lambda _: None):
                    with self._store.read() as db:
                        wings = scan.saver.preview(db, reading, self._store.now())
                    yield reading, wings

    def outdated(self, source: SourceRow) -> list[str]:
        """The files that a sync would read or drop. Nothing is written."""
        if presence.is_unreachable(source):
            return []
        with closing(Parser(self.settings, self._check_running)) as parser:
            scan = self._plan(source, [source.path], ScanCounts(), parser, full=False, observer=None)
        return [*scan.to_read, *scan.gone]

    def reaches(self, source: SourceRow, path: str) -> bool:
        """Whether the source's ignore rules let `path` in."""
        return self._walker(source, None).admits(path)

    @contextmanager
    def _counted(self) -> Iterator[_Running]:
        running = _Running()
        self._running[id(running)] = running
        try:
            yield running
        finally:
            del self._running[id(running)]

    def _walker(self, source: SourceRow, observer: FolderObserver | None) -> Walker:
        with self._store.read() as db:
            other_sources = {other.path for other in sources.active(db)} - {source.path}
        return Walker(
            source,
            self.settings.ignore,
            other_sources | self._own_files,
            lambda folder: observer.entering(source, folder) if observer else None,
            connections.patterns_for(self._store.paths, source.path),
        )

    def _plan(
        self,
        source: SourceRow,
        paths: Collection[str],
        counts: ScanCounts,
        parser: Parser,
        *,
        full: bool,
        observer: FolderObserver | None,
    ) -> Scan:
        reader = FileReader(self._store, source, self.settings, parser, full=full)
        scan = Scan(source, reader, counts, self._learner, full=full)
        with self._store.read() as db:
            scan.recall(db, paths)
        began = time.monotonic()
        listing = self._walker(source, observer).walk(paths)
        if observer:
            observer.walked(source, paths, listing.folders, began)
        scan.compare(listing)
        return scan

    def _check_running(self) -> None:
        if self.stopping:
            raise CortexError("unavailable", "The daemon is stopping. Mining goes on at its next start.")

    def _if_unchanged(self, db: sqlite3.Connection, source: SourceRow) -> SourceRow | None:
        """The source as it now is, or None if it was removed or refiled during this scan."""
        self._check_running()
        now = sources.at(db, source.path)
        same = now and (now.key, now.wing, now.layer) == (source.key, source.wing, source.layer)
        return now if now and same and now.mode != "retired" else None

    def _check_presence(self, source: SourceRow, counts: ScanCounts, *, saw_deletions: bool) -> bool:
        with self._store.read() as db:
            sql = """SELECT count(*) FROM (
                     SELECT 1 FROM documents WHERE source = ? AND path NOT NULL AND NOT transcript
                     AND history IS NULL LIMIT 2)"""
            missing = presence.is_missing(source, scalar(db, sql, [source.key]), saw_deletions=saw_deletions)
        identity = source.identity if missing else presence.identity(source)
        if (missing, identity) != (source.missing, source.identity):
            with self._store.write() as db:
                sql = "UPDATE sources SET missing = ?, identity = ? WHERE key = ?"
                db.execute(sql, [missing, identity, source.key])
        if missing:
            counts.missing.append(source.path)
        return not missing

    def _admitted(self, db: sqlite3.Connection, source: SourceRow, scan: Scan) -> Callable[[str], bool] | None:
        """A test for the paths that this scan is to take in, or None if the source has changed."""
        if not self._if_unchanged(db, source):
            return None
        paused, active = pauses.current(db), sources.active(db)

        def admits(path: str) -> bool:
            owner = sources.owner(active, path)
            return owner is not None and owner.key == source.key and not scan.is_paused(db, paused, path)

        return admits

    def _read_batch(self, source: SourceRow, scan: Scan, progress: ProgressCallback) -> bool:
        deadline, readings = time.monotonic() + _BATCH_SECONDS, list[FileReading]()
        with self._claims.held() as claim:
            while scan.to_read and time.monotonic() < deadline:
                if not claim(path := scan.to_read[0]):
                    scan.to_read.rotate(-1)
                    break
                with self._store.read() as db:
                    if not (admits := self._admitted(db, source, scan)):
                        return False
                    is_admitted = admits(scan.to_read.popleft())
                if is_admitted:
                    readings += self._read_file(source, scan, path, progress)
                if scan.to_read and readers.is_slow(scan.to_read[0]) and not readers.is_slow(path):
                    break  # what is read should not wait for a parser
            if readings:
                self._save(source, scan, readings)
        with self._store.read() as db:
            return self._if_unchanged(db, source) is not None

    def _read_file(self, source: SourceRow, scan: Scan, path: str, progress: ProgressCallback) -> list[FileReading]:
        """Reads a file, and returns what is left to save. A long transcript is saved in parts on the way."""
        phase = f"reading {printable(os.path.basename(path))}"
        with closing(scan.read(path, lambda step: progress(phase, *step))) as readings:
            for reading in readings:
                if reading.is_last:
                    return [reading]
                if not self._save(source, scan, [reading]):
                    break
        return []

    def _save(self, source: SourceRow, scan: Scan, readings: list[FileReading]) -> bool:
        with self.lock, self._store.write() as db:
            admits = self._admitted(db, source, scan)
            saved = [admits and admits(one.path) and scan.save(db, one, self._store.now()) for one in readings]
        return all(saved)

    def _remove_gone(self, source: SourceRow, scan: Scan, counts: ScanCounts) -> bool:
        for start in range(0, len(scan.gone), _REMOVALS_PER_BATCH):
            with self.lock:
                # The walk is old by now: the disk may have been unmounted, or a file be back.
                if not self._check_presence(source, counts, saw_deletions=True):
                    return False
                batch = scan.gone[start : start + _REMOVALS_PER_BATCH]
                back = self._walker(source, None).walk([path for path in batch if os.path.isfile(path)])
                with self._store.write() as db:
                    if not self._if_unchanged(db, source):
                        return False
                    paused, active = pauses.current(db), sources.active(db)
                    keep = {printable(path) for path in back.entries}
                    keep |= {path for path in batch if scan.is_paused(db, paused, path)}
                    # What now lies in a source of its own is that source's to take over.
                    others = [other for other in active if other.key != source.key and other.path > source.path]
                    keep |= {path for path in batch if sources.owner(others, path) and os.path.lexists(path)}
                    scan.remove(db, [path for path in batch if path not in keep])
        return True
