"""Everything that runs inside the daemon besides the socket: the palace, the watcher, hooks and the scheduler."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import structlog
from apscheduler.schedulers.background import BackgroundScheduler

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.paths import PalacePaths
from cortexd.common.settings import Settings
from cortexd.context.event_queue import HookEventQueue
from cortexd.context.transcript_learning import catch_up_if_due, learn_from_transcript
from cortexd.daemon import config, logs
from cortexd.dmn import cron
from cortexd.dmn.job import RunContext
from cortexd.dmn.jobs import health
from cortexd.dmn.runner import Runner
from cortexd.forgetting import purging
from cortexd.history.recovery import Recovery
from cortexd.palace import Palace, SharedServices
from cortexd.sources import registry
from cortexd.sources.watcher import Watcher
from cortexd.store import disk_reserve
from cortexd.store.backups.repository import BackupRepository
from cortexd.sync.syncer import Syncer
from cortexd.upgrade import cleanup, notice

log = structlog.get_logger()

_HEAD_START_SECONDS = 0.5
"""How long background work leaves the interpreter to the call that has started the daemon."""
_SAVE_ACCESSES_SECONDS = 10
_SECONDS_BETWEEN_MENDINGS = 60
_LONGEST_WAIT = timedelta(minutes=2)


class _Open(NamedTuple):
    palace: Palace
    watcher: Watcher
    hooks: HookEventQueue
    sync: Syncer


class Services:
    def __init__(
        self, paths: PalacePaths, settings: Settings, identity: wire.Identity, sharing: SharedServices | None = None
    ) -> None:
        self.paths = paths
        self.settings = settings
        self.identity = identity
        self.sharing = sharing or SharedServices()
        self.config_problem: str | None = None
        self.backups = BackupRepository(paths.backups, time.time)
        self.recovery = Recovery(paths, self.backups, time.time, self._palace_closed)
        self.dmn = Runner()
        self.was_asked_to_run = False
        self._changing = threading.Lock()
        self._last_mending = -math.inf
        self._state: _Open | CortexError = self._open()
        """The open palace, or why it is not. Without one, only ping, health, rollback and backups work."""
        if isinstance(self._state, CortexError) and self._state.reason != "damaged":
            raise self._state
        self._scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True, "max_instances": 2}
        )

    def _open(self) -> _Open | CortexError:
        try:
            palace = Palace(
                self.paths, self.settings, learn_from_transcript, backups=self.backups, sharing=self.sharing
            )
        except CortexError as error:
            log.error("store_unusable", cause=error.message)
            return error
        return _Open(palace, Watcher(palace), HookEventQueue(palace), Syncer(palace))

    def _opened(self) -> _Open:
        if isinstance(state := self._state, CortexError):
            raise CortexError(state.reason, state.message)
        return state

    @property
    def palace(self) -> Palace:
        return self._opened().palace

    @property
    def watcher(self) -> Watcher:
        return self._opened().watcher

    @property
    def hooks(self) -> HookEventQueue:
        return self._opened().hooks

    @property
    def sync(self) -> Syncer:
        return self._opened().sync

    def days_ago(self, days: float) -> float:
        """Without a store nothing tells how much time has passed, so then nothing is old."""
        try:
            return self.palace.store.days_ago(days)
        except CortexError:
            return -math.inf

    def damage(self) -> CortexError | None:
        """The store's damage, by a deep check. A store that did not open is tried again: it may be back."""
        if isinstance(self._state, CortexError):
            with self.backups.lock, self._changing:
                if isinstance(self._state, CortexError):
                    self._reopen()
        try:
            self.palace.store.check()
        except CortexError as error:
            if error.reason != "damaged":
                raise
            return error
        return None

    def health(self) -> wire.Health:
        if (damage := self.damage()) and not self.mend_altered_rows():
            return health.of_damaged_store(damage, self.backups)
        return self.health_of_sound_store()

    def _has_altered_rows(self) -> bool:
        return isinstance(state := self._state, _Open) and state.palace.store.has_altered_rows

    def mend_altered_rows(self) -> bool:
        """Rebuilds a store in which a wrong row was found, and leaves a notice. Returns whether it is sound now."""
        with self.backups.lock:
            if self._has_altered_rows():
                self._last_mending = time.monotonic()
                try:
                    if account := self.recovery.repair():
                        log.warning("store_mended", detail=account)
                        notice.add(self.paths, f"Bytes in the store had changed on the disk. {account}")
                except CortexError as error:
                    log.error("store_not_mended", cause=error.message)
            return isinstance(state := self._state, _Open) and not state.palace.store.damage

    def _mend_if_due(self) -> None:
        """Mends what a backup, the DMN or a write has found. On a full disk it is not tried at every tick."""
        if self._has_altered_rows() and time.monotonic() > self._last_mending + _SECONDS_BETWEEN_MENDINGS:
            self.mend_altered_rows()

    def health_of_sound_store(self) -> wire.Health:
        alive, running = self.watcher.is_alive(), bool(self.dmn.running)
        return health.of_sound_store(self.palace, self.sync, watcher_alive=alive, dmn_running=running)

    def start(self, *, first_tick_after: float = 0) -> None:
        self._start_palace()
        # APScheduler's timer stops while the machine sleeps, so ask every minute what is due.
        first = datetime.now(UTC) + timedelta(seconds=max(first_tick_after, _HEAD_START_SECONDS))
        self._scheduler.add_job(self._job(self._run_due), "cron", second=0, next_run_time=first)
        self._scheduler.add_job(self._job(_tidy_up), "interval", seconds=_SAVE_ACCESSES_SECONDS)
        self._scheduler.add_job(self._mend_if_due, "interval", seconds=_SAVE_ACCESSES_SECONDS)
        self._scheduler.add_job(self._job(registry.note_projects), "interval", minutes=1, next_run_time=first)
        self._scheduler.start()

    def follow_clock(self) -> None:
        """Reschedules the jobs after the clock was set back, since APScheduler waits for times of day."""
        now = datetime.now(UTC)
        for job in self._scheduler.get_jobs():
            if job.next_run_time - now > _LONGEST_WAIT:
                job.modify(next_run_time=now)

    def _run_due(self, palace: Palace) -> None:
        cron.follow_time_zone()
        with self.sharing.dmn_lock:
            self.dmn.tick(RunContext(palace, self.health))

    def _start_palace(self) -> None:
        if isinstance(state := self._state, _Open):
            self._job(purging.finish_if_cut_short)()
            self._job(cleanup.clean_up_if_due)()
            self._job(catch_up_if_due)()
            self._job(registry.apply_pending)()
            self._job(lambda _: state.watcher.refresh(catch_up=True))()
            state.palace.indexer.start()
            state.watcher.start(catch_up_after=_HEAD_START_SECONDS)
            state.hooks.start()
            state.sync.start()

    @contextmanager
    def _palace_closed(self) -> Iterator[None]:
        with self._changing:
            state, self._state = self._state, CortexError("unavailable", "The palace is being restored. Try again.")
            try:
                _close(state)
                yield
            finally:
                self._reopen()

    def _reopen(self) -> None:
        self._state = self._open()
        self._start_palace()

    def reload(self) -> wire.Reloaded:
        with self._changing:
            path, (palace, watcher, *_) = self.paths.config, self._opened()
            try:
                settings = config.load(path)
            except CortexError as error:
                self.config_problem = f"{error.message} The old settings stay in force."
                log.error("config_refused", cause=error.message)
                raise CortexError(error.reason, self.config_problem) from error
            notices = ["A change to `team` takes `cortex daemon restart`."] * (settings.team != self.settings.team)
            settings = replace(settings, team=self.settings.team)
            before, self.settings = config.flatten(self.settings), settings
            changed = [key for key, value in config.flatten(settings).items() if value != before[key]]
            self.config_problem = None
            logs.set_level(settings.log.level)
            palace.configure(settings)
            if any(key.startswith(("mining.", "watch.")) for key in changed):
                watcher.refresh(catch_up=True)
            log.info("config_reloaded", changed=changed)
            return {"config": path, "changed": changed, "notices": notices}

    def begin_stopping(self) -> None:
        if isinstance(state := self._state, _Open):
            state.palace.miner.stop()
            state.sync.begin_stopping()

    def stop(self) -> None:
        self._scheduler.shutdown()
        with self._changing:
            _close(self._state)

    def _job(self, work: Callable[[Palace], object]) -> Callable[[], None]:
        """Wraps work so that a tick does nothing while the last one runs. APScheduler's own limit would warn."""
        running = threading.Lock()

        def tick() -> None:
            state = self._state
            if isinstance(state, _Open) and not state.palace.store.damage and running.acquire(blocking=False):
                try:
                    work(state.palace)
                except CortexError as error:
                    log.warning("scheduled_work_failed", cause=error.message)
                finally:
                    running.release()

        return tick


def _tidy_up(palace: Palace) -> None:
    disk_reserve.renew_if_room(palace.paths)
    palace.accesses.save()
    palace.store.release_memory()
    palace.indexer.cache.release_memory()


def _close(state: _Open | CortexError) -> None:
    if isinstance(state, _Open):
        state.palace.miner.stop()
        state.watcher.stop()
        state.hooks.stop()
        state.sync.stop()
        state.palace.close()
