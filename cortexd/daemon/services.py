"""Everything that runs inside the daemon besides the socket: the palace, the watcher and the scheduler."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial

import structlog
from apscheduler.schedulers.background import BackgroundScheduler

from cortexd.common import wire
from cortexd.common.errors import CortexError
from cortexd.common.paths import Places
from cortexd.common.settings import Settings
from cortexd.daemon import config, logs
from cortexd.daemon.watcher import Watcher
from cortexd.dmn import schedules
from cortexd.layers.palace import Palace

log = structlog.get_logger()

_SAVE_ACCESSES_SECONDS = 10


class Services:
    def __init__(self, places: Places, settings: Settings, identity: wire.Identity) -> None:
        self.identity = identity
        self.damage: CortexError | None = None
        """Set if the store could not be opened. Only `ping` and `health` work then."""
        self.config_problem: str | None = None
        self._reloading = threading.Lock()
        try:
            self._palace = Palace(places, settings)
            self.watcher = Watcher(self._palace)
            self.watcher.refresh(catch_up=True)
        except CortexError as error:
            if error.reason != "damaged":
                raise
            self.damage = error
            log.error("store_damaged", cause=error.message)
        self._scheduler = BackgroundScheduler(
            timezone=UTC, job_defaults={"misfire_grace_time": None, "coalesce": True, "max_instances": 2}
        )

    @property
    def palace(self) -> Palace:
        if self.damage:
            raise CortexError(self.damage.reason, self.damage.message)
        return self._palace

    def start(self) -> None:
        if self.damage:
            return
        self._palace.indexer.start()
        self.watcher.start()
        # APScheduler's timer stops while the machine sleeps, so ask every minute what is due.
        run_due = _without_overlap(partial(schedules.run_due, self._palace))
        self._scheduler.add_job(run_due, "cron", second=0, next_run_time=datetime.now(UTC))
        self._scheduler.add_job(
            _without_overlap(self._palace.accesses.save), "interval", seconds=_SAVE_ACCESSES_SECONDS
        )
        self._scheduler.start()

    def reload(self) -> wire.Reloaded:
        with self._reloading:
            path = self.palace.places.config
            try:
                settings = config.load(path)
            except CortexError as error:
                self.config_problem = f"{error.message} The old settings stay in force."
                log.error("config_refused", cause=error.message)
                raise CortexError(error.reason, self.config_problem) from error
            before = config.flatten(self.palace.settings)
            changed = [key for key, value in config.flatten(settings).items() if value != before[key]]
            self.config_problem = None
            logs.set_level(settings.log.level)
            self.palace.configure(settings)
            if any(key.startswith(("mining.", "watch.")) for key in changed):
                self.watcher.refresh(catch_up=True)
            log.info("config_reloaded", changed=changed)
            return {"config": path, "changed": changed}

    def begin_stopping(self) -> None:
        if not self.damage:
            self._palace.miner.stop()

    def stop(self, *, requests_finished: bool) -> None:
        if self.damage:
            return
        self._scheduler.shutdown()
        self.watcher.stop()
        # Closing a connection under a running request could crash. Every write is on disk already.
        if requests_finished:
            self._palace.close()


def _without_overlap(job: Callable[[], None]) -> Callable[[], None]:
    """A tick that finds the last one still running does nothing. APScheduler's own limit would warn."""
    running = threading.Lock()

    def tick() -> None:
        if running.acquire(blocking=False):
            try:
                job()
            except CortexError as error:
                log.warning("scheduled_work_failed", cause=error.message)
            finally:
                running.release()

    return tick
