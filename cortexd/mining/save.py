"""Stores what a scan has read, under the miner's lock."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cortexd.common.masking import scrub
from cortexd.common.paths import printable
from cortexd.formats import readers
from cortexd.mining import save_turns, tombstones
from cortexd.mining.placement import Placer
from cortexd.mining.read import FileReading
from cortexd.store import absent_passages, drawer_writes, drawers, sources
from cortexd.store.database import scalar
from cortexd.store.documents import DocumentInfo, save_passages
from cortexd.text import note_dates
from cortexd.transcripts.turns import TranscriptTurn

MANUAL_PAGES = 100
_NO_TURNS = "a transcript without any turn"


@dataclass
class ScanCounts:
    changed: int = 0
    added: int = 0
    removed: int = 0
    repeated: int = 0
    """Passages of transcripts that another file had brought, or that were forgotten."""
    learned: int = 0
    unread_histories: dict[str, str] = field(default_factory=dict)
    """Why git could not read a folder's commits."""
    manuals: list[str] = field(default_factory=list)
    """Long PDFs that went into the recall layer."""
    ignored: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    paused: set[str] = field(default_factory=set)


class MinedTurns(NamedTuple):
    """The turns and tool calls in a newly mined part of an agent's transcript, each with its wing."""

    path: str
    source: int
    document: int
    starts_over: bool
    turns: list[tuple[TranscriptTurn, str]]
    rewound: list[int]
    """The keys of the drawers that the user has taken back."""


LearnCallback = Callable[[sqlite3.Connection, MinedTurns], int]
"""Learns from mined turns, and returns the number of new fixes."""


