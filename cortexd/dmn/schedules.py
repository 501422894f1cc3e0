"""What is due follows from the stored last run, so a run that sleep made us miss happens once on waking."""

from dataclasses import dataclass

from cortexd import wire
from cortexd.common.dates import DAY, iso_or_none
from cortexd.dmn.cron import Cron
from cortexd.palace import Palace
from cortexd.store import runs
from cortexd.store.store import get_meta

SCHEDULES: dict[wire.ScheduleName, tuple[wire.Job, ...]] = {
    "nightly": ("backup", "remine", "consolidate", "patterns", "connections", "prune", "audit"),
    "weekly": ("backup", "decay", "health", "report"),
}
_CLOCK_WAS_WRONG = 2 * DAY
"""A last run this far in the future is ignored. A smaller step back just waits, and so doubles no run."""


@dataclass(frozen=True)
class ScheduleState:
    name: wire.ScheduleName
    cron: str
    last_run: int | None
    failures: dict[str, str]
    """Why each of its jobs failed that has not succeeded since."""
    due_at: int | None

    def to_wire(self) -> wire.Schedule:
        return {
            "name": self.name,
            "cron": self.cron,
            "last_run": iso_or_none(self.last_run),
            "last_ok": None if self.last_run is None else not self.failures,
            "next_run": iso_or_none(self.due_at),
        }


def jobs_of(palace: Palace, name: wire.ScheduleName) -> list[wire.Job]:
    return [job for job in SCHEDULES[name] if job not in palace.settings.dmn.skip]


def states(palace: Palace) -> list[ScheduleState]:
    result, now = [], palace.store.now()
    with palace.store.read() as db:
        created, failed = int(get_meta(db, "created_at") or 0), runs.failures(db)
        for name in SCHEDULES:
            line, last_run = getattr(palace.settings.dmn, name), runs.last_start(db, name)
            since = last_run or created
            due_at = now if since > now + _CLOCK_WAS_WRONG else Cron(line).next_after(since)
            failures: dict[str, str] = {job: failed[job] for job in jobs_of(palace, name) if job in failed}
            result.append(ScheduleState(name, line, last_run, failures, due_at))
    return result


def due(palace: Palace) -> list[wire.ScheduleName]:
    found = states(palace)
    return [state.name for state in found if state.due_at is not None and state.due_at <= palace.store.now()]
