"""The state of each pattern.

| State     | When                                                   |
|-----------|--------------------------------------------------------|
| promoted  | its rule is in the file that it was promoted to        |
| dismissed | it was dismissed or demoted, or its rule was taken out |
| ready     | it came up in enough separate conversations            |
| tracked   | otherwise                                              |
"""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from cortexd import wire
from cortexd.common.dates import iso_or_none
from cortexd.common.settings import EvolutionSettings
from cortexd.evolution import corrections, fix_scope
from cortexd.memories.conventions import is_in_its_file, rule_in_its_file
from cortexd.mining.projects import project_of_wing
from cortexd.store import patterns
from cortexd.store.database import scalar
from cortexd.store.patterns import PatternStats, StoredPattern


class _Status(NamedTuple):
    stored: StoredPattern
    stats: PatternStats
    state: wire.PatternState


def has_a_rule(stored: StoredPattern) -> bool:
    return is_in_its_file(stored.id, stored.pattern.promoted_to)


def _state(stored: StoredPattern, stats: PatternStats, settings: EvolutionSettings) -> wire.PatternState:
    if has_a_rule(stored):
        return "promoted"
    if stored.pattern.dismissed or stored.pattern.promoted_to:
        return "dismissed"
    return "ready" if stats.conversations >= settings.promote_after else "tracked"


def _statuses(db: sqlite3.Connection, rows: Sequence[StoredPattern], settings: EvolutionSettings) -> list[_Status]:
    stats = patterns.stats(db, (stored.id for stored in rows))
    return [_Status(one, stats[one.id], _state(one, stats[one.id], settings)) for one in rows]


def describe(db: sqlite3.Connection, rows: Sequence[StoredPattern], settings: EvolutionSettings) -> list[wire.Pattern]:
    return [_describe(db, *standing) for standing in _statuses(db, rows, settings)]


def _describe(
    db: sqlite3.Connection, stored: StoredPattern, stats: PatternStats, state: wire.PatternState
) -> wire.Pattern:
    pattern = stored.pattern
    fix, confidence = fix_scope.best_fix(db, stored.id) or (None, None)
    is_rule = state == "promoted"
    return {
        "pattern": stored.id,
        "kind": "correction" if stored.is_correction else "error",
        "error": pattern.error,
        "command": pattern.command or None,
        "fix": fix.text if fix else None,
        "cause": (fix and fix.cause) or pattern.cause,
        "confidence": confidence and round(confidence, 3),
        "count": stats.occurrences,
        "conversations": stats.conversations,
        "flaky": stats.flaky,
        "state": state,
        "first_seen": iso_or_none(stats.first_seen),
        "last_seen": iso_or_none(stats.last_seen),
        "promoted_at": iso_or_none(pattern.promoted_at) if is_rule else None,
        "promoted_to": pattern.promoted_to if is_rule else None,
        "rule": rule_in_its_file(stored.id, pattern.promoted_to),
        "since_promotion": stats.since_promotion if is_rule else None,
        "files": pattern.files.splitlines(),
        "wing": stored.wing,
        "project": project_of_wing(db, stored.wing),
    }


_Ranked = tuple[int, int, wire.PatternState, _Status | wire.Pattern]


def _ranked(
    db: sqlite3.Connection, rows: Sequence[StoredPattern], wing: str | None, settings: EvolutionSettings
) -> list[_Ranked]:
    statuses = _statuses(db, rows[::-1], settings)
    said = corrections.as_patterns(db, wing, settings.promote_after)
    ranked: list[_Ranked] = [
        *((one["conversations"], one["count"], one["state"], one) for one in said),
        *((one.stats.conversations, one.stats.occurrences, one.state, one) for one in statuses),
    ]
    return sorted(ranked, key=lambda entry: (-entry[0], -entry[1]))


def _described(db: sqlite3.Connection, ranked: Iterable[_Ranked]) -> list[wire.Pattern]:
    return [_describe(db, *one) if isinstance(one, _Status) else one for *_, one in ranked]


def ready_or_promoted(db: sqlite3.Connection, wing: str | None, settings: EvolutionSettings) -> list[wire.Pattern]:
    ranked = _ranked(db, patterns.frequent_or_promoted(db, wing, settings.promote_after), wing, settings)
    return _described(db, (entry for entry in ranked if entry[2] in ("ready", "promoted")))


def review(
    db: sqlite3.Connection,
    wing: str | None,
    settings: EvolutionSettings,
    state: wire.PatternState | None = None,
    page: slice = slice(None),
) -> wire.Review:
    ranked = _ranked(db, patterns.every(db, wing), wing, settings)
    found = _described(db, [entry for entry in ranked if state in (None, entry[2])][page])
    return {
        "patterns": found,
        "ready": [pattern for pattern in found if pattern["state"] == "ready"],
        "counts": {name: sum(entry[2] == name for entry in ranked) for name in get_args(wire.PatternState)},
        "promote_after": settings.promote_after,
        "notices": [],
    }


def counts(db: sqlite3.Connection, settings: EvolutionSettings) -> wire.PatternCounts:
    states = [one.state for one in _statuses(db, patterns.every(db), settings)]
    states += [one["state"] for one in corrections.as_patterns(db, None, settings.promote_after)]
    return {"tracked": len(states), "ready": states.count("ready"), "promoted": states.count("promoted")}


def last_seen(db: sqlite3.Connection) -> str | None:
    return iso_or_none(scalar(db, "SELECT max(o.timestamp) FROM occurrences o JOIN patterns ON drawer = pattern"))
