"""What is due follows from the stored last run, so a run that sleep made us miss happens once on waking."""

from collections.abc import Callable
from dataclasses import dataclass

import structlog

from cortexd.common import wire
from cortexd.common.dates import iso_or_none
from cortexd.common.errors import CortexError
from cortexd.dmn import audit, backup, prune, remine
from cortexd.dmn.cron import Cron
from cortexd.layers.palace import Palace
from cortexd.store.store import get_meta

log = structlog.get_logger()

_JOBS: dict[str, dict[str, Callable[[Palace], str]]] = {
    "nightly": {"backup": backup.run, "remine": remine.run, "prune": prune.run, "audit": audit.run}
}


@dataclass(frozen=True)
class Standing:
    name: str
    cron: str
    last_run: int | None
    failures: list[str]
    """Of the last run."""
    due_at: int | None

    def to_wire(self) -> wire.Schedule:
        return {
            "name": self.name,
            "cron": self.cron,
            "last_run": iso_or_none(self.last_run),
            "last_ok": None if self.last_run is None else not self.failures,
            "next_run": iso_or_none(self.due_at),
        }


def standings(palace: Palace) -> list[Standing]:
    result = []
    with palace.store.read() as db:
        created = int(get_meta(db, "created_at") or 0)
        for name in _JOBS:
            line = getattr(palace.settings.dmn, name)
            runs = db.execute(
                """SELECT * FROM job_runs WHERE schedule = ?1
                   AND started_at = (SELECT max(started_at) FROM job_runs WHERE schedule = ?1)""",
                [name],
            ).fetchall()
            last_run = runs[0]["started_at"] if runs else None
            failures = [f"{run['job']}: {run['detail']}" for run in runs if not run["ok"]]
            result.append(Standing(name, line, last_run, failures, Cron(line).next_after(last_run or created)))
    return result


def run_due(palace: Palace) -> None:
    for standing in standings(palace):
        if standing.due_at is not None and standing.due_at <= palace.store.now():
            _run(palace, standing.name)


def _run(palace: Palace, schedule: str) -> None:
    started = palace.store.now()
    outcomes = []
    for name, job in _JOBS[schedule].items():
        try:
            ok, detail = True, job(palace)
        except Exception as error:
            if palace.miner.stopping:
                return  # unrecorded, so it is still due at the next start
            ok, detail = False, str(error) if isinstance(error, CortexError) else type(error).__name__
            log.exception("job_failed", job=name)
        log.info("job_finished", job=name, ok=ok, detail=detail)
        outcomes.append((schedule, name, started, palace.store.now(), ok, detail))
    with palace.store.write() as db:
        db.executemany(
            "INSERT INTO job_runs (schedule, job, started_at, finished_at, ok, detail) VALUES (?, ?, ?, ?, ?, ?)",
            outcomes,
        )
