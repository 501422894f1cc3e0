"""Catches a vector index that went wrong while the daemon ran. It takes a sample; `health` compares every vector."""

from cortexd.dmn.job import JobOutcome, RunContext
from cortexd.index import maintenance


def work(run: RunContext) -> JobOutcome:
    indexer = run.palace.indexer
    if run.dry_run:
        return JobOutcome("Would check a sample of the vector index")
    indexer.await_start()
    if fault := maintenance.rebuild_if_wrong(indexer, by_sample=True):
        return JobOutcome(f"The vector index is being rebuilt. {fault}")
    with indexer.session() as session:
        summary = "Found no fault in the vector index" if session else f"Not checked. {indexer.why_not_ready()}"
        return JobOutcome(summary)
