"""The files that conversations edited and the commits that they ran, and the prompts that asked for those."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cortexd.store.documents import ID_CHARS
from cortexd.store.drawers import REMOVED
from cortexd.text import go_aheads, requests
from cortexd.text.overlap import words_of
from cortexd.text.passages import text_hash

_PROMPTS_TRIED = 20
_MIN_WORDS_OF_A_REQUEST = 4


class WorkStep(NamedTuple):
    mark: str
    conversation: str
    wing: str
    timestamp: int
    path: str | None
    subject: str | None = None
    ended_at: int | None = None


def owner_of(conversation: str) -> str:
    return text_hash(ascii(("work", conversation)))[:ID_CHARS]


def subject_mark(message: str) -> str:
    return text_hash(words_of(message.partition("\n")[0]))[:ID_CHARS]


def add(db: sqlite3.Connection, steps: Iterable[WorkStep], source: int | None) -> None:
    db.executemany(
        """INSERT INTO work_steps (mark, conversation, wing, timestamp, path, subject, ended_at, drawer, source)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (mark) DO NOTHING""",
        ((*step, owner_of(step.conversation), source) for step in steps),
    )


def of_stored_conversations(db: sqlite3.Connection, wing: str | None) -> Iterator[WorkStep]:
    sql = f"""SELECT {", ".join(WorkStep._fields)} FROM work_steps AS step WHERE (?1 IS NULL OR wing = ?1)
              AND (EXISTS (SELECT 1 FROM drawers WHERE conversation = step.conversation)
              OR EXISTS (SELECT 1 FROM memories WHERE conversation = step.conversation)) ORDER BY timestamp, mark"""
    return (WorkStep(*row) for row in db.execute(sql, [wing]))


def prompt_before(db: sqlite3.Connection, conversation: str, wing: str, time: int) -> sqlite3.Row | None:
    """The drawer that says what was being done at some time: the last real request, or else the handoff."""
    sql = f"""SELECT key, id, text, min(position) FROM drawers INDEXED BY turns_by_conversation
              WHERE conversation = ? AND wing = ? AND timestamp <= ? AND speaker IN ('user', 'script')
              AND stale != {REMOVED} AND heading = '' GROUP BY document, first_line
              ORDER BY timestamp DESC LIMIT {_PROMPTS_TRIED}"""
    prompts: list[sqlite3.Row] = db.execute(sql, [conversation, wing, time]).fetchall()
    sql = f"""SELECT drawers.key, id, text FROM memories CROSS JOIN drawers USING (document)
              WHERE memories.conversation = ? AND id = drawer AND kind = 'diary' AND +wing = ? AND stale != {REMOVED}"""
    found = next((row for row in prompts if _asks_for_something(row["text"].partition(": ")[2])), None)
    return found or db.execute(sql, [conversation, wing]).fetchone() or next(iter(prompts), None)


def _asks_for_something(text: str) -> bool:
    is_stock = text.startswith(("<", "[")) or go_aheads.is_only_a_go_ahead(text) or go_aheads.only_goes_on(text)
    return not is_stock and len(requests.significant_words(text)) >= _MIN_WORDS_OF_A_REQUEST
