"""Catches rows and vectors that went wrong while the daemon ran. It takes a part of each; `health` checks them all."""

import json

from cortexd.common.phrases import counted
from cortexd.dmn.job import JobOutcome, RunContext
from cortexd.index import maintenance
from cortexd.store import checksums
from cortexd.store.store import Store, get_meta, set_meta

_ROWS_A_NIGHT = 50_000
_BOOKMARK = "checked_up_to"


def work(run: RunContext) -> JobOutcome:
    indexer = run.palace.indexer
    if run.dry_run:
        return JobOutcome("Would check a slice of the store, and a sample of the vector index")
    rows = f"The checksums of {counted(_check_next_rows(run.palace.store), 'row')} are right."
    indexer.await_start()
    if fault := maintenance.rebuild_if_wrong(indexer, by_sample=True):
        return JobOutcome(f"{rows} The vector index is being rebuilt. {fault}")
    with indexer.session() as session:
        index = "Found no fault in the vector index" if session else f"No vector was checked. {indexer.why_not_ready()}"
        return JobOutcome(f"{rows} {index}")


def _check_next_rows(store: Store) -> int:
    with store.inspecting() as db:
        table, key = json.loads(get_meta(db, _BOOKMARK) or '["", 0]')
        checked = checksums.check_slice(db, (table, key), _ROWS_A_NIGHT)
    with store.write() as db:
        set_meta(db, _BOOKMARK, json.dumps(checked[-1] if len(checked) == _ROWS_A_NIGHT else ["", 0]))
    return len(checked)
