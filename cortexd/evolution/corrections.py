"""Shows what the user keeps saying as patterns, so that one list has all that can become a rule in a file."""

import sqlite3

from cortexd import wire
from cortexd.common.dates import iso, iso_or_none
from cortexd.memories.conventions import is_in_its_file
from cortexd.mining.projects import EVERYTHING
from cortexd.store import dismissals, links, memories
from cortexd.store.database import column, scalar

_FAR_FUTURE = 2**62


def as_patterns(db: sqlite3.Connection, wing: str | None, promote_after: int) -> list[wire.Pattern]:
    sql = """SELECT document FROM memories CROSS JOIN drawers USING (document)
             WHERE (json_array_length(evidence) > 1 OR promoted_to NOT NULL)
             AND id = drawer AND NOT stale AND accepted AND (?1 IS NULL OR +wing = ?1)"""
    found = [memories.load(db, document) for document in column(db, sql, [wing])]
    ids = [stored.id for stored in found]
    superseded, dismissed = links.successors(db, ids, _FAR_FUTURE), dismissals.among(db, ids)
    return [_pattern(db, one, promote_after, one.id in dismissed) for one in found if one.id not in superseded]


def _pattern(
    db: sqlite3.Connection, stored: memories.StoredMemory, promote_after: int, is_dismissed: bool
) -> wire.Pattern:
    memory, wing = stored.memory, stored.head["wing"]
    times = [saying["timestamp"] for saying in memory.evidence] or [stored.head["timestamp"]]
    is_rule = is_in_its_file(stored.id, memory.promoted_to)
    waiting: wire.PatternState = "ready" if len(times) >= promote_after else "tracked"
    return {
        "pattern": stored.id,
        "kind": "correction",
        "error": memory.name,
        "command": None,
        "fix": None,
        "cause": None,
        "confidence": None,
        "count": max(len(times), memory.mentions),
        "conversations": len(times),
        "flaky": 0,
        "state": "promoted" if is_rule else "dismissed" if is_dismissed or memory.promoted_to else waiting,
        "first_seen": iso(min(times)),
        "last_seen": iso(max(times)),
        "promoted_at": iso_or_none(memory.promoted_at) if is_rule else None,
        "promoted_to": memory.promoted_to if is_rule else None,
        "since_promotion": sum(time > (memory.promoted_at or 0) for time in times) if is_rule else None,
        "files": [],
        "wing": wing,
        "project": scalar(db, "SELECT nullif(project, ?) FROM wings WHERE name = ?", [EVERYTHING, wing]),
    }
