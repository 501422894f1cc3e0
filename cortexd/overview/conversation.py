"""One conversation: its turns, what it was told, and what was learned from it."""

import json
import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from datetime import datetime

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.phrases import excerpt
from cortexd.context import inject, recent, told
from cortexd.evolution import pitfalls
from cortexd.overview.evidence import whole
from cortexd.palace import Palace
from cortexd.store import dismissals, drawers, memories, patterns, told_log, turns
from cortexd.store.database import column

_TITLE_CHARS = 160
_LESSON_CHARS = 300


def conversation(palace: Palace, name: str, limit: int, offset: int, turn: str | None) -> wire.Conversation:
    entries = told_log.of_conversation(palace.paths, name)
    with palace.store.read() as db:
        found, handoff = turns.of_conversation(db, name), recent.of_conversation(palace, db, name)
        learned = [*_memories(db, name), *_fixes(db, name)]
        if not (found or handoff or entries or learned):
            advice = "It may have been forgotten, or its transcript was never read. `cortex recent` lists them."
            raise CortexError("not_found", f"The palace holds nothing of that conversation. {advice}")
        if turn:
            key = drawers.by_id(db, turn)["key"]
            offset = next((at for at, one in enumerate(found) if key in one.keys), 0) // limit * limit
        page = whole(db, found[offset : offset + limit])
        title = (handoff and handoff["goal"]) or _opening(db, found)
        wings = [row["wing"] for one in found[-1:] for row in drawers.by_keys(db, one.keys).values()]
    times = [one.timestamp for one in found]
    starts = [iso(time) for time in sorted([*times[:1], *(entry.time for entry in entries[:1])])]
    wings += [one["wing"] for one in (handoff, *learned) if one] + [entry.wing for entry in entries]
    return {
        "id": name,
        "wing": wings[0],
        "title": title,
        "started_at": starts[0] if starts else handoff["timestamp"] if handoff else None,
        "handoff": handoff,
        "turns": page,
        "offset": offset,
        "total": len(found),
        "told": told.described(palace, entries),
        "told_at": [(bisect_left if inject.comes_first(one) else bisect_right)(times, one.time) for one in entries],
        "learned": learned,
    }


def _opening(db: sqlite3.Connection, found: list[turns.TurnKeys]) -> str:
    first = whole(db, [one for one in found if one.speaker == "user"][:1] or found[:1])
    return excerpt(first[0]["text"], _TITLE_CHARS) if first else "A conversation"


def newest(
    palace: Palace, db: sqlite3.Connection, wing: str, spans: Mapping[str, turns.ConversationSpan], limit: int
) -> list[wire.RecentConversation]:
    """Those of `recent`, and those that have no handoff, as a short one or a chat. Their `id` is empty."""
    found = {one["conversation"]: one for one in recent.of_wing(palace, db, wing, None, limit)}
    for name in set(sorted(spans, key=lambda name: -spans[name].last)[:limit]) - found.keys():
        found[name] = recent.of_conversation(palace, db, name) or {
            "id": "",
            "conversation": name,
            "wing": wing,
            "timestamp": iso(spans[name].last),
            "running": False,
            "goal": _opening(db, turns.of_conversation(db, name)),
            "latest": "",
            "outcome": "",
            "left": "",
            "files": [],
        }
    return sorted(found.values(), key=lambda one: datetime.fromisoformat(one["timestamp"]), reverse=True)[:limit]


def _memories(db: sqlite3.Connection, name: str) -> Iterator[wire.Lesson]:
    sql = """SELECT document FROM memories
             WHERE speaker NOT NULL AND (conversation = ? OR instr(evidence, ?)) ORDER BY key"""
    found = [memories.load(db, document) for document in column(db, sql, [name, json.dumps(name)])]
    ids = [stored.id for stored in found]
    nodes, stopped = memories.nodes(db, ids), dismissals.among(db, ids)
    for stored in found:
        first = next((saying["conversation"] for saying in stored.memory.evidence), name)
        node, accepted = nodes[stored.id], stored.memory.accepted
        yield wire.Lesson(**node, stop=stored.id, new=first == name, accepted=accepted, stopped=stored.id in stopped)


def _fixes(db: sqlite3.Connection, name: str) -> Iterator[wire.Lesson]:
    """The fixes that helped here. One is new if it was learned, and had helped nowhere before."""
    sql = """SELECT pattern, helped, min(timestamp) = (
                 SELECT min(timestamp) FROM occurrences WHERE pattern = own.pattern AND helped = own.helped)
             FROM occurrences AS own WHERE conversation = ? AND helped NOT NULL GROUP BY 1, 2 ORDER BY min(key)"""
    for pattern, mark, is_first in db.execute(sql, [name]).fetchall():
        stored = patterns.find(db, pattern)
        for fix in (fix for _, fix in patterns.fixes(db, pattern) if fix.mark == mark and stored):
            offer = told.offer_id(pattern, fix.text)
            node = memories.nodes(db, [pattern])[pattern]
            node["title"] = excerpt(pitfalls.in_short(fix), _LESSON_CHARS)
            is_stopped = bool(dismissals.among(db, [offer]))
            yield wire.Lesson(**node, new=bool(is_first and fix.learned), accepted=True, stopped=is_stopped, stop=offer)
