"""Gathers what waits for the user's word, most worth their time first."""

import sqlite3
from collections import Counter

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.palace import Palace
from cortexd.review import doubtful_memories, patterns, said, sync_conflicts
from cortexd.review.items import WEAK, Waiting, settled_mark
from cortexd.store import dismissals

SHOWN = 10
ALL = 2**31


def _waiting(palace: Palace, db: sqlite3.Connection, wing: str | None) -> list[Waiting]:
    """All items, the weak ones too, each id once. Among equals, the newer comes first."""
    now, settings = palace.store.now(), palace.settings
    doubts = [*doubtful_memories.contradicting(db), *doubtful_memories.with_changed_files(db, now, palace.paths.data)]
    found = [
        *sync_conflicts.items(palace, db),
        *said.items(palace.paths, db, wing, now),
        *patterns.items(palace.paths, db, wing, settings.evolution, now),
        *map(Waiting.of, doubts),
        *(() if "decay" in settings.dmn.skip else doubtful_memories.near_decay(db, now, settings.dmn.decay_days)),
    ]
    settled = set(dismissals.every(db))
    by_id: dict[str, Waiting] = {}
    for item in sorted(found, key=lambda item: -item.priority):
        if wing in (None, item.wing) and settled.isdisjoint([item.id, settled_mark(item.kind, item.id)]):
            by_id.setdefault(item.id, item)
    return list(by_id.values())


def starting_with(palace: Palace, db: sqlite3.Connection, start: str) -> dict[str, wire.ReviewItem]:
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        return {item.id: item.described() for item in _waiting(palace, db, None) if item.id.startswith(start)}


def listed(
    palace: Palace, db: sqlite3.Connection, wing: str | None, *, everything: bool, limit: int
) -> wire.ReviewList:
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        wanted = [item for item in _waiting(palace, db, wing) if everything or item.priority >= WEAK]
        shown = [item.described() for item in wanted[:limit]]
    return {"results": shown, "total": len(wanted), "counts": dict(Counter(one.kind for one in wanted)), "notices": []}


def limit_of(limit: int | None, *, everything: bool) -> int:
    return limit if limit is not None else ALL if everything else SHOWN


def review(palace: Palace, wing: str | None, *, everything: bool, limit: int | None) -> wire.ReviewList:
    palace.accesses.save()
    with palace.store.read() as db:
        return listed(palace, db, wing, everything=everything, limit=limit_of(limit, everything=everything))
