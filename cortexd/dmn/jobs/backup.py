"""Backs up the palace, so that a run's work can be rolled back."""

from cortexd.dmn.job import JobOutcome, RunContext
from cortexd.history import backup_service


def work(run: RunContext) -> JobOutcome:
    palace = run.palace
    with palace.store.read() as db:
        if palace.backups.holds(db):
            return JobOutcome("Nothing has changed since the last backup")
    if run.dry_run:
        return JobOutcome("Would back up the palace")
    return JobOutcome(f"Saved {backup_service.before_a_run(palace, run.pause).id}")
