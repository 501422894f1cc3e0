"""The items on what was said: by the user, or by an agent that stored it without their word."""

import json
import sqlite3
from collections.abc import Iterator
from functools import lru_cache, partial

from cortexd import wire
from cortexd.common.paths import PalacePaths
from cortexd.common.phrases import counted
from cortexd.memories.conventions import is_in_its_file
from cortexd.memories.extraction import flagging
from cortexd.review.items import WEAK, Waiting, day, guard_action, item, quoted, with_promotion
from cortexd.store import links, memories, remarks
from cortexd.text.overlap import words_of
from cortexd.text.sentences import sentences

_QUOTED_TURNS = 3
_CANDIDATES_CACHED = 5000
_RULE_CHARS = 200
"""What is longer is mostly a task."""
_WORTH_ASKING = 0.5
"""The chance of lasting from which a candidate is listed without --all."""


def items(paths: PalacePaths, db: sqlite3.Connection, wing: str | None, now: int) -> Iterator[Waiting]:
    rows = [row for row in memories.with_a_speaker(db, wing) if not row["confirmed"]]
    superseded = links.successors(db, (row["id"] for row in rows), now)
    for row in rows:
        is_a_rule = row["kind"] in ("convention", "decision") or (row["kind"], row["speaker"]) == ("memory", "user")
        if not is_a_rule or row["id"] in superseded or is_in_its_file(row["id"], row["promoted_to"]):
            continue
        if row["speaker"] == "user" or row["accepted"]:
            yield Waiting(row["id"], "said", row["wing"], _priority(row), partial(_said, paths, db, row["document"]))
        else:  # one that an agent only said in passing is a weak candidate
            priority = 0 if row["passage"] else 55
            yield Waiting(row["id"], "stored", row["wing"], priority, partial(_stored, db, row["document"]))


def _priority(row: sqlite3.Row) -> float:
    if (conversations := len(json.loads(row["evidence"]))) > 1:
        return 100 + conversations
    return 60 if row["accepted"] else _priority_of_a_candidate(row["title"])


@lru_cache(_CANDIDATES_CACHED)
def _priority_of_a_candidate(title: str) -> float:
    chance = flagging.chance(list(sentences(title)), "follow-up")
    is_worth_asking = chance >= _WORTH_ASKING and len(title) <= _RULE_CHARS
    return round(chance + (30 if is_worth_asking else WEAK - 1), 3)


def _said(paths: PalacePaths, db: sqlite3.Connection, document: int) -> wire.ReviewItem:
    stored = memories.load(db, document)
    memory, wing, conversations = stored.memory, stored.head["wing"], max(1, len(stored.memory.evidence))
    actions = {
        "Keep it in the briefing" if memory.accepted else "Tell it to agents": f"cortex review accept {stored.id}"
    }
    actions |= guard_action(db, stored.id, wing) if memory.accepted else {}
    text = " | ".join([memory.title, *(f"{label}: {body}" for label, body in memory.sections.items())])
    lead = "You keep saying" if conversations > 1 else "You said"
    entry = item(stored.id, "said", wing, text, lead, list(_evidence(db, stored)), actions)
    return {**with_promotion(paths, db, entry, is_first=memory.accepted), "conversations": conversations}


def _evidence(db: sqlite3.Connection, stored: memories.StoredMemory) -> Iterator[str]:
    memory = stored.memory
    times = [saying["timestamp"] for saying in memory.evidence] or [stored.head["timestamp"]]
    when = " to ".join(dict.fromkeys(map(day, (min(times), max(times)))))
    standing = "Agents are told of it." if memory.accepted else "Agents are not told of it."
    yield f"Said in {counted(len(times), 'conversation')} of {quoted(stored.head['wing'])}, {when}. {standing}"
    turns = {words_of(remark.text): remark for remark in remarks.of_memory(db, stored.id)}
    others = [one for words, one in turns.items() if words != words_of(memory.title)]
    yield from (f"{day(one.said_at)}: {quoted(one.text)}" for one in others[-_QUOTED_TURNS:])
    if not others and memory.passage and len(memory.passage) > len(memory.title) + 20:
        yield f"{day(times[0])}: {quoted(memory.passage)}"
    if len(times) == 1 and (act := next((one.act for one in turns.values() if one.act), None)):
        yield f"The agent's last step before it: {quoted(act)}"


def _stored(db: sqlite3.Connection, document: int) -> wire.ReviewItem:
    stored = memories.load(db, document)
    wing, is_in_passing = stored.head["wing"], bool(stored.memory.passage)
    evidence = [f"{day(stored.head['timestamp'])}, in {quoted(wing)}. No turn of yours says it."]
    actions = {"Make it your word": f"cortex review accept {stored.id}"}
    lead = "An agent said" if is_in_passing else "An agent stored"
    return item(stored.id, "stored", wing, stored.memory.title, lead, evidence, actions)
