"""Lowers the memories that nobody uses, and later marks them stale. It deletes nothing.

Passages of files never decay, since the user keeps the files. Of conversations only the small talk and the tool
output do: the rest is what a question about last year is answered from.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from cortexd.common.dates import DAY
from cortexd.common.phrases import counted
from cortexd.dmn.job import EXAMPLES, JobOutcome, RunContext
from cortexd.store import drawer_writes, drawers, fades, memories
from cortexd.store.database import IN_LIST, as_list, scalar
from cortexd.store.store import get_meta
from cortexd.text.importance import NORMAL

_IMPORTANT = 0.75
_SETTLING_IN = 30 * DAY
"""Old memories that were just brought in get this long, so that a report can warn of them first."""

_USED = "max(timestamp, coalesce(accessed_at, 0))"
_UNUSED = f"""
    WITH alike AS (SELECT fold, max({_USED}) AS used FROM folds CROSS JOIN drawers USING (key) GROUP BY fold)
    SELECT min(drawers.key), json_group_array(drawers.key), path IS NULL,
        max(max({_USED}, coalesce(updated_at, 0), coalesce(alike.used, 0))) AS last_used
    FROM drawers JOIN documents ON documents.key = drawers.document
        LEFT JOIN memories ON memories.document = drawers.document
        LEFT JOIN folds ON folds.key = drawers.key LEFT JOIN alike USING (fold)
    WHERE layer = 'recall' AND (
        (path IS NULL AND kind {IN_LIST} AND kind != 'convention') OR (kind = 'conversation' AND importance < {NORMAL}))
    GROUP BY iif(path IS NULL, -drawers.document, drawers.key)
    HAVING last_used < ? AND NOT max(pinned) AND NOT min(stale) AND max(importance) < {_IMPORTANT}
    ORDER BY last_used, 1"""


@dataclass(frozen=True)
class Unused:
    """An unused memory, or an unused passage of a conversation."""

    first: int
    keys: list[int]
    is_memory: bool
    last_used: int
    stale_at: int


def unused(db: sqlite3.Connection, since: int, days: int) -> Iterator[Unused]:
    """What was not used `since`, the longest unused first. Using one copy in a fold uses all."""
    imported = scalar(db, "SELECT max(timestamp) FROM operations WHERE kind = 'import'") or 0
    earliest = max(imported, int(get_meta(db, "created_at") or 0)) + min(_SETTLING_IN, days * DAY)
    for first, keys, is_memory, last_used in db.execute(_UNUSED, [as_list(drawers.MEMORY_KINDS), since]).fetchall():
        yield Unused(first, json.loads(keys), bool(is_memory), last_used, max(last_used + days * DAY, earliest))


def work(run: RunContext) -> JobOutcome:
    store, days = run.palace.store, run.palace.settings.dmn.decay_days
    run.palace.accesses.save()
    with store.operation("decay") as operation:
        db, now = operation.db, store.now()
        found = list(unused(db, now - days * DAY // 2, days))
        faded = fades.among(db, (key for one in found for key in one.keys))
        going = [one for one in found if one.stale_at <= now]
        fading = [one for one in found if one.stale_at > now and not faded.issuperset(one.keys)]
        if not run.dry_run:
            drawer_writes.set_decayed(db, (key for one in going for key in one.keys), decayed=True)
            fades.add(db, (key for one in fading for key in one.keys), now)
        marked = f"{run.verb('Marked', 'mark')} {_how_many(going)} stale after {counted(days, 'day')} without use"
        operation.summary = f"{marked}, and {'lower' if run.dry_run else 'lowered'} {_how_many(fading)}"
        nodes = memories.nodes(db, drawers.owners(db, (one.first for one in going[:EXAMPLES])).values()).values()
    examples = [f"stale {node['id']}: {node['title']}" for node in nodes]
    return JobOutcome(operation.summary, len(going) + len(fading), [operation.id] * operation.recorded, examples)


def _how_many(found: list[Unused]) -> str:
    written = sum(one.is_memory for one in found)
    passages = f" and {counted(len(found) - written, 'passage')} of conversation" * (written < len(found))
    return f"{counted(written, 'memory')}{passages}"
