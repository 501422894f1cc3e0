"""A project's rules and pitfalls, each with how often it was told and when it first reached agents."""

import sqlite3
from collections.abc import Container
from typing import NamedTuple

from cortexd import wire
from cortexd.common.dates import iso_or_none
from cortexd.common.phrases import excerpt
from cortexd.context.told import offer_id
from cortexd.evolution import fix_scope
from cortexd.evolution.pitfalls import short_error
from cortexd.memories.conventions import rule_in_its_file
from cortexd.store import links, patterns
from cortexd.store.database import column
from cortexd.store.told_log import Telling, Tellings

_TEXT_CHARS = 300
_NEVER = Telling(0, 0)


class ToldRecord(NamedTuple):
    """What one user's agents were told, and what that user has stopped."""

    tellings: Tellings
    stopped: Container[str]


def _earliest(*times: int | None) -> str | None:
    return iso_or_none(min(filter(None, times), default=None))


def rules(db: sqlite3.Connection, wing: str, record: ToldRecord, now: int) -> list[wire.ProjectRule]:
    """Those in a file first, then the most often told, and last those that were stopped."""
    sql = """SELECT id, kind, coalesce(nullif(title, ''), text) AS name, promoted_at, promoted_to, everywhere,
                 json_array_length(evidence) AS said,
                 CASE WHEN memories.speaker IS NULL THEN timestamp WHEN confirmed THEN updated_at END AS decided_at
             FROM memories CROSS JOIN drawers ON id = drawer
             WHERE accepted AND +kind IN ('convention', 'decision') AND (+wing = ? OR everywhere) AND NOT stale
             ORDER BY said DESC, timestamp DESC"""
    rows = db.execute(sql, [wing]).fetchall()
    superseded = links.successors(db, (row["id"] for row in rows), now)
    found = [_rule(row, record) for row in rows if row["id"] not in superseded]
    return sorted(found, key=lambda rule: (rule["stopped"], not rule["file"], -rule["told"]))


def _rule(row: sqlite3.Row, record: ToldRecord) -> wire.ProjectRule:
    telling, in_a_file = record.tellings.get(row["id"], _NEVER), rule_in_its_file(row["id"], row["promoted_to"])
    return {
        "id": row["id"],
        "kind": row["kind"],
        "text": in_a_file or excerpt(row["name"], _TEXT_CHARS),
        "file": in_a_file and row["promoted_to"],
        "everywhere": bool(row["everywhere"]),
        "said": row["said"],
        "told": telling.times,
        # What was learned from an old transcript held for nobody until it was told or accepted.
        "began": _earliest(telling.first, row["promoted_at"], row["decided_at"]),
        "stopped": row["id"] in record.stopped and not in_a_file,
    }


def pitfalls(
    db: sqlite3.Connection, wing: str, record: ToldRecord, limit: int
) -> tuple[list[wire.ProjectPitfall], int]:
    """The errors with a fix or a rule: all that were told beforehand, and others up to `limit`. And their total."""
    with_a_fix = set(column(db, "SELECT drawer FROM fixes"))
    known = [one for one in patterns.every(db, wing) if one.id in with_a_fix or one.pattern.promoted_to]
    stats, total = patterns.stats(db, (one.id for one in known)), len(known)

    def rank(one: patterns.StoredPattern) -> tuple[int, int, int, int]:
        told = record.tellings.get(one.id, _NEVER).times
        return bool(one.pattern.promoted_to), told, stats[one.id].conversations, stats[one.id].last_seen or 0

    found: list[wire.ProjectPitfall] = []
    for one in sorted(known, key=rank, reverse=True):
        if len(found) >= limit and not any(rank(one)[:2]):
            break
        if pitfall := _pitfall(db, one, stats[one.id].conversations, record):
            found.append(pitfall)
        else:
            total -= 1
    return found, total


def _pitfall(
    db: sqlite3.Connection, stored: patterns.StoredPattern, conversations: int, record: ToldRecord
) -> wire.ProjectPitfall | None:
    pattern, telling = stored.pattern, record.tellings.get(stored.id, _NEVER)
    fix, _ = fix_scope.best_fix(db, stored.id) or (patterns.FixRow("", pattern.error), 0)
    if not ((in_a_file := rule_in_its_file(stored.id, pattern.promoted_to)) or fix.text):
        return None
    track, offer = patterns.track_record(db, stored.id, fix), offer_id(stored.id, fix.text)
    return {
        "id": stored.id,
        "fix_id": offer,
        "error": short_error(fix.error, _TEXT_CHARS),
        "fix": in_a_file or excerpt(fix.text, _TEXT_CHARS),
        "file": in_a_file and pattern.promoted_to,
        "conversations": conversations,
        "worked": track.helped,
        "tried": track.tried,
        "told": telling.times,
        "offered": record.tellings.get(offer, _NEVER).times,
        "began": _earliest(telling.first, pattern.promoted_at),
        "stopped": bool(pattern.dismissed and not in_a_file and offer in record.stopped),
    }
