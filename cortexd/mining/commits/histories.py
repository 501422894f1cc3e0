"""Finds the histories that a source holds, and tells which of them have moved on."""

import os
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from cortexd.agents import connections
from cortexd.common import checkouts, commit_paths, git
from cortexd.common.fairlock import FairLock
from cortexd.common.paths import is_within, printable
from cortexd.common.progress import ProgressCallback, no_progress
from cortexd.common.settings import Mining
from cortexd.mining import pauses, projects
from cortexd.mining.commits.git_log import stamp_of
from cortexd.mining.commits.reading import HistoryPass, OvertakenError
from cortexd.mining.ignore import OWN_IGNORE_FILE, OwnRules
from cortexd.mining.placement import Placer
from cortexd.mining.save import ScanCounts
from cortexd.mining.walk import WalkResult
from cortexd.store import commits, sources
from cortexd.store.sources import SourceRow
from cortexd.store.store import Store

_ATTEMPTS = 3


class _NotWantedError(Exception):
    """The source was removed, or the project paused."""


class Histories:
    def __init__(
        self, store: Store, lock: FairLock, is_current: Callable[[sqlite3.Connection, SourceRow], object]
    ) -> None:
        """`is_current` tells whether a source is still to be read as it was."""
        self._store, self._lock, self._is_current = store, lock, is_current
        self._turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
        self._stamps: dict[str, object] = {}
        """For each folder, how its refs stood when it was last read."""

    def moved_on(self, followed: Collection[SourceRow]) -> list[str]:
        """The folders whose branches have moved. It runs no git, and so can be asked often."""
        keys = {source.key for source in followed}
        with self._store.read() as db:
            folders = [one.path for one in commits.histories(db) if one.source in keys and one.path in self._stamps]
        return [
            folder for folder in folders if self._stamps[folder] != stamp_of(projects.checkout_of(folder) or folder)
        ]

    def follow_scan(
        self,
        source: SourceRow,
        paths: Collection[str],
        listing: WalkResult,
        settings: Mining,
        counts: ScanCounts,
        *,
        full: bool,
        progress: ProgressCallback,
    ) -> None:
        """Reads the histories that a walk of `paths` has met or lay in, and drops those that are gone."""
        with self._store.read() as db:
            stored = [one.path for one in commits.histories(db) if one.source == source.key]
            found = set(self._met_in(db, source, listing)) if settings.commits else set()
        within = {folder for folder in stored if any(is_within(folder, path) for path in paths)}
        around = {folder for folder in stored if any(is_within(path, folder) for path in listing.folders & {*paths})}
        ignore_files = [path for path in listing.ignored if os.path.basename(path) == OWN_IGNORE_FILE]
        for folder in sorted(found | (around - within)):
            self.read(source, folder, settings, counts, ignore_files, full=full, progress=progress)
        for folder in within - found:
            if not any(is_within(folder, unreadable) for unreadable in listing.unreadable):
                self._drop(source, folder, counts)

    def _met_in(self, db: sqlite3.Connection, source: SourceRow, listing: WalkResult) -> Iterator[str]:
        if source.layer != "recall" or connections.patterns_for(self._store.paths, source.path):
            return
        tops = {os.path.dirname(path) for path in listing.ignored if os.path.basename(path) == ".git"}
        others = [other for other in sources.active(db) if other.layer == "recall"]
        for folder in tops | ({source.path} & listing.folders):
            if printable(folder) == folder and (checkout := projects.checkout_of(folder)):
                # A worktree, or a folder of a checkout, adds nothing to the main checkout's history.
                main = checkouts.repository_of(checkout)
                if main == folder or not (sources.owner(others, main) and checkouts.is_a_checkout(main)):
                    yield folder

    def read(
        self,
        source: SourceRow,
        folder: str,
        settings: Mining,
        counts: ScanCounts,
        ignore_files: Collection[str] = (),
        *,
        full: bool = False,
        progress: ProgressCallback = no_progress,
    ) -> None:
        if not (checkout := projects.checkout_of(folder)):
            return
        with self._turns[folder], suppress(_NotWantedError):
            self._stamps[folder] = stamp_of(checkout)
            with self._store.read() as db:
                self._check_wanted(db, source, folder)
                stored, placer = commits.history_at(db, folder), Placer(source, projects.settled_folders(db))
            known = stored.ignore_files.splitlines() if stored else []
            inside = [path for path in ignore_files if is_within(path, folder) and printable(path) == path]
            rules = OwnRules(source.path, settings.ignore, {*known, *inside, *_above(folder, source.path, checkout)})
            writing = partial(self._writing, source, folder)
            for _ in range(_ATTEMPTS):
                try:
                    HistoryPass(self._store, source, placer, checkout, folder, rules, writing, counts).run(
                        progress, full=full
                    )
                except OvertakenError:
                    continue
                except git.GitError as error:
                    counts.unread_histories[folder] = str(error)
                return
            self._stamps[folder] = None

    def _drop(self, source: SourceRow, folder: str, counts: ScanCounts) -> None:
        with self._turns[folder], suppress(_NotWantedError), self._writing(source, folder) as db:
            if (stored := commits.history_at(db, folder)) and stored.source == source.key:
                counts.removed += commits.remove(db, folder, commits.recipes(db, stored.key))
                db.execute("DELETE FROM histories WHERE key = ?", [stored.key])
                commits.hand_on_pins(db, [])

    def _check_wanted(self, db: sqlite3.Connection, source: SourceRow, folder: str) -> None:
        path = commit_paths.path_of(folder, "")
        if not self._is_current(db, source) or pauses.cover(db, pauses.current(db), path, projects.project_of(folder)):
            raise _NotWantedError

    @contextmanager
    def _writing(self, source: SourceRow, folder: str) -> Iterator[sqlite3.Connection]:
        with self._lock, self._store.write() as db:
            self._check_wanted(db, source, folder)
            yield db


def _above(folder: str, *tops: str) -> Iterator[str]:
    """Where an ignore file could stand, from a folder up to the highest of `tops`."""
    while any(is_within(folder, top) for top in tops) and folder != "/":
        yield os.path.join(folder, OWN_IGNORE_FILE)
        folder = os.path.dirname(folder)
