"""Catches a vector index that went wrong while the daemon ran. It takes a sample; `health` compares every vector."""

from cortexd.dmn.job import Outcome, Run
from cortexd.index import upkeep


def work(run: Run) -> Outcome:
    if run.dry_run:
        return Outcome("Would check a sample of the vector index")
    fault = upkeep.rebuild_if_wrong(run.palace.indexer, by_sample=True)
    return Outcome(f"The vector index is being rebuilt. {fault}" if fault else "Found no fault in the vector index")
