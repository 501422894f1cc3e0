"""Learns from stored conversations as the hooks would have: when they are mined, and once after an upgrade."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby

from cortexd.context import work_log
from cortexd.context.handoff import HandoffWriter
from cortexd.evolution import corrections
from cortexd.evolution.learning import learn_fixes
from cortexd.memories import derived
from cortexd.memories.learning import TurnLearner
from cortexd.mining.save import MinedTurns
from cortexd.palace import Palace
from cortexd.store import drawers
from cortexd.store.database import scalar
from cortexd.store.store import get_meta
from cortexd.transcripts.passages import without_label
from cortexd.transcripts.turns import TranscriptState, TranscriptTurn, split_rewound
from cortexd.upgrade import notice

_DUE = "unlearned"


def learn_from_transcript(palace: Palace, db: sqlite3.Connection, work: MinedTurns) -> int:
    """Learns from a newly mined part of a transcript, and returns how many fixes it learned."""
    standing = {id(turn) for turn in split_rewound(turn for turn, _ in work.turns)[0]}
    derived.take_back(db, derived.WithdrawnTurns.of(drawers.by_keys(db, work.rewound).values()))
    learn_from_turns(palace, db, (pair for pair in work.turns if id(pair[0]) in standing), work.source)
    work_log.note(palace, db, work.turns, work.source)
    return learn_fixes(palace, db, work)


def learn_from_turns(
    palace: Palace, db: sqlite3.Connection, filed: Iterable[tuple[TranscriptTurn, str]], source: int | None
) -> None:
    settings, places = palace.settings.project_memory, defaultdict(list)
    asked_in: dict[str | None, str] = {}
    for turn, wing in filed:
        if turn.voice == "user":
            asked_in[turn.conversation] = wing
        # An answer belongs where its prompt was given. A subagent's transcript has no prompts of the user's.
        if turn.conversation and not turn.is_delegated:
            places[turn.conversation, asked_in.get(turn.conversation, wing)].append(turn)
    for (conversation, wing), turns in places.items():
        if settings.enabled and settings.auto_extract and any(turn.voice == "user" for turn in turns):
            TurnLearner(palace, db, wing, source, is_old=True).learn(turns)
        if settings.diary:
            HandoffWriter(palace, db, wing, conversation, source).update(turns)


def catch_up_if_due(palace: Palace) -> None:
    """Learns from the conversations that an earlier release has stored. Safe to repeat if it is cut short."""
    with palace.store.read() as db:
        if get_meta(db, _DUE) is None:
            return
        sql = """SELECT documents.key, source, content_hash FROM documents JOIN drawers ON document = documents.key
                 WHERE transcript AND speaker NOT NULL GROUP BY 1 ORDER BY min(timestamp)"""
        transcripts, before = db.execute(sql).fetchall(), _learned(db)
    for transcript in transcripts:
        if state := _state_of(transcript["content_hash"]):
            with palace.miner.lock, palace.store.write() as db:
                learn_from_turns(palace, db, _stored_turns(db, transcript["key"], state), transcript["source"])
    with palace.store.write() as db:
        corrections.keep_dismissals(db)
        if found := _learned(db) - before:
            notice.add(
                palace.paths, f"Your stored conversations gave {found:,} rules and candidates. See `cortex review`."
            )
        db.execute("DELETE FROM meta WHERE name = ?", [_DUE])


def _learned(db: sqlite3.Connection) -> int:
    return int(scalar(db, "SELECT count(*) FROM memories WHERE speaker = 'user'"))


def _state_of(content_hash: str | None) -> TranscriptState | None:
    """How far an agent's transcript was read. A chat export has no such state."""
    with suppress(ValueError, TypeError, KeyError):
        return TranscriptState(**json.loads((content_hash or "").partition(":")[2])["session"])
    return None


def _stored_turns(db: sqlite3.Connection, document: int, read: TranscriptState) -> Iterator[tuple[TranscriptTurn, str]]:
    sql = f"""SELECT * FROM drawers WHERE document = ? AND speaker NOT NULL AND stale != {drawers.REMOVED}
              ORDER BY position"""
    state = TranscriptState(origin=read.origin, folder=read.folder)
    rows = db.execute(sql, [document]).fetchall()
    if not any(row["speaker"] in ("user", "script") for row in rows):
        return
    for (line, voice), passages in groupby(rows, lambda row: (row["first_line"], row["speaker"])):
        first, *rest = passages
        state.conversation, text = (
            first["conversation"],
            "\n\n".join(without_label(row["text"]) for row in (first, *rest)),
        )
        yield from ((turn, first["wing"]) for turn in state.parts(voice, text, "", line, first["timestamp"]))
