"""Makes the way back from a run's work."""

from cortexd.dmn.job import Outcome, Run
from cortexd.history import backup_service


def work(run: Run) -> Outcome:
    palace = run.palace
    with palace.store.read() as db:
        if palace.backups.holds(db):
            return Outcome("Nothing has changed since the last backup")
    return Outcome(
        "Would back up the palace" if run.dry_run else f"Saved {backup_service.before_a_run(palace, run.pause).id}"
    )