class ScanSaver:
    def __init__(self, source: sources.SourceRow, placer: Placer, counts: ScanCounts, learner: LearnCallback) -> None:
        self._learner = learner
        self._source = source
        self._placer = placer
        self._counts = counts
        self._previewed: set[object] = set()

    def save(self, db: sqlite3.Connection, reading: FileReading, now: int) -> bool:
        """Stores a reading. Returns False if it ran into a paused project; the rest is read after the pause."""
        said, paused = save_turns.outside_pauses(db, reading.said) if reading.said else ([], None)
        if paused:
            self._counts.paused.add(paused)
            reading = replace(reading, fingerprint=None, content_hash=reading.found_hash)
        # A file that can no longer be read keeps its drawers.
        document, transcript = db.execute(
            """INSERT INTO documents (path, source, fingerprint, content_hash, skip_reason)
               VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (path)
               DO UPDATE SET source = ?2, fingerprint = ?3, content_hash = ?4, skip_reason = ?5
               RETURNING key, transcript""",
            [printable(reading.path), self._source.key, reading.fingerprint, reading.content_hash, reading.skip_reason],
        ).fetchone()
        if reading.passages is not None:
            if reading.tombstones:
                reading.tombstones.follow(db, printable(reading.path))
            filing = self._filing(db, reading, now)
            added, removed = save_passages(db, document, reading.passages, filing, reading.first_line)
            if added and (absent := absent_passages.of_path(db, printable(reading.path))):
                new = [row for row in drawers.of_document(db, document) if row["id"] in added]
                absent_passages.hand_on(db, absent, new)
            self._counts.changed += 1
            self._counts.added += len(added)
            self._counts.removed += removed
            if added and self._source.layer == "recall" and (reading.passages[-1].page or 0) > MANUAL_PAGES:
                self._counts.manuals.append(printable(reading.path))
        elif reading.said:
            self._save_turns(db, document, transcript, replace(reading, said=said), now)
        elif reading.said is not None and not transcript and not reading.skip_reason:
            db.execute("UPDATE documents SET skip_reason = ? WHERE key = ?", [_NO_TURNS, document])
        return not paused

    def _save_turns(
        self, db: sqlite3.Connection, document: int, transcript: int, reading: FileReading, now: int
    ) -> None:
        if not transcript:  # another reader, or an import, had cut it in its own way
            self._counts.removed += drawer_writes.delete_documents(db, [document])
            db.execute("UPDATE documents SET length = 0 WHERE key = ?", [document])
        filed = list(self._filed(db, reading, now, claim=True))
        passages = save_turns.classify(db, document, filed, set())
        save_turns.append(db, document, passages.new, printable(reading.path))
        for stored, wanted, turn in passages.own:
            # A worktree that is gone no longer tells its project.
            if self._source.wing or stored["layer"] != wanted["layer"] or os.path.isdir(turn.folder or "/"):
                drawer_writes.update(db, stored, {name: wanted[name] for name in ("wing", "layer")})
        kind = sources.REPEATING_TRANSCRIPT if passages.elsewhere else sources.TRANSCRIPT
        db.execute("UPDATE documents SET transcript = max(transcript, ?) WHERE key = ?", [kind, document])
        self._counts.changed += reading.is_last
        self._counts.added += len(passages.new)
        self._counts.repeated += passages.elsewhere + passages.forgotten
        is_an_agents = reading.reader is not readers.CHAT_EXPORT
        steps = [(_unless_forgotten(db, one), filing.wing) for one, filing in filed if is_an_agents]
        turns = (one.turn for one, _ in filed)
        spans = [
            (one.rewinds_to, one.line, one.conversation if one.thread else None) for one in turns if one.rewinds_to
        ]
        rewound = [key for span in spans for key in drawer_writes.retract_lines(db, document, *span)]
        work = MinedTurns(printable(reading.path), self._source.key, document, reading.starts_over, steps, rewound)
        self._counts.learned += self._learner(db, work)

    def preview(self, db: sqlite3.Connection, reading: FileReading, now: int) -> list[str]:
        """The wing of each drawer that a reading would make."""
        if reading.said is None:
            return [self._placer.wing(db, reading.path, claim=False)] * len(reading.passages or [])
        document = scalar(db, "SELECT key FROM documents WHERE path = ?", [printable(reading.path)])
        reading = replace(reading, said=save_turns.outside_pauses(db, reading.said)[0])
        passages = save_turns.classify(db, document, self._filed(db, reading, now, claim=False), self._previewed)
        return [row["wing"] for row in (*passages.new, *(wanted for _, wanted, _ in passages.own))]

    def _filed(
        self, db: sqlite3.Connection, reading: FileReading, now: int, *, claim: bool
    ) -> Iterator[tuple[save_turns.TurnPassages, DocumentInfo]]:
        filings: dict[str | None, DocumentInfo] = {}
        for one in reading.said or []:
            if one.project not in filings:
                wing = self._placer.wing(db, reading.path, claim=claim, project=one.project, remote=one.turn.remote)
                filings[one.project] = DocumentInfo(
                    "", wing, save_turns.ROOM, self._source.layer, "conversation", reading.modified, now
                )
            yield one, filings[one.project]

    def _filing(self, db: sqlite3.Connection, reading: FileReading, now: int) -> DocumentInfo:
        placement = self._placer.place(reading.path)
        name = printable(os.path.basename(reading.path))
        dated_by = name if reading.reader.kind == "code" else reading.path  # code outlives its folder's date
        return DocumentInfo(
            id_seed=printable(reading.path),
            wing=self._placer.wing(db, reading.path, claim=True),
            room=placement.room,
            layer=self._source.layer,
            kind=reading.reader.kind,
            modified=reading.modified,
            now=now,
            dated=note_dates.of_path(dated_by, self._source.path),
            name=os.path.join(placement.folder, scrub(name)),
        )


def _unless_forgotten(db: sqlite3.Connection, said: save_turns.TurnPassages) -> TranscriptTurn:
    """A turn without its text if the user has forgotten that, so that nothing learned brings it back."""
    turn = said.turn
    if any(tombstones.covers_turn(db, passage.text) for passage in said.passages):
        return turn._replace(text="", step=turn.step and turn.step._replace(output=""))
    return turn
