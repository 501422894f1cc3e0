"""Reads patterns, their fixes, and the statistics of their occurrences."""

import hashlib
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.store.store import only_id
from cortexd.wire import FixAuthor

# A fix starts as if it had helped so often and failed once. A failure weighs as much as two successes.
_HEAD_START = {"taught": 4, "learned": 2}
_UNFILED_KEPT = 50_000
_NEWEST_COMMANDS = 100

CORRECTIONS = "corrections"
"""The room of the patterns that are no error, but something that the user keeps saying."""


@dataclass(frozen=True)
class FixRow:
    text: str
    error: str
    site: str = ""
    cause: str | None = None
    learned: bool = False
    edited: str = ""
    author: FixAuthor = "agent"

    @property
    def mark(self) -> str:
        return hashlib.sha256(" ".join(self.text.lower().split()).rstrip(".").encode()).hexdigest()[:16]


@dataclass(frozen=True)
class PatternRow:
    error: str
    command: str = ""
    cause: str | None = None
    files: str = ""
    told: int = 0
    dismissed: bool = False
    promoted_at: int | None = None
    promoted_to: str | None = None
    seen: int = 0
    transcript: str | None = None


class StoredPattern(NamedTuple):
    pattern: PatternRow
    id: str
    document: int
    wing: str
    is_correction: bool = False


class PatternStats(NamedTuple):
    """How often a pattern occurred. Flaky runs count in `flaky` alone."""

    occurrences: int = 0
    conversations: int = 0
    flaky: int = 0
    first_seen: int | None = None
    last_seen: int | None = None
    since_promotion: int = 0


class TrackRecord(NamedTuple):
    """How a fix has done."""

    helped: int
    failed: int
    flaky: int
    is_learned: bool

    @property
    def tried(self) -> int:
        return self.helped + self.failed

    @property
    def trust(self) -> float:
        helped = self.helped + _HEAD_START["learned" if self.is_learned else "taught"]
        return helped / (helped + 1 + 2 * self.failed)

    @property
    def may_be_chance(self) -> bool:
        """Whether the error has passed by itself as often as after this learned fix."""
        return self.is_learned and self.flaky > 0 and self.flaky >= self.helped


def _where(db: sqlite3.Connection, condition: str, *parameters: object) -> list[StoredPattern]:
    sql = f"""SELECT patterns.*, wing, room FROM patterns CROSS JOIN drawers ON id = drawer
              WHERE {condition} ORDER BY 1"""
    found = []
    for row in db.execute(sql, parameters):
        pattern = PatternRow(*(row[name] for name in PatternRow.__dataclass_fields__))
        found.append(StoredPattern(pattern, row["drawer"], row["document"], row["wing"], row["room"] == CORRECTIONS))
    return found


def every(db: sqlite3.Connection, wing: str | None = None) -> list[StoredPattern]:
    return _where(db, "?1 IS NULL OR +wing = ?1", wing)


def frequent_or_promoted(db: sqlite3.Connection, wing: str | None, times: int) -> list[StoredPattern]:
    is_frequent = "(SELECT count(*) FROM occurrences WHERE pattern = drawer) >= ?2"
    return _where(db, f"(?1 IS NULL OR +wing = ?1) AND (promoted_to NOT NULL OR {is_frequent})", wing, times)


def find(db: sqlite3.Connection, pattern_id: str | None) -> StoredPattern | None:
    return next(iter(_where(db, "drawer = ?", pattern_id)), None)


def recurring(db: sqlite3.Connection, wing: str, conversations: int, limit: int) -> list[tuple[StoredPattern, int]]:
    """A wing's live patterns with a fix that so many conversations have met, most first, and when each last was."""
    sql = """SELECT pattern, max(o.timestamp), count(DISTINCT coalesce(o.lineage, o.conversation, mark)) AS met
             FROM patterns CROSS JOIN drawers ON id = drawer CROSS JOIN occurrences o ON pattern = id
             WHERE wing = ? AND NOT (stale OR dismissed) AND ending IS NOT 'flaky'
             AND EXISTS (SELECT 1 FROM fixes WHERE fixes.document = patterns.document)
             GROUP BY pattern HAVING met >= ? ORDER BY met DESC, 2 DESC LIMIT ?"""
    rows = db.execute(sql, [wing, conversations, limit]).fetchall()
    return [(stored, last_seen) for pattern_id, last_seen, _ in rows if (stored := find(db, pattern_id))]


