"""Paths that wait to be scanned, and the thread that hands them over."""

import threading
import time
from collections.abc import Callable, Iterable

import structlog

from cortexd.common.errors import CortexError

log = structlog.get_logger()

_LONGEST_RETRY_SECONDS = 60
_MAX_QUIET_PERIODS = 4


class ScanQueue:
    """Hands over the queued paths once nothing new has come for a moment. A failed batch is retried."""

    def __init__(self, name: str, handle: Callable[[set[str]], None], quiet_seconds: Callable[[], float]) -> None:
        self._handle = handle
        self._quiet_seconds = quiet_seconds
        self._changed = threading.Condition()
        self._waiting: set[str] = set()
        self._in_hand = 0
        self._last_added = 0.0
        self._stopping = threading.Event()
        self.problem: str | None = None
        self.thread = threading.Thread(target=self._run, name=name, daemon=True)

    def add(self, items: Iterable[str]) -> None:
        with self._changed:
            if new := set(items):
                self._waiting |= new
                self._last_added = time.monotonic()
            self._changed.notify()

    def __len__(self) -> int:
        with self._changed:
            return len(self._waiting) + self._in_hand

    def take_more(self) -> set[str]:
        """Takes the queued paths. A handler may call it for what has come in since it was started."""
        with self._changed:
            batch, self._waiting = self._waiting, set()
            self._in_hand += len(batch)
            return batch

    def stop(self) -> None:
        self._stopping.set()
        self.add([])
        self.thread.join()

    def _run(self) -> None:
        failures = 0
        while self._await_quiet():
            batch = self.take_more()
            try:
                self._handle(batch)
                failures, self.problem = 0, None
            except Exception as error:
                if self._stopping.wait(0.05):
                    return
                failures += 1
                self.problem = f"Changed files cannot be read in yet: {error}"
                if failures.bit_count() == 1:
                    log.error("scan_failed", cause=str(error), exc_info=not isinstance(error, CortexError))
                self.add(batch)
                self._stopping.wait(min(failures**2, _LONGEST_RETRY_SECONDS))
            self._in_hand = 0

    def _await_quiet(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._stopping.is_set())
        # A file that is written without a break must not keep everything else waiting.
        latest = time.monotonic() + _MAX_QUIET_PERIODS * (quiet := self._quiet_seconds())
        while (left := min(self._last_added + quiet, latest) - time.monotonic()) > 0:
            if self._stopping.wait(left):
                break
        return not self._stopping.is_set()
