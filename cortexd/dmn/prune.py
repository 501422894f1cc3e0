"""Keeps history, the record of runs and the embedding cache within their limits."""

from cortexd.common.dates import DAY
from cortexd.layers.palace import Palace
from cortexd.store import operations

_RUNS_KEPT = 2000


def run(palace: Palace) -> str:
    limits = palace.settings.history
    with palace.store.write() as db:
        removed = operations.prune(db, palace.store.now() - limits.keep_days * DAY, limits.max_operations)
        db.execute("DELETE FROM job_runs WHERE key <= (SELECT max(key) FROM job_runs) - ?", [_RUNS_KEPT])
    palace.indexer.prune_cache()
    return f"{removed} operations left history"
