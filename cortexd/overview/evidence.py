"""The turns that a memory or a pattern was learned from."""

import sqlite3
from collections.abc import Iterator, Sequence

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.lazy_regex import regex
from cortexd.palace import Palace
from cortexd.store import drawers, memories, remarks, turns
from cortexd.store.database import scalar
from cortexd.text.terms import Terms, share_of, terms_of
from cortexd.transcripts.passages import without_label

_SECONDS_APART = 120
"""A hook and the transcript date one turn a little differently."""
_THE_SAME = 0.6
_QUOTED_CHARS = 320
_SENTENCE = regex(r"\S.*?(?:[.!?](?=\s)|。|(?=\n)|$)")


def evidence(palace: Palace, ids: Sequence[str], limit: int) -> wire.Evidence:
    with palace.store.read() as db:
        return {"turns": {item_id: _of(db, item_id, limit) for item_id in ids}}


def _of(db: sqlite3.Connection, item_id: str, limit: int) -> list[wire.StoredTurn]:
    """One turn for each of the newest conversations, oldest first."""
    stored = memories.find(db, item_id)
    return list(_sayings(db, stored, limit) if stored else _failures(db, item_id, limit))


def whole(db: sqlite3.Connection, found: Sequence[turns.TurnKeys]) -> list[wire.StoredTurn]:
    rows = drawers.by_keys(db, (key for turn in found for key in turn.keys))
    return [
        {
            "id": (first := rows[turn.keys[0]])["id"],
            "conversation": first["conversation"],
            "speaker": first["speaker"],
            "text": "\n\n".join(without_label(rows[key]["text"]) for key in turn.keys),
            "timestamp": iso(turn.timestamp),
        }
        for turn in found
    ]


def _turn_with(
    db: sqlite3.Connection, words: str, speaker: str, conversation: str, time: int
) -> wire.StoredTurn | None:
    """The turn at about that time which holds these words."""
    near = turns.of_conversation(db, conversation, (time - _SECONDS_APART, time + _SECONDS_APART))
    near = sorted((turn for turn in near if turn.speaker == speaker), key=lambda turn: abs(turn.timestamp - time))
    terms = terms_of(words)
    found = next((turn for turn in whole(db, near) if share_of(terms, terms_of(turn["text"])) >= _THE_SAME), None)
    return found and {**found, "text": _part_with(terms, found["text"])}


def _part_with(terms: Terms, text: str) -> str:
    """Of a long turn, the sentence that says it and what follows."""
    best = max(_SENTENCE.finditer(text), key=lambda sentence: share_of(terms, terms_of(sentence[0])), default=None)
    return _quoted(text, best.start() if best and best.end() > _QUOTED_CHARS else 0)


def _quoted(text: str, start: int = 0) -> str:
    if len(text) <= _QUOTED_CHARS:
        return text
    return "… " * (start > 0) + text[start : start + _QUOTED_CHARS].strip() + " …" * (start + _QUOTED_CHARS < len(text))


def _only_the_words(
    db: sqlite3.Connection, words: str, speaker: wire.Voice, conversation: str, time: int
) -> wire.StoredTurn:
    """It names no conversation of which there is nothing to show, as one that only `evolve` was told of."""
    sql = "SELECT 1 FROM drawers WHERE conversation = ?1 UNION ALL SELECT 1 FROM memories WHERE conversation = ?1"
    known = conversation if scalar(db, sql, [conversation]) else None
    return {"id": None, "conversation": known, "speaker": speaker, "text": _quoted(words), "timestamp": iso(time)}


def _sayings(db: sqlite3.Connection, stored: memories.StoredMemory, limit: int) -> Iterator[wire.StoredTurn]:
    memory = stored.memory
    if stored.head["kind"] == "diary" and memory.conversation:
        typed = [turn for turn in turns.of_conversation(db, memory.conversation) if turn.speaker == "user"]
        for opening in whole(db, typed[:1]):
            yield {**opening, "text": _quoted(opening["text"])}
    if not (memory.speaker and memory.passage):
        return
    # Each conversation had its own words for it. They are kept for a while.
    as_said = {remark.conversation: remark.text for remark in remarks.of_memory(db, stored.id)}
    as_said.setdefault(memory.conversation or "", memory.passage)
    sayings = [(saying["conversation"], saying["timestamp"]) for saying in memory.evidence]
    for conversation, time in sayings[-limit:] or [(memory.conversation or "", stored.head["timestamp"])]:
        words = as_said.get(conversation)
        if turn := _turn_with(db, words or memory.title, memory.speaker, conversation, time):
            yield turn
        elif words:
            yield _only_the_words(db, words, memory.speaker, conversation, time)


def _failures(db: sqlite3.Connection, pattern: str, limit: int) -> Iterator[wire.StoredTurn]:
    sql = """SELECT conversation, min(timestamp), error FROM occurrences JOIN patterns ON drawer = pattern
             WHERE pattern = ? AND conversation NOT NULL AND ending IS NOT 'flaky'
             GROUP BY coalesce(lineage, conversation) ORDER BY 2 DESC LIMIT ?"""
    for conversation, time, error in reversed(db.execute(sql, [pattern, limit]).fetchall()):
        turn = _turn_with(db, error, "tool", conversation, time)
        yield turn or _only_the_words(db, error, "tool", conversation, time)
