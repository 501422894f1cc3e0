"""Keeps a worker running and the vector index in step with the store."""

import math
import os
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

import structlog

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.fairlock import FairLock
from cortexd.common.paths import PalacePaths
from cortexd.common.settings import Settings
from cortexd.index import audit, queue
from cortexd.index.cache import EmbeddingCache
from cortexd.index.generations import Generations
from cortexd.index.server import server_at
from cortexd.index.session import DISK_FULL, IndexSession, has_room_to_index
from cortexd.index.worker_pool import WorkerLease, WorkerPool
from cortexd.index.worker_process import STOPPED, WorkerError
from cortexd.store.store import Store

log = structlog.get_logger()

_LIVENESS_SECONDS = 2
_LONGEST_RETRY_SECONDS = 900
_RETRY_SECONDS = 15
_CRASHES_WAITED_FOR = 3
_HEALTHY_AFTER_SECONDS = 60
_WARM_UP_SECONDS = 8
_LONGEST_START_SECONDS = 60
_FRESH_HEARTBEAT_SECONDS = 0.2
_CHECK_AFTER_SECONDS = 1
"""The call that started the daemon goes before the full check."""


class _StartOverError(Exception):
    """Ends a session that has not failed, so that the next one begins at once."""


class Indexer:
    def __init__(self, store: Store, paths: PalacePaths, settings: Settings, workers: WorkerPool) -> None:
        self._store = store
        self._settings, self._index = settings.embedding, settings.index
        self._workers = workers
        self.cache = EmbeddingCache(paths.embeddings)
        self.generations = Generations(store, paths)
        self.embedded: Counter[int | None] = Counter()

        self._changed = threading.Condition()
        self._state: wire.IndexState = "starting"
        self._since = store.now()
        self._problem: str | None = None
        self._worker: WorkerLease | None = None
        self._session: IndexSession | None = None
        self._waiters = 0
        self._warm_by = 0.0

        self._wake = threading.Event()
        self._interrupted = threading.Event()
        self._stopping = False
        self._between_workers = FairLock()
        """The supervisor thread holds this lock while a worker runs."""
        self._thread = threading.Thread(target=self._supervise, name="indexer", daemon=True)
        store.on_commit = self._wake.set

    @property
    def scan_limit(self) -> int:
        return self._index.scan_limit

    def start(self) -> None:
        self._warm_by = time.monotonic() + _WARM_UP_SECONDS
        self._requeue_if_outdated()
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._interrupt()
        if self._thread.is_alive():
            self._thread.join(5)
        self.cache.close()

    def configure(self, settings: Settings) -> None:
        before = (self._settings.model, self._settings.backend, self._index)
        self._settings, self._index = settings.embedding, settings.index
        if before != (self._settings.model, self._settings.backend, self._index):
            self._interrupt()
            self._requeue_if_outdated()
        self.retry()

    def _requeue_if_outdated(self) -> None:
        with suppress(CortexError):  # the supervisor meets the same fault, and reports it
            self.generations.discard_if_outdated(self._settings, self._index)

    def retry(self) -> None:
        """Try for the model now, if it is missing."""
        if self._state == "unavailable":
            self._interrupt()

    def _interrupt(self) -> None:
        with self._changed:
            worker, session = self._worker, self._session
            self._interrupted.set()
            self._enter("starting")
        self._wake.set()
        # A write that is cut short costs a rebuild, so give it a moment to end.
        between_writes = session is not None and session.writing.acquire(timeout=3)
        if worker:
            worker.end()
        if session and between_writes:
            session.writing.release()

    def status(self) -> wire.IndexStatus:
        worker = self._worker
        return {
            "state": self._state,
            "since": iso(self._since),
            "model": self._settings.model,
            "problem": self._problem,
            "worker_pid": worker.pid if worker else None,
            "url": self._index.url or None,
            "embedded": self.embedded.total(),
        }

    def is_running(self) -> bool:
        return self._thread.is_alive()

    def is_stuck(self) -> bool:
        """Whether indexing has stopped until someone mends the cause."""
        return self._problem is not None and not self._is_starting()

    def _is_starting(self) -> bool:
        return self._state == "starting" or (self._problem == DISK_FULL and has_room_to_index(self._store))

    def why_not_ready(self) -> str:
        if self._state == "fetching":
            return "The model is being downloaded."
        return self._problem or "The vector index is starting."

    def pending(self, sources: Collection[int] | None = None) -> int:
        with self._store.read() as db:
            return queue.count_pending(db, sources)

    @contextmanager
    def session(self) -> Iterator[IndexSession | None]:
        """The running session, if any. A failure of the worker ends the block quietly, and is repaired."""
        # Right after a start, a full answer a moment later beats a partial one at once.
        self.await_start(self._warm_by - time.monotonic())
        session = self._session
        if session and self._note_if_server_down(_FRESH_HEARTBEAT_SECONDS):
            self._give_up(session)
            session = None
        try:
            yield session
        except (WorkerError, CortexError) as error:
            if isinstance(error, CortexError) and error.reason != "unavailable":
                raise
            if session is not None:
                self._note_if_server_down()
                self._give_up(session)

    def _give_up(self, session: IndexSession) -> None:
        session.worker.end()
        self._wake.set()

    def _note_if_server_down(self, max_age: float = 0) -> bool:
        problem = self._index.url and server_at(self._index.url).problem(max_age=max_age)
        if problem and problem != self._problem:
            log.warning("index_unavailable", cause=problem)
            self._enter("unavailable", problem)
        return bool(problem)

    def index_now(self, drawer_keys: Sequence[int]) -> None:
        """Indexes these drawers at once if it can. Whatever is left stays in the queue."""
        with suppress(CortexError), self.session() as session:
            if session:
                session.index_now(drawer_keys)

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """Lets embedding use every core, while someone waits for it."""
        with self._changed:
            self._waiters += 1
        try:
            yield
        finally:
            with self._changed:
                self._waiters -= 1

    def await_progress(self, seconds: float) -> wire.IndexState:
        with self._changed:
            self._changed.wait(seconds)
            return self._state

    def await_start(self, seconds: float = _LONGEST_START_SECONDS) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._is_starting() and self.is_running()), seconds)

    @contextmanager
    def without_worker(self) -> Iterator[None]:
        """Stops the worker for work on the index's files. A new one starts afterwards."""
        with self._between_workers.claimed(then=self._interrupt):
            yield
            self._warm_by = time.monotonic() + _WARM_UP_SECONDS

    def _enter(self, state: wire.IndexState, problem: str | None = None, session: IndexSession | None = None) -> None:
        with self._changed:
            if self._interrupted.is_set() and state != "starting":
                return  # news of a worker that is already being replaced
            self._state, self._problem, self._session = state, problem, session
            self._since = self._store.now()
            self._changed.notify_all()

    def _supervise(self) -> None:
        failures = 0
        while not self._stopping:
            began = time.monotonic()
            try:
                self._await_server()
                with self._between_workers:
                    self._run_worker()
            except Exception as error:
                if not self._interrupted.is_set():
                    failures = 1 if time.monotonic() - began > _HEALTHY_AFTER_SECONDS else failures + 1
                    self._back_off(error, failures)
            if self._interrupted.is_set():
                failures = 0
                self._interrupted.clear()

    def _await_server(self) -> None:
        while not self._interrupted.is_set() and self._note_if_server_down(_FRESH_HEARTBEAT_SECONDS):
            self._interrupted.wait(_LIVENESS_SECONDS)

    def _back_off(self, error: Exception, failures: int) -> None:
        expected = isinstance(error, WorkerError | CortexError)
        log.warning("index_unavailable", cause=str(error), failures=failures, exc_info=not expected)
        crashed = isinstance(error, WorkerError)
        if crashed and failures <= _CRASHES_WAITED_FOR:
            self._enter("starting", f"{error} The vector index is being {'checked' if self._index.url else 'rebuilt'}.")
        else:
            self._enter("unavailable", str(error))
        doubling = 2 ** min(failures - 1, 10)
        seconds = min(doubling - 1 if crashed else doubling * _RETRY_SECONDS, _LONGEST_RETRY_SECONDS)
        if has_room_to_index(self._store):
            self._interrupted.wait(seconds)
        # A full disk is worth no try, and no long wait once there is room.
        while not (has_room_to_index(self._store) or self._interrupted.is_set()):
            self._enter("unavailable", DISK_FULL)
            self._interrupted.wait(_LIVENESS_SECONDS)

    def _run_worker(self) -> None:
        with self._changed:
            if self._stopping or self._interrupted.is_set():
                return
            worker = self._worker = self._workers.lease(self._settings)
        try:
            self._serve(worker, worker.await_model(lambda: self._enter("fetching")))
        finally:
            with self._changed:
                self._worker = None
                if self._state == "ready":
                    self._enter("starting")
            worker.close()

    def _serve(self, worker: WorkerLease, model: str) -> None:
        is_checked = False
        try:
            if self.cache.damaged:
                self.cache.start_over()
                self.generations.discard()
            generation = self.generations.current(model, self._settings, self._index)
            session = IndexSession(self._store, self.cache, worker, model, generation, self.embedded)
            if generation:
                worker.bulk.call("open", generation)
            self._add_chroma_if_needed(session)
            _refuse(audit.quick_check(session))
            self._enter("ready", session=session)
            self._warm_by = 0.0
            log.info("index_ready", model=model, pending=self.pending())
            self._follow_queue(session, until=time.monotonic() + _CHECK_AFTER_SECONDS)
            # It takes minutes on a very large palace, so neither searches nor the queue wait for it.
            _refuse(audit.full_check(session, between_pages=lambda: self._work(session)))
            is_checked = True
            self._follow_queue(session)
        except _StartOverError:
            return
        except (WorkerError, CortexError) as error:
            if self._interrupted.is_set() or not (isinstance(error, WorkerError) or self.cache.damaged):
                raise
            if self._note_if_server_down():
                return
            if self._index.url and (is_checked or not worker.is_alive()) and not self.cache.damaged:
                raise  # our worker's end does a server's collection no harm, and the next one checks it
            self._enter("starting")
            self.generations.discard()
            raise WorkerError(str(error)) from error

    def _add_chroma_if_needed(self, session: IndexSession) -> None:
        if not session.generation and self.generations.needs_chroma(self._index) and has_room_to_index(self._store):
            session.worker.bulk.call("load_chroma")  # first, since each `add` waits for the lock below
            with session.writing:
                generation = self.generations.create(self._index.url)
                session.worker.bulk.call("open", generation)
                session.generation = generation

    def _follow_queue(self, session: IndexSession, until: float = math.inf) -> None:
        while not self._interrupted.is_set() and time.monotonic() < until:
            self._wake.clear()
            worked = self._work(session)
            with self._changed:
                self._changed.notify_all()
            if worked:
                continue
            if self.generations.is_bloated():
                log.info("index_compacting")
                self._enter("starting")
                self.generations.discard()
                raise _StartOverError
            while not self._wake.wait(min(_LIVENESS_SECONDS, until - time.monotonic())) and time.monotonic() < until:
                self._check_alive(session)

    def _check_alive(self, session: IndexSession) -> None:
        if not session.worker.is_alive():
            raise WorkerError(STOPPED)
        if session.generation and not os.path.isdir(session.generation.folder):
            raise WorkerError("The index folder was removed.")
        if self._note_if_server_down(_LIVENESS_SECONDS):
            raise _StartOverError

    def _work(self, session: IndexSession) -> bool:
        """Indexes one batch, and returns whether there was any."""
        self._check_alive(session)
        try:
            worked = session.index_next(self._threads(), urgent=self._waiters > 0)
            self._add_chroma_if_needed(session)
        except CortexError as error:
            if error.reason != "storage":
                raise
            self._enter("ready", error.message, session)  # the index still answers, and the queue can wait
            self._wake.wait(_LIVENESS_SECONDS)
            return True
        if self._problem:
            self._enter("ready", session=session)
        return worked

    def _threads(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        allowed = min(self._settings.threads or cores, cores)
        return allowed if self._waiters else max(1, min(allowed, cores // 2))


def _refuse(fault: str | None) -> None:
    if fault:
        raise WorkerError(f"The vector index does not match the store. {fault}")
