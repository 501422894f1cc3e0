"""Shows what the user keeps saying as patterns, so that one list has all that can become a rule in a file."""

import sqlite3

from cortexd import wire
from cortexd.common.dates import iso, iso_or_none
from cortexd.memories.conventions import is_in_its_file, rule_in_its_file
from cortexd.memories.extraction.stances import repeats, stance_of
from cortexd.mining.projects import project_of_wing
from cortexd.store import dismissals, links, memories, patterns
from cortexd.store.database import column

_FAR_FUTURE = 2**62


def _stored_as_patterns(db: sqlite3.Connection, wing: str | None) -> list[patterns.StoredPattern]:
    """Store formats 5 to 8 kept a repeated correction as a pattern."""
    sql = "SELECT drawer FROM patterns CROSS JOIN drawers ON id = drawer WHERE room = ?1 AND (?2 IS NULL OR wing = ?2)"
    return [one for item_id in column(db, sql, [patterns.CORRECTIONS, wing]) if (one := patterns.find(db, item_id))]


def memory_for(db: sqlite3.Connection, wing: str, rule: str) -> str | None:
    """The id of the memory that says a rule."""
    said = memories.with_a_speaker(db, wing)
    return next(
        (row["id"] for row in said if row["title"] == rule or repeats(stance_of(rule), stance_of(row["title"]))), None
    )


def keep_dismissals(db: sqlite3.Connection) -> None:
    """Dismisses each memory that says what the user had dismissed as a pattern."""
    for one in _stored_as_patterns(db, None):
        if one.pattern.dismissed and (item_id := memory_for(db, one.wing, one.pattern.error)):
            dismissals.add(db, item_id)


def as_patterns(db: sqlite3.Connection, wing: str | None, promote_after: int) -> list[wire.Pattern]:
    sql = """SELECT document FROM memories CROSS JOIN drawers USING (document)
             WHERE (json_array_length(evidence) > 1 OR promoted_to NOT NULL)
             AND id = drawer AND NOT stale AND accepted AND (?1 IS NULL OR +wing = ?1)"""
    found = [memories.load(db, document) for document in column(db, sql, [wing])]
    earlier = {memory_for(db, one.wing, one.pattern.error) for one in _stored_as_patterns(db, wing)}
    found = [stored for stored in found if stored.id not in earlier]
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
        "rule": rule_in_its_file(stored.id, memory.promoted_to),
        "since_promotion": sum(time > (memory.promoted_at or 0) for time in times) if is_rule else None,
        "files": [],
        "wing": wing,
        "project": project_of_wing(db, wing),
    }
