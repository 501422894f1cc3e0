"""Reads what is new in OpenCode's database, which holds all of its conversations. It never writes there."""

import os
import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from cortexd.agents.fields import Record, json_record_in, record_in
from cortexd.common.limits import MAX_RECORD_BYTES
from cortexd.text.outline import SkipFileError, unreadable
from cortexd.transcripts import opencode
from cortexd.transcripts.agent_logs import TurnBatch
from cortexd.transcripts.turns import BATCH_CHARS, TranscriptState, TranscriptTurn

_MAX_UNFINISHED = 50
_UNDO_NOTICED = 100
"""How many messages back an undo is noticed."""
_DATA = f"CAST(iif(length(data) < {MAX_RECORD_BYTES}, data, '') AS BLOB)"


@dataclass
class DatabaseBookmark:
    time: int = 0
    """When the newest message that was seen was made."""
    row: int = 0
    """The highest rowid. An undo frees rowids, and an import brings old times, so neither will do alone."""
    unfinished: list[str] = field(default_factory=list)
    latest: dict[str, tuple[str, int]] = field(default_factory=dict)
    """The last messages that said something, each with its session and its place in that."""


def parse(path: str, start: DatabaseBookmark) -> Generator[TurnBatch]:
    # With no log beside it nobody has it open, and a plain read-only connection would create one.
    option = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{Path(path).as_uri()}?{option}", uri=True)) as db:
            db.row_factory, db.text_factory = sqlite3.Row, lambda text: text.decode(errors="replace")
            yield from _DatabaseReader(db, start).batches()
    except sqlite3.Error as error:
        if "no such" in str(error):
            raise SkipFileError("a database that holds no conversations of OpenCode") from error
        raise unreadable(f"SQLite says: {error}") from error


class _DatabaseReader:
    def __init__(self, db: sqlite3.Connection, start: DatabaseBookmark) -> None:
        self._db, self._start = db, start
        self._at = replace(start, unfinished=[], latest=dict(start.latest))
        self._skipped = 0

    def batches(self) -> Iterator[TurnBatch]:
        """Only the last batch moves the bookmark: the messages come by session, and not in the order of time."""
        if undone := list(self._undone()):  # apart, since new messages have taken their places
            yield TurnBatch(undone, None)
        turns: list[TranscriptTurn] = []
        for session, messages in groupby(self._new_messages(), lambda row: row["session_id"]):
            for turn in self._turns(session, list(messages)):
                turns.append(turn._replace(thread=f" {session}"))
                if len(turns) % 100 == 0 and sum(len(one.text) + 100 for one in turns) > BATCH_CHARS:
                    yield TurnBatch(turns, None)
                    turns = []
        at = self._at
        at.unfinished, at.latest = at.unfinished[-_MAX_UNFINISHED:], dict([*at.latest.items()][-_UNDO_NOTICED:])
        yield TurnBatch(turns, at, {"opencode": self._skipped})

    def _has(self, table: str, item: str) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM {table} WHERE id = ?", [item]).fetchone())

    def _undone(self) -> Iterator[TranscriptTurn]:
        """A rewind for each message that /undo has deleted. Those of a deleted session stay, as any transcript's."""
        for message, (session, line) in self._start.latest.items():
            if not self._has("message", message):
                del self._at.latest[message]
                if self._has("session", session):
                    rewind = self._state_of(session).turn("user", "", "", line + 1, None)
                    yield rewind._replace(rewinds_to=line, thread=f" {session}")

    def _new_messages(self) -> list[sqlite3.Row]:
        columns, start = "message.id, session_id, message.time_created", self._start
        self._at.row = self._db.execute("SELECT coalesce(max(rowid), 0) FROM message").fetchone()[0]
        sql = f"""SELECT {columns} FROM session CROSS JOIN message ON session_id = session.id
                  WHERE message.time_created > ?1 AND message.rowid <= min(?2, ?3)
                  UNION ALL SELECT {columns} FROM message WHERE rowid > ?2 AND rowid <= ?3 ORDER BY 3"""
        new = self._db.execute(sql, [start.time, start.row, self._at.row]).fetchall()
        self._at.time = max([start.time, *(row["time_created"] for row in new)])
        sql = f"SELECT {columns} FROM message WHERE id = ?"
        rows = [*(row for message in start.unfinished for row in self._db.execute(sql, [message])), *new]
        order = {session: rank for rank, session in enumerate(dict.fromkeys(row["session_id"] for row in rows))}
        return sorted(rows, key=lambda row: (order[row["session_id"]], row["time_created"], row["id"]))

    def _state_of(self, session: str) -> TranscriptState:
        row = dict(self._db.execute("SELECT * FROM session WHERE id = ?", [session]).fetchone() or {"id": session})
        permission = json_record_in(f'{{"rules": {row.get("permission") or "[]"}}}').get("rules")
        return opencode.state_of(row | {"parentID": row.get("parent_id"), "permission": permission})

    def _message(self, message: str) -> tuple[Record, list[Record]]:
        rows = self._db.execute(f"SELECT {_DATA}, time_created FROM message WHERE id = ?", [message]).fetchall()
        infos = ({"time": {"created": time}, **json_record_in(data.decode(errors="replace"))} for data, time in rows)
        parts = self._db.execute(f"SELECT {_DATA} FROM part WHERE message_id = ? ORDER BY id", [message])
        return next(infos, {}) | {"id": message}, [json_record_in(data.decode(errors="replace")) for (data,) in parts]

    def _turns(self, session: str, messages: list[sqlite3.Row]) -> Iterator[TranscriptTurn]:
        """A turn's line is its message's place in the session. A subagent's has none, and is never undone."""
        state = self._state_before(session, first := messages[0]["time_created"])
        sql = "SELECT count(*) FROM message WHERE session_id = ? AND time_created < ?"
        for place, row in enumerate(messages, self._db.execute(sql, [session, first]).fetchone()[0] + 1):
            info, parts = self._message(row["id"])
            if row is messages[-1] and not _is_finished(info, parts):
                self._at.unfinished.append(row["id"])
                continue
            self._skipped += opencode.not_understood(info, parts)
            turns = list(opencode.turns(info, parts, 0 if state.is_delegated else place, state))
            if any(turn.text and turn.line for turn in turns):
                self._at.latest[row["id"]] = session, place
            yield from turns

    def _state_before(self, session: str, time: int) -> TranscriptState:
        """A session's state, from the last prompt and the last answer that were read before."""
        state = self._state_of(session)
        sql = "SELECT id FROM message WHERE session_id = ? AND time_created < ? ORDER BY time_created DESC LIMIT 1"
        for (last,) in self._db.execute(sql, [session, time]).fetchall():
            message = self._message(last)
            for info, parts in (self._message(str(message[0].get("parentID"))), message):
                list(opencode.turns(info, parts, 0, state))
        return state


def _is_finished(info: Record, parts: list[Record]) -> bool:
    if info.get("role") == "assistant":
        return bool(record_in(info.get("time")).get("completed") or info.get("finish") or info.get("error"))
    return bool(parts)
