"""Gathers what waits for the user's word, most worth their time first."""

import sqlite3
from collections import Counter
from collections.abc import Iterable

from cortexd import wire
from cortexd.common import remote_paths
from cortexd.palace import Palace
from cortexd.review import doubtful_memories, patterns, said
from cortexd.review.items import WEAK, settled_mark
from cortexd.store import dismissals, drawers

SHOWN = 10


def waiting(palace: Palace, db: sqlite3.Connection, wing: str | None = None) -> list[wire.ReviewItem]:
    """All items, the weak ones too, each id once. Among equals, the newer comes first."""
    now, settings = palace.store.now(), palace.settings
    with remote_paths.paths_are(remote=palace.sharing.is_remote):
        found = [
            *said.items(palace.paths, db, wing, now),
            *patterns.items(palace.paths, db, wing, settings.evolution, now),
            *doubtful_memories.contradicting(db),
            *doubtful_memories.with_changed_files(db, now, palace.paths.data),
            *(() if "decay" in settings.dmn.skip else doubtful_memories.near_decay(db, now, settings.dmn.decay_days)),
        ]
    settled = set(dismissals.every(db))
    by_id: dict[str, wire.ReviewItem] = {}
    for item in sorted(found, key=lambda item: -item["priority"]):
        if wing in (None, item["wing"]) and settled.isdisjoint([item["id"], settled_mark(item)]):
            by_id.setdefault(item["id"], item)
    return list(by_id.values())


def listed(items: Iterable[wire.ReviewItem], *, everything: bool, limit: int | None) -> wire.ReviewList:
    wanted = [item for item in items if everything or item["priority"] >= WEAK]
    shown = wanted[: limit if limit is not None else None if everything else SHOWN]
    return {
        "results": shown,
        "total": len(wanted),
        "counts": dict(Counter(one["kind"] for one in wanted)),
        "notices": [],
    }


def review(palace: Palace, wing: str | None, *, everything: bool, limit: int | None) -> wire.ReviewList:
    palace.accesses.save()
    with palace.store.read() as db:
        if wing is not None:
            drawers.check_wing(db, wing)
        return listed(waiting(palace, db, wing), everything=everything, limit=limit)
