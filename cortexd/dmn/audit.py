"""Catches a vector index that went wrong while the daemon ran."""

from cortexd.index import upkeep
from cortexd.layers.palace import Palace


def run(palace: Palace) -> str:
    fault = upkeep.rebuild_if_wrong(palace.indexer)
    return f"The vector index is being rebuilt. {fault}" if fault else "no fault found"
