"""Keeps backups, history, the record of runs and the embedding cache within their limits."""

from cortexd.common.dates import DAY
from cortexd.index import upkeep
from cortexd.layers import backing_up
from cortexd.layers.palace import Palace
from cortexd.store import links, operations, patterns, rows
from cortexd.store.purges import drawers_in

_RUNS_KEPT = 2000


def run(palace: Palace) -> str:
    limits, now = palace.settings.history, palace.store.now()
    backups = backing_up.prune(palace.backups, palace.settings.backups, now)  # first: it works on a full disk
    with palace.store.write() as db:
        removed = operations.prune(db, now - limits.keep_days * DAY, limits.max_operations)
        links.prune(db, now - limits.keep_days * DAY)
        patterns.prune(db, now - DAY)
        db.execute("DELETE FROM job_runs WHERE key <= (SELECT max(key) FROM job_runs) - ?", [_RUNS_KEPT])
    upkeep.prune_cache(palace.indexer, lambda: restorable_vectors(palace))
    return f"{removed} operations left history, and {len(backups['removed'])} backups were removed"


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
