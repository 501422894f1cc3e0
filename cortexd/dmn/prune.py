"""Keeps backups, history, reports, the record of runs, conversations and the embedding cache within their limits."""

from cortexd.common import attendance
from cortexd.common.dates import DAY
from cortexd.common.wording import counted
from cortexd.dmn import contradictions
from cortexd.dmn.job import Outcome, Run
from cortexd.index import upkeep
from cortexd.layers import backing_up, reports
from cortexd.layers.hooks import conversations
from cortexd.layers.palace import Palace
from cortexd.store import links, operations, patterns, rows, runs
from cortexd.store.purges import drawers_in


def work(run: Run) -> Outcome:
    palace = run.palace
    limits, now = palace.settings.history, palace.store.now()
    # First, since it works on a full disk.
    backups = len(backing_up.prune(palace.backups, palace.settings.backups, now, dry_run=run.dry_run)["removed"])
    if run.dry_run:
        return Outcome(f"Would remove {counted(backups, 'backup')}, and what is too old for history", backups)
    with palace.backups.turn:
        reports.prune(palace.places)
    with palace.store.write() as db:
        removed = operations.prune(db, now - limits.keep_days * DAY, limits.max_operations)
        links.prune(db, now - limits.keep_days * DAY)
        patterns.prune(db, now - DAY)
        contradictions.prune(db)
        runs.prune(db)
    conversations.prune(palace.places)
    attendance.prune(palace.places)
    upkeep.prune_cache(palace.indexer, lambda: restorable_vectors(palace))
    return Outcome(f"Removed {counted(backups, 'backup')} and {counted(removed, 'old operation')}", backups + removed)


def restorable_vectors(palace: Palace) -> set[str]:
    """Those that the palace uses, or would after any undo or rollback."""
    backups = palace.backups
    with backups.turn, palace.store.read() as db:
        problems = backups.problems()
        places = [
            rows.read(db),
            *(backups.own_rows(backup) for backup in backups.readable() if backup.id not in problems),
        ]
        return {drawer["vector_hash"] for place in places for row in place for drawer in drawers_in(row)}
