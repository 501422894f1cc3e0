"""Runs jobs, one run at a time, and records each. A run that is cut short stays due."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import structlog

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError, bug_in_the_daemon
from cortexd.dmn import schedules
from cortexd.dmn.job import JobOutcome, RunContext
from cortexd.dmn.jobs import audit, backup, consolidate, decay, health, patterns, prune, remine, report
from cortexd.dmn.jobs.connections import linking
from cortexd.palace import Palace
from cortexd.store import runs

log = structlog.get_logger()

JOBS: dict[wire.Job, Callable[[RunContext], JobOutcome]] = {
    "backup": backup.work,
    "remine": remine.work,
    "consolidate": consolidate.work,
    "patterns": patterns.work,
    "connections": linking.work,
    "prune": prune.work,
    "audit": audit.work,
    "decay": decay.work,
    "health": health.work,
    "report": report.work,
}
_CHANGE_MEMORIES = ("remine", "consolidate", "patterns", "connections", "decay")


class Runner:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self.running: wire.Job | None = None
        self._unrecorded: dict[wire.RunName, int] = {}
        """When each run ended that the store could not take note of."""

    def status(self, palace: Palace, limit: int, offset: int) -> wire.DmnStatus:
        with palace.store.read() as db:
            listed = [standing.to_wire() for standing in schedules.states(palace)]
            page = runs.newest(db, limit, offset)
            return {"schedules": listed, "running": self.running, "runs": page, "total": runs.count(db)}

    def tick(self, run: RunContext) -> None:
        """Runs what is due. On a full disk a run is tried once an hour, and not every minute."""
        now = run.palace.store.now()
        if not self._lock.locked() and all(abs(now - ended) > 3600 for ended in self._unrecorded.values()):
            self.run(run, None)

    def run(self, run: RunContext, name: wire.RunName | None) -> wire.Runs:
        """Runs the named schedule or job, or else whatever is due once any other run has ended."""
        with self._holding_the_lock(run):
            names: list[wire.RunName] = [name] if name else [*schedules.due(run.palace)]
            done = [self._run(run, one, "manual" if name else "schedule") for one in names]
        return {"ok": all(one["ok"] for one in done), "dry_run": run.dry_run, "runs": done}

    @contextmanager
    def _holding_the_lock(self, run: RunContext) -> Iterator[None]:
        while not self._lock.acquire(timeout=0.2):
            run.step("waiting for another run")
        try:
            yield
        finally:
            self.running = None
            self._lock.release()

    def _run(self, run: RunContext, name: wire.RunName, trigger: wire.Trigger) -> wire.Run:
        store, key = run.palace.store, None
        started = store.now()
        # Pruning can make room on a full disk, so a record that cannot be written stops no job.
        if not run.dry_run:
            with suppress(CortexError), store.write() as db:
                key = runs.begin(db, name, trigger, started)
        jobs: list[wire.JobRun] = []
        for job in _jobs_of(run.palace, name):
            began = store.now()
            lacks_a_backup = job in _CHANGE_MEMORIES and not jobs[0]["ok"]
            jobs.append(self._work(run, job, _refuse if lacks_a_backup else JOBS[job]))
            if key:
                with suppress(CortexError), store.write() as db:
                    runs.add_job(db, key, name, jobs[-1], (began, store.now()))
        if not run.dry_run:
            self._finish(run.palace, name, key)
        return {
            "name": name,
            "trigger": trigger,
            "started_at": iso(started),
            "finished_at": iso(store.now()),
            "ok": all(job["ok"] for job in jobs),
            "jobs": jobs,
        }

    def _finish(self, palace: Palace, name: wire.RunName, key: int | None) -> None:
        self._unrecorded[name] = palace.store.now()
        if key:
            with suppress(CortexError):
                with palace.store.write() as db:
                    runs.finish(db, key, palace.store.now())
                self._unrecorded.clear()

    def _work(self, run: RunContext, job: wire.Job, work: Callable[[RunContext], JobOutcome]) -> wire.JobRun:
        run.step(job)
        self.running, began = job, time.monotonic()
        try:
            outcome = work(run)
        except Exception as error:
            run.step(job)  # a stop is no failure
            failure = error if isinstance(error, CortexError) else bug_in_the_daemon(error)
            outcome = JobOutcome(failure.message, ok=False)
            log.exception("job_failed", job=job)
        log.info("job_finished", job=job, ok=outcome.ok, dry_run=run.dry_run, detail=outcome.summary)
        return {
            "job": job,
            "ok": outcome.ok,
            "summary": outcome.summary,
            "changed": outcome.changed,
            "operations": list(outcome.operations),
            "seconds": round(time.monotonic() - began, 3),
            "examples": list(outcome.examples),
        }


def _refuse(_: RunContext) -> JobOutcome:
    return JobOutcome("It was not started, since the backup failed.", ok=False)


def _jobs_of(palace: Palace, name: wire.RunName) -> list[wire.Job]:
    if name == "nightly" or name == "weekly":
        return schedules.jobs_of(palace, name)
    return ["backup", name] if name in _CHANGE_MEMORIES else [name]
