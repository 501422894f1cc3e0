"""Reports the paths at which something may have changed. What happened there, a scan finds out."""

import errno
import itertools
import os
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from watchdog import events as kinds
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

from cortexd.common.paths import is_within
from cortexd.mining.presence import anchor, identity
from cortexd.store.sources import SourceRow

Report = Callable[[str], None]


class FileEvents(Protocol):
    tells_of_losses: bool
    """Whether it reports a whole source when events were lost."""

    def watch(self, source: SourceRow, folder: str) -> None:
        """Starts to watch a folder. Raises OSError if the system has no watches left."""

    def release(self, source: SourceRow, paths: Collection[str], keep: Collection[str], before: float) -> None:
        """Drop the watches at or below `paths` that are older than `before`, except those in `keep`."""

    def is_alive(self) -> bool: ...

    def close(self) -> None: ...


def for_this_system(report: Report) -> FileEvents:
    return InotifyEvents(report) if sys.platform == "linux" else RecursiveEvents(report)


@dataclass
class _FolderWatch:
    """watchdog's callback for one folder."""

    source: SourceRow
    folder: str
    report: Report
    number: int
    descriptor: Any = None
    made: float = field(default_factory=time.monotonic)

    def on_event(self, event: Any) -> None:
        self.report(os.path.join(self.folder, os.fsdecode(event.name)) if event.name else self.folder)

    def on_watch_deleted(self, wd: Any) -> None:
        self.report(self.folder)

    def on_queue_overflow(self) -> None:
        """Nothing to repair: the rescan that follows sets every watch again."""

    def on_events_lost(self) -> None:
        if self.folder == anchor(self.source):
            self.report(self.source.path)


class InotifyEvents:
    """inotify, on exactly the folders that a scan enters.

    watchdog's recursive observer would spend a watch on every folder of node_modules and .git, and
    its flat one a thread on each folder. The layer below both has neither cost.
    """

    tells_of_losses = True

    def __init__(self, report: Report) -> None:
        from watchdog.observers.inotify_c import InotifyConstants, InotifyFD

        # Opening and reading are left out, or mining a file would set off mining it again.
        names = "MODIFY CLOSE_WRITE ATTRIB CREATE DELETE MOVE DELETE_SELF MOVE_SELF ONLYDIR"
        self._mask: Any = sum(getattr(InotifyConstants, f"IN_{name}") for name in names.split())
        self._report = report
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._watches: dict[int, dict[str, _FolderWatch]] = {}
        self._inotify: Any = InotifyFD()
        self._inotify.start()

    def watch(self, source: SourceRow, folder: str) -> None:
        watch = _FolderWatch(source, folder, self._report, next(self._numbers))
        with self._lock:
            try:
                watch.descriptor = self._inotify.add_callback(os.fsencode(folder), self._mask, watch, watch.number)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EMFILE, errno.ENOMEM):
                    raise
                return  # gone or forbidden; the scan is about to find that out
            watches = self._watches.setdefault(source.key, {})
            replaced, watches[folder] = watches.get(folder), watch
            self._remove([replaced] if replaced else [])

    def release(self, source: SourceRow, paths: Collection[str], keep: Collection[str], before: float) -> None:
        with self._lock:
            watches = self._watches.get(source.key, {})
            tops = [path for path in paths if path in watches]
            unwanted = [
                folder
                for folder, watch in (watches.items() if tops else ())
                if folder not in keep and watch.made < before and any(is_within(folder, top) for top in tops)
            ]
            self._remove([watches.pop(folder) for folder in unwanted])

    def _remove(self, watches: list[_FolderWatch]) -> None:
        self._inotify.remove_callbacks([(watch.descriptor, watch.number) for watch in watches])

    def is_alive(self) -> bool:
        return bool(self._inotify.is_alive())

    def close(self) -> None:
        self._inotify.stop()


class RecursiveEvents(kinds.FileSystemEventHandler):
    """One recursive watch a source, for systems such as macOS where a tree costs no more than a folder."""

    tells_of_losses = False  # watchdog passes on no such event from macOS
    _CHANGES = (
        *(kinds.FileCreatedEvent, kinds.FileModifiedEvent, kinds.FileDeletedEvent, kinds.FileMovedEvent),
        *(kinds.DirCreatedEvent, kinds.DirDeletedEvent, kinds.DirMovedEvent),
        *(kinds.FileAttribEvent, kinds.EventsLostEvent),
    )

    def __init__(self, report: Report) -> None:
        self._report = report
        self._lock = threading.Lock()
        self._watches: dict[int, tuple[str | None, ObservedWatch]] = {}
        self._observer = Observer()
        self._observer.start()

    def on_any_event(self, event: kinds.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            self._report(os.fsdecode(path))

    def watch(self, source: SourceRow, folder: str) -> None:
        with self._lock:
            if folder == anchor(source) and self._watches.get(source.key, ("",))[0] != identity(source):
                self._drop(source)
                watch = self._observer.schedule(self, folder, recursive=source.is_folder, event_filter=[*self._CHANGES])
                self._watches[source.key] = (identity(source), watch)

    def release(self, source: SourceRow, paths: Collection[str], keep: Collection[str], before: float) -> None:
        if anchor(source) in paths and anchor(source) not in keep:
            with self._lock:
                self._drop(source)

    def _drop(self, source: SourceRow) -> None:
        _, watch = self._watches.pop(source.key, (None, None))
        # Two single files in one folder share a watch.
        if watch and all(watch != other for _, other in self._watches.values()):
            with suppress(KeyError):
                self._observer.unschedule(watch)

    def is_alive(self) -> bool:
        return self._observer.is_alive()

    def close(self) -> None:
        self._observer.stop()
