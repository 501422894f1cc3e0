"""Stores the turns that the palace does not have yet, at a cost that does not grow with their file."""

import itertools
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cortexd.agents import environment
from cortexd.common.paths import PalacePaths
from cortexd.mining import pauses, tombstones
from cortexd.mining.legacy_turns import LegacyTurns
from cortexd.store import drawer_writes
from cortexd.store.database import scalar
from cortexd.store.documents import ID_CHARS, DocumentInfo, derived_columns
from cortexd.store.rows import Fields
from cortexd.text.chapters import MAX_CHAPTER_CHARS, chapter_key
from cortexd.text.passages import Passage, text_hash
from cortexd.transcripts.turns import TranscriptTurn

ROOM = "conversations"
_BREAK_SECONDS = 3 * 3600


class TurnPassages(NamedTuple):
    turn: TranscriptTurn
    passages: list[Passage]
    project: str | None
    """The turn's project, or None if it took place in no folder."""


@dataclass
class ClassifiedPassages:
    """Passages, by what the palace knows of them."""

    new: list[Fields] = field(default_factory=list)
    own: list[tuple[sqlite3.Row, Fields, TranscriptTurn]] = field(default_factory=list)
    """The passages stored under this file, each with the columns that it would get now."""
    elsewhere: int = 0
    forgotten: int = 0


def outside_pauses(db: sqlite3.Connection, said: Iterable[TurnPassages]) -> tuple[list[TurnPassages], str | None]:
    """The turns that were not said during a pause. It stops at a project that is paused now, and names it.

    A file of many conversations is read on, or one project's pause would hold up all others.
    """
    paused, silences = pauses.current(db), db.execute("SELECT * FROM silences").fetchall()
    kept: list[TurnPassages] = []
    for one in said:
        if one.project and one.turn.folder:
            is_paused = pauses.cover(db, paused, one.turn.folder, one.project)
            if is_paused and not one.turn.thread:
                return kept, one.project
            if is_paused or _was_silent(db, silences, one):
                continue
        kept.append(one)
    return kept, None


def _was_silent(db: sqlite3.Connection, silences: list[sqlite3.Row], said: TurnPassages) -> bool:
    time = said.turn.said_at or said.turn.around or 0
    silent = [row["project"] for row in silences if row["since"] <= time < (row["until"] or time + 1)]
    return bool(said.project and said.turn.folder and pauses.cover(db, silent, said.turn.folder, said.project))


def bar_undated(db: sqlite3.Connection, paths: PalacePaths, said: Sequence[TurnPassages]) -> None:
    """Shuts out for good a transcript that has no times, and was written to in a pause: nothing tells what was."""
    conversation = said[-1].turn.conversation if said and not any(one.turn.said_at for one in said) else None
    if conversation and _was_silent(db, db.execute("SELECT * FROM silences").fetchall(), said[-1]):
        environment.mark(paths, environment.PAUSED, conversation)


def classify(
    db: sqlite3.Connection, document: int | None, filed: Iterable[tuple[TurnPassages, DocumentInfo]], seen: set[object]
) -> ClassifiedPassages:
    """Sorts passages into new, stored and forgotten, and writes nothing. `seen` collects the new ones."""
    result, uncut = ClassifiedPassages(), LegacyTurns(db, document)
    for (turn, passages, _), filing in filed:
        for number, passage in enumerate(passages):
            row = {"timestamp": min(filing.modified, filing.now)} | derived_columns(0, passage, filing)
            row |= {"text": passage.text, "importance": passage.importance}
            row |= {"speaker": turn.voice, "conversation": turn.conversation}
            row["id"], stored = _identify(db, f"{turn.identity}\0{number}", passage.text)
            marks = {row["id"]}
            # A copy may have new ids. The same words, in the same second and wing, are the same turn.
            if turn.said_at:
                marks.add((turn.said_at, number, row["wing"], text_hash(passage.text)))
                if not stored and passage.text not in (earlier.text for earlier in passages[:number]):
                    stored = _same_turn(db, row)
            stored = stored or uncut.holder_of(row, turn)
            if stored and stored["document"] == document:
                result.own.append((stored, row, turn))
            elif stored or not seen.isdisjoint(marks):
                result.elsewhere += bool(stored)
            elif tombstones.covers_turn(db, passage.text) or uncut.may_be_forgotten(row, turn):
                result.forgotten += 1
            else:
                seen |= marks
                result.new.append(row)
    return result


def _identify(db: sqlite3.Connection, seed: str, text: str) -> tuple[str, sqlite3.Row | None]:
    """A passage's id, and its stored row if any. The id follows from the turn, so every copy finds the first."""
    for attempt in itertools.count():
        item_id = text_hash(ascii((seed, attempt, text)))[:ID_CHARS]
        stored = db.execute("SELECT * FROM drawers WHERE id = ?", [item_id]).fetchone()
        if stored is None or stored["text"] == text:
            break
    return item_id, stored


def _same_turn(db: sqlite3.Connection, row: Fields) -> sqlite3.Row | None:
    sql = """SELECT * FROM drawers INDEXED BY turns_by_time WHERE speaker NOT NULL
             AND timestamp = :timestamp AND vector_hash = :vector_hash AND text = :text AND wing = :wing"""
    twin: sqlite3.Row | None = db.execute(sql, row).fetchone()
    return twin


def append(db: sqlite3.Connection, document: int, rows: list[Fields], seed: str) -> None:
    if rows:
        drawer_writes.insert(db, list(_in_order(db, document, rows, seed)))
        length = sum(len(row["text"]) for row in rows)
        db.execute("UPDATE documents SET length = length + ? WHERE key = ?", [length, document])


def _in_order(db: sqlite3.Connection, document: int, rows: list[Fields], seed: str) -> Iterator[Fields]:
    """Gives rows their positions and chapters. A gap keeps two conversations from being neighbours."""
    last = db.execute("SELECT * FROM drawers WHERE document = ? ORDER BY position DESC LIMIT 1", [document]).fetchone()
    position, chapter = (last["position"], last["chapter"]) if last else (-2, None)
    length = scalar(db, "SELECT sum(length(text)) FROM drawers WHERE chapter = ?", [chapter]) or MAX_CHAPTER_CHARS
    for row in rows:
        goes_on = last is not None and last["conversation"] == row["conversation"]
        position += 1 if goes_on else 2
        if not goes_on or length >= MAX_CHAPTER_CHARS or abs(row["timestamp"] - last["timestamp"]) > _BREAK_SECONDS:
            chapter, length = chapter_key(seed, position), 0
        last, length = row, length + len(row["text"])
        yield row | {"document": document, "position": position, "chapter": chapter}