def starting_with(db: sqlite3.Connection, prefix: str) -> list[StoredPattern]:
    return _where(db, "instr(drawer, ?) = 1", prefix.strip().lower())


def by_prefix(db: sqlite3.Connection, prefix: str) -> StoredPattern:
    found = {stored.id: stored for stored in starting_with(db, prefix)}
    return found[only_id(sorted(found), prefix, "pattern", "`cortex evolve-review` lists them.")]


def fixes(db: sqlite3.Connection, of: str | None = None) -> list[tuple[str, FixRow]]:
    """All fixes, or those of one pattern, each with its pattern's id, oldest first."""
    if of is None:
        return _fixes(db, "1 ORDER BY key")
    return _fixes(db, "document = (SELECT document FROM patterns WHERE drawer = ?) ORDER BY key", of)


def fixes_by_keys(db: sqlite3.Connection, keys: Iterable[int]) -> list[tuple[str, FixRow]]:
    return _fixes(db, f"key {IN_LIST} ORDER BY key DESC", as_list(keys))


def fix_keys_in(db: sqlite3.Connection, wing: str | None, keys: Iterable[int]) -> set[int]:
    sql = f"SELECT key FROM fixes WHERE key {IN_LIST} AND (SELECT wing FROM drawers WHERE id = drawer) = ?"
    return set(column(db, sql, [as_list(keys), wing]))


def learned_commands(db: sqlite3.Connection, wing: str) -> list[tuple[str, FixRow]]:
    """A wing's newest learned fixes that edit no file."""
    in_wing = "(SELECT wing FROM drawers WHERE id = drawer) = ?"
    return _fixes(db, f"learned AND edited = '' AND {in_wing} ORDER BY key DESC LIMIT {_NEWEST_COMMANDS}", wing)


def _fixes(db: sqlite3.Connection, condition: str, *parameters: object) -> list[tuple[str, FixRow]]:
    sql = f"SELECT drawer, text, error, site, cause, learned, edited, author FROM fixes WHERE {condition}"
    return [(pattern_id, FixRow(*fields)) for pattern_id, *fields in db.execute(sql, parameters)]


def errors_of_fixes(db: sqlite3.Connection) -> str:
    """A JSON object from the key of each fix to its error, oldest first."""
    return str(scalar(db, "SELECT json_group_object(CAST(key AS TEXT), error) FROM fixes"))


def errors_in(db: sqlite3.Connection, wing: str) -> str:
    """A JSON object from the id of each of a wing's patterns to its error."""
    sql = """SELECT json_group_object(drawer, error) FROM patterns CROSS JOIN drawers ON id = drawer
             WHERE wing = ? AND room != ?"""
    return str(scalar(db, sql, [wing, CORRECTIONS]))


def track_record(db: sqlite3.Connection, pattern_id: str, fix: FixRow) -> TrackRecord:
    sql = """SELECT count(*) FILTER (WHERE helped = ?1), count(*) FILTER (WHERE failed = ?1),
                 count(*) FILTER (WHERE ending = 'flaky') FROM occurrences WHERE pattern = ?2"""
    helped, failed, flaky = db.execute(sql, [fix.mark, pattern_id]).fetchone()
    return TrackRecord(helped, failed, flaky, bool(fix.learned))


def stats(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, PatternStats]:
    real = "FILTER (WHERE ending IS NOT 'flaky')"
    sql = f"""SELECT pattern, count(*) {real}, count(DISTINCT coalesce(lineage, conversation, mark)) {real},
                  count(*) FILTER (WHERE ending = 'flaky'), min(timestamp), max(timestamp),
                  count(*) FILTER (WHERE ending IS NOT 'flaky' AND (timestamp, occurrences.key) > (promoted_at, seen))
              FROM occurrences JOIN patterns ON drawer = pattern WHERE pattern {IN_LIST} GROUP BY pattern"""
    wanted = list(ids)
    found = {pattern_id: PatternStats(*figures) for pattern_id, *figures in db.execute(sql, [as_list(wanted)])}
    return {pattern_id: found.get(pattern_id, PatternStats()) for pattern_id in wanted}


def prune(db: sqlite3.Connection, trails_older_than: int) -> None:
    db.execute("DELETE FROM trails WHERE updated_at < ?", [trails_older_than])
    db.execute(
        """DELETE FROM occurrences WHERE key IN (
           SELECT key FROM occurrences WHERE pattern IS NULL ORDER BY timestamp DESC LIMIT -1 OFFSET ?)""",
        [_UNFILED_KEPT],
    )
