"""Keeps watched sources current.

A few changed files are read at once. Folders, floods, whole sources and files that need a parser go to a second
thread, so that a branch switch does not hold up the next saved edit. Commits are polled for, and read by a third.
A fourth reads large files, at a pace that a busy log cannot raise.
"""

import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

import structlog

from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.formats import readers
from cortexd.mining import growth, presence
from cortexd.mining.ignore import IGNORE_FILES
from cortexd.mining.save import ScanCounts
from cortexd.palace import Palace
from cortexd.sources import file_events
from cortexd.sources.scan_queue import ScanQueue
from cortexd.store import sources
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.text.outline import SkipFileError
from cortexd.wire import SourceState

log = structlog.get_logger()

_FLOOD = 50
_POLL_SECONDS = 1.0
_VANISH_GRACE_SECONDS = 0.3
_LARGE_QUIET_SECONDS = 0.75
_RESCAN_SECONDS = 600
"""How often to look for what was missed, where the system does not say that it has lost events."""


class Watcher:
    def __init__(self, palace: Palace) -> None:
        self._palace = palace
        self._lock = threading.RLock()
        self._followed: list[sources.SourceRow] = []
        self._identities: dict[int, str | None] = {}
        self._out_of_watches: set[int] = set()
        self._events: file_events.FileEvents | None = None
        self._begins_at = 0.0
        self._edits = ScanQueue("edits", self._on_edits, lambda: palace.settings.watch.debounce_seconds)
        self._bulk = ScanQueue("catch-up", self._scan, lambda: max(0, self._begins_at - time.monotonic()))
        self._large = ScanQueue("large files", self._scan, lambda: _LARGE_QUIET_SECONDS)
        self._commits = ScanQueue("commits", self._read_commits, lambda: 0)
        self._queues = (self._edits, self._bulk, self._large, self._commits)
        self._stopping = threading.Event()
        self._poller = threading.Thread(target=self._poll, name="patrol", daemon=True)
        palace.miner.observer = self
        palace.on_sources_changed = self.refresh

    def start(self, *, catch_up_after: float = 0) -> None:
        self._begins_at = time.monotonic() + catch_up_after
        for thread in self._threads():
            thread.start()

    def _listen(self) -> None:
        """Subscribes to file events, at the first source: an account has few listeners, and a team many palaces."""
        try:
            self._events = file_events.for_this_system(self._report)
        except OSError as error:
            log.warning("file_events_unavailable", cause=str(error))

    def stop(self) -> None:
        self._stopping.set()
        for queue in self._queues:
            queue.stop()
        self._poller.join()
        if self._events:
            self._events.close()

    def _threads(self) -> list[threading.Thread]:
        return [*(queue.thread for queue in self._queues), self._poller]

    def is_alive(self) -> bool:
        return all(thread.is_alive() for thread in self._threads()) and (not self._events or self._events.is_alive())

    @property
    def problem(self) -> str | None:
        return next(filter(None, (queue.problem for queue in self._queues)), None)

    def pending(self) -> int:
        return sum(map(len, self._queues))

    def state_of(self, source: sources.SourceRow) -> SourceState:
        if not self._follows(source):
            return "mined"
        return "polling" if self._is_polled(source) else "watching"

    def refresh(self, catch_up: bool) -> None:
        """Reloads the list of sources. `catch_up` also scans all that may be behind."""
        with self._lock:
            with self._palace.store.read() as db:
                active = sources.active(db)
            before, self._followed = self._followed, sources.followed(active)
            if self._followed and not (self._events or self._stopping.is_set()):
                self._listen()
            for source in before:
                if not self._follows(source) or self._is_polled(source):
                    self._release(source)
        if catch_up:
            self._bulk.add(source.path for source in active if source.scan_due or self._follows(source))

    def _follows(self, source: sources.SourceRow) -> bool:
        return any((source.key, source.path) == (other.key, other.path) for other in self._followed)

    def _is_polled(self, source: sources.SourceRow) -> bool:
        return not self._events or self._palace.settings.watch.polling or source.key in self._out_of_watches

    def _release(self, source: sources.SourceRow) -> None:
        if self._events:
            self._events.release(source, [presence.anchor(source)], (), math.inf)

    def entering(self, source: sources.SourceRow, folder: str) -> None:
        with self._lock:
            if folder == presence.anchor(source):
                self._identities[source.key] = presence.identity(source)
            if self._events and self._follows(source) and not self._is_polled(source):
                try:
                    self._events.watch(source, folder)
                except OSError as error:
                    log.warning("polling_instead", source=source.path, cause=str(error))
                    self._out_of_watches.add(source.key)
                    self._release(source)  # other programs need watches too

    def walked(self, source: sources.SourceRow, paths: Collection[str], folders: Collection[str], since: float) -> None:
        if self._events:
            self._events.release(source, paths, folders, since)

    def _report(self, path: str) -> None:
        folder, name = os.path.split(path)
        if name in IGNORE_FILES or name == ".git":  # these decide what happens to the whole folder
            path = folder
        elif readers.is_agent_database(path.removesuffix("-wal")):  # its changes go into its log first
            path = path.removesuffix("-wal")
        if sources.owner(self._followed, path):
            self._edits.add([path])

    def _on_edits(self, paths: set[str]) -> None:
        if is_one_gone := self._lost_a_document(paths):
            # Editors save by moving the file away and writing it anew. Its drawers should live through that.
            time.sleep(_VANISH_GRACE_SECONDS)
            paths |= self._edits.take_more()
        large = set(filter(_is_large, paths))
        if len(paths) > _FLOOD or (is_one_gone and large) or any(os.path.isdir(path) for path in paths):
            self._bulk.add(paths)  # all together, or a move would look like a deletion
        else:
            slow = set(filter(readers.is_slow, paths - large))
            self._bulk.add(slow)
            self._large.add(large)
            self._scan(paths - slow - large)

    def _lost_a_document(self, paths: set[str]) -> bool:
        gone = as_list(printable(path) for path in paths if not os.path.lexists(path))
        with self._palace.store.read() as db:
            return bool(scalar(db, f"SELECT 1 FROM documents WHERE path {IN_LIST}", [gone]))

    def _scan(self, paths: set[str]) -> None:
        with self._palace.store.read() as db:
            active = sources.active(db)
        by_source: dict[sources.SourceRow, set[str]] = defaultdict(set)
        for path in paths:
            if source := sources.owner(active, path):
                by_source[source].add(path)
        for source, its_paths in by_source.items():
            counts = ScanCounts()
            self._palace.miner.sync(source, counts, None if source.path in its_paths else its_paths)
            if counts.missing and not source.missing:
                log.warning("source_missing", source=source.path)
            if counts.changed:  # never unasked: the log may itself lie in a watched folder
                log.debug("scanned", source=source.path, added=counts.added, removed=counts.removed)

    def _read_commits(self, folders: set[str]) -> None:
        for folder in folders:
            if source := sources.owner(self._followed, folder):
                self._palace.miner.histories.read(source, folder, self._palace.settings.mining, ScanCounts())

    def _poll(self) -> None:
        next_poll, last_rescan = 0.0, time.monotonic()
        while not self._stopping.wait(min(_POLL_SECONDS, self._palace.settings.watch.poll_seconds)):
            try:
                self._check_mounts()
                self._commits.add(self._palace.miner.histories.moved_on(self._followed))
                may_miss = self._events and not self._events.tells_of_losses
                if may_miss and time.monotonic() > last_rescan + _RESCAN_SECONDS:
                    last_rescan = time.monotonic()
                    self._bulk.add(source.path for source in self._followed)
                if time.monotonic() >= next_poll:
                    for source in filter(self._is_polled, self._followed):
                        self._palace.miner.sync(source, ScanCounts(), [source.path])
                    next_poll = time.monotonic() + self._palace.settings.watch.poll_seconds
            except Exception as error:
                if not self._palace.miner.stopping:
                    log.error("patrol_failed", cause=str(error), exc_info=not isinstance(error, CortexError))
                self._stopping.wait(30)

    def _check_mounts(self) -> None:
        """Rescans a source whose disk was mounted or whose parent was moved, which no event tells."""
        with self._palace.store.read() as db:
            followed = sources.followed(sources.active(db))
        for source in followed:
            identity = presence.identity(source)
            has_moved = self._identities.setdefault(source.key, identity) != identity
            if has_moved or (source.missing and not presence.is_empty(source)):
                self._identities[source.key] = identity
                self._bulk.add([source.path])


def _is_large(path: str) -> bool:
    with suppress(OSError, SkipFileError):
        return growth.may_grow(readers.reader_for(path), os.stat(path).st_size)
    return False
