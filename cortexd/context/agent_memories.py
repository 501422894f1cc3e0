"""What an agent stores. It counts as the user's word only if it cites a turn in which they said so."""

import sqlite3
from dataclasses import replace
from itertools import groupby

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.phrases import excerpt
from cortexd.context import recent_turns
from cortexd.context.handoff import states_a_rule
from cortexd.memories import conventions, editing, recall
from cortexd.memories.extraction import flagging
from cortexd.memories.extraction.permissions import is_permission
from cortexd.memories.learning import TurnLearner
from cortexd.memories.records import DrawerFields, RecordLocation, new_location, write_memory
from cortexd.mining import named_files, projects
from cortexd.palace import Palace
from cortexd.store import links, memories, remarks
from cortexd.text import destructive
from cortexd.text.chunking import MAX_PASSAGE_CHARS
from cortexd.text.go_aheads import is_a_go_ahead
from cortexd.text.overlap import words_of
from cortexd.text.passages import text_hash
from cortexd.text.sentences import sentences
from cortexd.text.terms import is_negated, share_of, size_of, terms_of
from cortexd.transcripts.passages import without_label
from cortexd.transcripts.turns import TranscriptTurn

NUDGE = (
    "If the user's message sets a rule that should outlast this task, store it in one sentence, in their words, "
    "with cortex_project_memory_store."
)

_CITED_WITHIN_SECONDS = 3600
_IN_THEIR_WORDS = 0.7
_OF_A_FLAGGED_SENTENCE = 0.3
_UNCITED = "No recent turn of the user's says this, so it is kept as the agent's word, and waits in `cortex review`."


def is_worth_a_nudge(turn: TranscriptTurn) -> bool:
    if states_a_rule(turn.text):
        return True
    said = [sentence for sentence in sentences(turn.text) if not is_permission(sentence.text)]
    return flagging.chance(said, turn.occasion) >= flagging.STRONG


def _recent_turns(palace: Palace, db: sqlite3.Connection, wing: str) -> list[TranscriptTurn]:
    """What the user has just typed in a wing: as hooks brought it, and as it was mined for an agent without hooks."""
    since = palace.store.now() - _CITED_WITHIN_SECONDS
    sql = """SELECT * FROM drawers INDEXED BY turns_by_time WHERE speaker NOT NULL AND timestamp >= ?
             AND speaker = 'user' AND wing = ? AND NOT stale ORDER BY document, position"""
    mined = []
    for (conversation, line), rows in groupby(
        db.execute(sql, [since, wing]), lambda r: (r["conversation"], r["first_line"])
    ):
        passages = list(rows)
        text, time = "\n\n".join(without_label(row["text"]) for row in passages), passages[0]["timestamp"]
        mined.append(TranscriptTurn("user", text, "", line, time, time, conversation))
    live = [turn for its_wing, turn in list(palace.prompts) if its_wing == wing and (turn.said_at or 0) >= since]
    return sorted([*mined, *live], key=lambda turn: turn.said_at or 0)


def _supports(turn: TranscriptTurn, title: str) -> bool:
    """Whether a turn says what a title does. One that reads like a rule may have been put in other words."""
    ours, said = terms_of(title), [one.text for one in sentences(turn.text) if not is_permission(one.text)]
    theirs = terms_of(" ".join(said))
    clauses = [clause for one in said for clause in one.split(", ")]
    if share_of(ours, theirs) >= _IN_THEIR_WORDS and size_of(ours & theirs) >= min(2, size_of(ours)):
        return any(is_negated(clause) == is_negated(title) for clause in clauses if terms_of(clause) & ours)
    is_taken_up = any(share_of(terms_of(one) - {"use"}, ours) >= _OF_A_FLAGGED_SENTENCE for one in said)
    return is_taken_up and is_worth_a_nudge(turn)


def _cited(palace: Palace, edit: editing.MemoryEdit, folder: str | None) -> TranscriptTurn | None:
    title = edit.title or ""
    if is_permission(edit.text) or is_a_go_ahead(title) or destructive.is_advised_in(edit.text):
        return None
    with palace.store.read() as db:
        turns = _recent_turns(palace, db, projects.wing_for(db, edit.wing, folder, claim=False))
    supporting = [turn for turn in turns if _supports(turn, title)]
    return next(reversed(recent_turns.rememberable(palace, supporting, recent_turns.project_of(folder))), None)


