"""Reads typed memories. A plain note is one too, of the kind `memory`."""

import json
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypedDict

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.metadata import as_json
from cortexd.common.phrases import excerpt
from cortexd.store import drawers
from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.store.drawers import Filters

RATIONALE = "Rationale"
"""The label of the section that says why."""

TITLE_CHARS = 80


class Saying(TypedDict):
    """A conversation in which the user said a memory, and when they last did. Forks share a `lineage`."""

    conversation: str
    lineage: str
    timestamp: int
    branch: str | None


@dataclass(frozen=True)
class MemoryRow:
    """What a row of `memories` holds."""

    title: str = ""
    content: str = ""
    sections: Mapping[str, str] = field(default_factory=dict)
    status: str | None = None
    category: wire.Category | None = None
    mentions: int = 1
    accepted: bool = True
    speaker: wire.Speaker | None = None
    conversation: str | None = None
    passage: str | None = None
    metadata: Mapping[str, Any] = field(default_factory=dict)
    evidence: Sequence[Saying] = ()
    is_cited: bool = False
    confirmed: bool = False
    everywhere: bool = False
    promoted_at: int | None = None
    promoted_to: str | None = None

    @property
    def is_candidate(self) -> bool:
        """Whether the user said it, and it has yet to show that it lasts."""
        return self.speaker == "user" and not self.accepted

    @property
    def text(self) -> str:
        sections = (f"{label}: {body}" for label, body in self.sections.items())
        return "\n\n".join(filter(None, [self.title, self.content, *sections]))

    @property
    def name(self) -> str:
        return self.title or excerpt(self.text, TITLE_CHARS)

    @property
    def rationale(self) -> str | None:
        return next((body for label, body in self.sections.items() if label.lower() == RATIONALE.lower()), None)

    def columns(self) -> dict[str, object]:
        sections = json.dumps(self.sections, ensure_ascii=False)
        as_text = {"sections": sections, "metadata": as_json(self.metadata), "evidence": json.dumps(self.evidence)}
        return vars(self) | as_text


@dataclass(frozen=True)
class StoredMemory:
    memory: MemoryRow
    passages: Sequence[sqlite3.Row]
    updated_at: int

    @property
    def head(self) -> sqlite3.Row:
        return self.passages[0]

    @property
    def id(self) -> str:
        return str(self.head["id"])

    @property
    def keys(self) -> list[int]:
        return [passage["key"] for passage in self.passages]


def load(db: sqlite3.Connection, document: int) -> StoredMemory:
    passages = drawers.of_document(db, document)
    row = db.execute("SELECT * FROM memories WHERE document = ?", [document]).fetchone()
    if row is None:
        return StoredMemory(MemoryRow(content=_joined(passages)), passages, passages[0]["timestamp"])
    fields = {name: row[name] for name in MemoryRow.__dataclass_fields__}
    fields |= {name: json.loads(row[name]) for name in ("sections", "metadata", "evidence")}
    fields |= {name: bool(row[name]) for name in ("accepted", "is_cited", "confirmed", "everywhere")}
    return StoredMemory(MemoryRow(**fields), passages, row["updated_at"])


def _joined(passages: Sequence[sqlite3.Row]) -> str:
    """The text of a note from its passages. Line numbers tell most of the white space that the cuts dropped."""
    pieces = [passages[0]["text"]]
    for before, after in pairwise(passages):
        has_spaces = re.search(r"\s", before["text"] + after["text"])
        pieces += ["\n" * (after["first_line"] - before["last_line"]) or (" " if has_spaces else ""), after["text"]]
    return "".join(pieces)


def by_id(db: sqlite3.Connection, prefix: str) -> StoredMemory:
    row = drawers.by_id(db, prefix)
    if row["path"] is None and row["kind"] in drawers.MEMORY_KINDS:
        return load(db, row["document"])
    what, change = f"a passage of {row['path'] or 'a document'}", "edit the file"
    if row["kind"] == "fact":
        what, change = "a fact", "run `cortex kg invalidate`"
    elif row["kind"] == "pattern":
        what, change = "an error pattern", "run `cortex evolve`"
    advice = f"`cortex get` shows it; to change it, {change}."
    raise CortexError("not_found", f"{row['id']} is {what}, and no memory. {advice}")


def matching(db: sqlite3.Connection, filters: Filters) -> list[int]:
    """The documents of the memories that pass the filters, newest first."""
    condition, parameters = filters.sql()
    sql = f"SELECT document FROM drawers WHERE {condition} GROUP BY 1 ORDER BY max(timestamp) DESC, document DESC"
    return column(db, sql, parameters)


