"""Finds the memories, and the small talk of conversations, that nobody uses."""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass

from cortexd.common.dates import DAY
from cortexd.store import drawers
from cortexd.store.clock_readings import days_ago
from cortexd.store.database import as_list, scalar
from cortexd.store.store import get_meta
from cortexd.text.importance import NORMAL

_IMPORTANT = 0.75
_SETTLING_IN_DAYS = 30
"""Old memories that were just brought in get this long, so that a report can warn of them first."""

_USED = "max(timestamp, coalesce(accessed_at, 0))"
_UNUSED = f"""
    WITH alike AS (SELECT fold, max({_USED}) AS used FROM folds CROSS JOIN drawers USING (key) GROUP BY fold)
    SELECT min(drawers.key), json_group_array(drawers.key), path IS NULL,
        max(max({_USED}, coalesce(updated_at, 0), coalesce(alike.used, 0))) AS last_used
    FROM drawers JOIN documents ON documents.key = drawers.document
        LEFT JOIN memories ON memories.document = drawers.document
        LEFT JOIN folds ON folds.key = drawers.key LEFT JOIN alike USING (fold)
    WHERE {{scope}} AND (
        (path IS NULL AND kind IN (SELECT value FROM json_each(?1)) AND kind != 'convention')
        OR (kind = 'conversation' AND importance < {NORMAL}))
    GROUP BY iif(path IS NULL, -drawers.document, drawers.key)
    HAVING last_used < ?2 AND NOT max(pinned) AND NOT min(stale) AND max(importance) < {_IMPORTANT}
    ORDER BY last_used, 1"""


@dataclass(frozen=True)
class Unused:
    """An unused memory, or an unused passage of a conversation."""

    first: int
    keys: list[int]
    is_memory: bool
    last_used: int
    stale_at: int


def unused(db: sqlite3.Connection, now: int, days: int, ahead: int, *, with_turns: bool = True) -> Iterator[Unused]:
    """What goes stale within `ahead` seconds, the longest unused first. Using one copy in a fold uses all."""
    imported = scalar(db, "SELECT max(timestamp) FROM operations WHERE kind = 'import'") or 0
    # Each span as the clock has shown it, which is longer if it has jumped.
    life, settling_in = (now - days_ago(db, now, span) for span in (days, min(_SETTLING_IN_DAYS, days)))
    earliest = max(imported, int(get_meta(db, "created_at") or 0)) + settling_in
    of_memories = "+layer = 'recall' AND drawers.document IN (SELECT key FROM documents WHERE path IS NULL)"
    of_memories += " AND +timestamp < ?2"  # all passages of a memory have one time
    scope = "layer = 'recall'" if with_turns else of_memories
    parameters = [as_list(drawers.MEMORY_KINDS), days_ago(db, now, days - ahead / DAY)]
    for first, keys, is_memory, last_used in db.execute(_UNUSED.format(scope=scope), parameters).fetchall():
        yield Unused(first, json.loads(keys), bool(is_memory), last_used, max(last_used + life, earliest))