def store(palace: Palace, edit: editing.MemoryEdit, folder: str | None, replaces: str | None) -> wire.Written:
    turn, files = _cited(palace, edit, folder), editing.files_of(palace, edit, folder)
    with palace.store.operation("add") as operation:
        db, now = operation.db, palace.store.now()
        wing = projects.wing_for(db, edit.wing, folder, claim=True)
        old = _replaced(db, replaces, wing) if replaces else None
        origin = memories.MemoryRow(accepted=False, speaker="agent")
        if turn:
            passage = excerpt(turn.text, MAX_PASSAGE_CHARS)
            origin = memories.MemoryRow(speaker="user", conversation=turn.conversation, passage=passage, is_cited=True)
        memory, label = editing.edited(origin, DrawerFields("memory", wing, now), edit)
        stored = _write(palace, db, memory, label, turn, old)
        named_files.save(db, stored.head["document"], files)
        notices = [*recall.masking_notices(edit.text, memory.text), *[_UNCITED] * (not stored.memory.accepted)]
        # A decision can go out of date in the course of the work. A rule changes only on the user's word.
        if old and old.id != stored.id and (stored.memory.accepted or old.head["kind"] != "convention"):
            links.add(db, stored.id, "supersedes", old.id, now)
        elif old and old.id != stored.id:
            notices.append(f"The convention {old.id} holds until the user says otherwise.")
        elif stored.memory.accepted and label.kind in conventions.REVERSIBLE:
            for other, is_sure in conventions.reversed_by(memory.title, conventions.in_force(db, wing, now)):
                if is_sure and other.id != stored.id:
                    links.add(db, stored.id, "supersedes", other.id, now)
        operation.summary = f"An agent stored the {label.kind} {stored.id} in the wing {wing}"
    return editing.written(palace, operation, RecordLocation(stored.id, stored.head["document"]), wing, notices)


def _replaced(db: sqlite3.Connection, prefix: str, wing: str) -> memories.StoredMemory:
    old = memories.by_id(db, prefix)
    if old.head["wing"] != wing:
        raise CortexError("invalid", f"{old.id} belongs to the project {old.head['wing']}. Replace it from there.")
    return old


def _write(
    palace: Palace,
    db: sqlite3.Connection,
    memory: memories.MemoryRow,
    label: DrawerFields,
    turn: TranscriptTurn | None,
    old: memories.StoredMemory | None,
) -> memories.StoredMemory:
    """Writes the memory. It takes the place of what cortexd itself makes of the cited turn, so that one stands."""
    now, raw = palace.store.now(), None
    if turn and label.kind in conventions.REVERSIBLE:
        TurnLearner(palace, db, label.wing).learn([turn])
        of_the_turn = (one for one in remarks.of_conversation(db, turn.conversation or "") if one.memory)
        made = (memories.find(db, one.memory) for one in of_the_turn if one.turn == text_hash(turn.text)[:16])
        alike = (one for one in made if one and terms_of(one.memory.title) & terms_of(memory.title))
        raw = next(
            (one for one in alike if one.memory.speaker and not (one.memory.is_cited or one.memory.confirmed)), None
        )
    known = conventions.in_force(db, label.wing, now, [kind for kind in conventions.KINDS if kind == label.kind])
    twin = next((one for one in known if words_of(one.memory.text) == words_of(memory.text)), None)
    if twin and twin != raw and (twin.memory.accepted or not turn) and not (old and old.id == twin.id and turn):
        conventions.strengthen(db, twin, now, accepted=bool(turn))
        return twin
    raw = raw or twin
    place = RecordLocation(raw.id, raw.head["document"]) if raw else new_location(db)
    if raw:
        kept = {name: getattr(raw.memory, name) for name in ("mentions", "evidence", "everywhere")}
        memory = replace(memory, **kept)
    write_memory(db, place, memory, label, now)
    if turn:
        talk = turn.conversation or ""
        saying = memories.Saying(conversation=talk, lineage=turn.lineage or talk, timestamp=now, branch=turn.branch)
        conventions.add_evidence(db, memories.load(db, place.document), [saying])
    return memories.load(db, place.document)