def of_kind(db: sqlite3.Connection, wing: str, kind: wire.MemoryKind, *, stale: bool = False) -> list[StoredMemory]:
    """A wing's memories of one kind, newest first."""
    return [load(db, key) for key in matching(db, Filters(wing=wing, kind=kind, stale=stale, only_memories=True))]


def for_a_briefing(db: sqlite3.Connection, wing: str) -> list[sqlite3.Row]:
    """A few columns of the memories that hold in a wing, without the dismissed. The strongest come first."""
    sql = """SELECT id, document, kind, status, accepted, title, content, sections,
                    pinned OR confirmed OR memories.speaker IS NULL AS is_chosen, promoted_to, wing,
                    max(updated_at, coalesce(accessed_at, 0)) AS used_at, json_array_length(evidence) AS conversations
             FROM memories CROSS JOIN drawers USING (document)
             WHERE id = drawer AND (+wing = ? OR everywhere) AND NOT stale AND id NOT IN (SELECT item FROM dismissals)
             AND kind IN ('convention', 'decision', 'task')
             ORDER BY pinned DESC, importance DESC, mentions DESC, timestamp DESC, document DESC"""
    return db.execute(sql, [wing]).fetchall()


def with_a_speaker(db: sqlite3.Connection, wing: str | None, *, stale: bool = False) -> list[sqlite3.Row]:
    """The rows of the memories that came from a conversation, each with its kind and wing. Newest first."""
    sql = """SELECT memories.*, id, kind, wing, stale FROM memories CROSS JOIN drawers USING (document)
             WHERE memories.speaker NOT NULL AND id = drawer AND (?1 IS NULL OR +wing = ?1) AND (?2 OR NOT stale)
             ORDER BY updated_at DESC, document DESC"""
    return db.execute(sql, [wing, stale]).fetchall()


def find(db: sqlite3.Connection, item_id: str | None) -> StoredMemory | None:
    document = scalar(db, "SELECT document FROM memories WHERE drawer = ?", [item_id])
    return None if document is None else load(db, document)


def unaccepted(db: sqlite3.Connection, ids: Iterable[str]) -> set[str]:
    return set(column(db, f"SELECT drawer FROM memories WHERE NOT accepted AND drawer {IN_LIST}", [as_list(ids)]))


def stands_for(db: sqlite3.Connection, wing: str, turn: str) -> bool:
    """Whether a memory came of a turn, and is told, has ended or was dismissed. The turn is then not told."""
    sql = """SELECT 1 FROM memories CROSS JOIN drawers USING (document)
             WHERE memories.speaker = 'user' AND (instr(lower(?1), lower(title)) OR instr(passage, ?1)) AND id = drawer
             AND +wing = ?2 AND (accepted OR stale OR id IN (SELECT item FROM dismissals)
             OR id IN (SELECT to_id FROM links WHERE type = 'supersedes'))"""
    return db.execute(sql, [" ".join(turn.split()), wing]).fetchone() is not None


def _name_before(file: str | None) -> str:
    """The start of a piece of code seldom tells where it is from."""
    return f"{file.rpartition('/')[2]}: " if file else ""


def nodes(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, wire.Node]:
    sql = f"""SELECT id, kind, wing, stale, text, title, status,
              iif(kind = 'code', (SELECT path FROM documents WHERE documents.key = document), NULL) AS file,
              coalesce(drawers.conversation, memories.conversation) AS conversation,
              EXISTS (SELECT 1 FROM links JOIN drawers AS newer ON newer.id = from_id
                  WHERE to_id = drawers.id AND type = 'supersedes' AND NOT EXISTS (
                      SELECT 1 FROM facts WHERE drawer = from_id AND valid_from > CAST(strftime('%s') AS INTEGER))
              ) AS superseded FROM drawers
              LEFT JOIN memories USING (document) WHERE id {IN_LIST} ORDER BY timestamp, document"""
    return {
        row["id"]: {
            "id": row["id"],
            "kind": row["kind"],
            "title": row["title"] or excerpt(_name_before(row["file"]) + row["text"], TITLE_CHARS),
            "status": row["status"],
            "wing": row["wing"],
            "conversation": row["conversation"],
            "stale": bool(row["stale"]),
            "superseded": bool(row["superseded"]),
        }
        for row in db.execute(sql, [as_list(ids)])
    }
