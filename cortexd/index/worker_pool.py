"""Shares the index worker among palaces. However many a daemon has open, the model and Chroma are loaded once."""

import itertools
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any

from cortexd.common.settings import EmbeddingSettings
from cortexd.index.worker_process import STOPPED, Channel, Reply, WorkerError, WorkerProcess


class WorkerPool:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._current: WorkerProcess | None = None
        self._borrowers: Counter[WorkerProcess] = Counter()
        self._numbers = itertools.count()

    def preload(self, settings: EmbeddingSettings) -> None:
        """Starts the worker ahead of the first lease, so that the model loads while the daemon does."""
        with self._lock:
            self._process_for(settings)

    def lease(self, settings: EmbeddingSettings) -> "WorkerLease":
        with self._lock:
            process = self._process_for(settings)
            self._borrowers[process] += 1
            return WorkerLease(process, next(self._numbers), self._take_back)

    def _process_for(self, settings: EmbeddingSettings) -> WorkerProcess:
        if not (self._current and self._current.can_serve(settings)):
            if self._current and self._current not in self._borrowers:
                self._current.kill()
            self._current = WorkerProcess(settings)
        return self._current

    def _take_back(self, process: WorkerProcess) -> None:
        with self._lock:
            self._borrowers[process] -= 1
            if not self._borrowers[process]:
                del self._borrowers[process]
                process.kill()


class PalaceChannel:
    """One palace's calls on a channel."""

    def __init__(self, channel: Channel, number: int, ended: Future[None]) -> None:
        self._channel, self._number, self._ended = channel, number, ended

    def call(self, name: str, *arguments: object) -> Any:
        return self.begin(name, *arguments)()

    def begin(self, name: str, *arguments: object) -> Reply:
        if self._ended.done():
            raise WorkerError(STOPPED)
        return self._channel.begin(self._number, name, *arguments)


class WorkerLease:
    """One palace's use of the process, with an index of its own in it."""

    def __init__(self, process: WorkerProcess, number: int, give_back: Callable[[WorkerProcess], None]) -> None:
        self._process, self._number, self._give_back = process, number, give_back
        self._ended: Future[None] = Future()
        self._ending = threading.Lock()
        self.pid = process.pid
        self.bulk, self.quick = (PalaceChannel(one, number, self._ended) for one in (process.bulk, process.quick))

    def is_alive(self) -> bool:
        return not self._ended.done() and self._process.is_alive()

    def await_model(self, on_fetch: Callable[[], None]) -> str:
        """Returns the model's key."""
        model, fetching = self._process.model, self._process.fetching
        outcomes: list[Future[Any]] = [model, self._ended]
        wait([*outcomes, fetching], return_when=FIRST_COMPLETED)
        if fetching.done() and not model.done():
            on_fetch()
        wait(outcomes, return_when=FIRST_COMPLETED)
        if not model.done():
            raise WorkerError(STOPPED)
        return model.result()

    def end(self) -> None:
        """Ends the lease at once, from any thread. The process is killed when its last lease ends."""
        with self._ending:
            if not self._ended.done():
                self._ended.set_result(None)
                self._give_back(self._process)

    def close(self) -> None:
        """Ends the lease, and returns once the index's files are closed."""
        self.end()
        if self._process.is_alive():
            with suppress(WorkerError):
                self._process.bulk.begin(self._number, "close")()
