"""Makes a document's drawers equal to its passages, touching only those that differ."""

import itertools
import json
import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cortexd.common.dates import DAY
from cortexd.store import absent_passages
from cortexd.store.database import IN_LIST, as_list, column, insert_rows, scalar, update_row
from cortexd.text.chapters import chapters, later_chapters
from cortexd.text.outline import collapse_spaces
from cortexd.text.passages import Passage, text_hash
from cortexd.text.words import as_label, extra_words, labels_in
from cortexd.wire import Kind, Layer

ID_CHARS = 12
_Row = dict[str, Any]


@dataclass(frozen=True)
class DocumentInfo:
    """What all passages of a document share."""

    id_seed: str
    wing: str
    room: str
    layer: Layer
    kind: Kind
    modified: int
    now: int
    dated: int | None = None
    """A date in the file's name."""
    name: str = ""
    tags: Sequence[str] = ()
    importance: float | None = None


def save_passages(
    db: sqlite3.Connection, document: int, passages: Sequence[Passage], filing: DocumentInfo, first_line: int = 1
) -> tuple[list[str], int]:
    """Saves a document's passages from a line on. Returns the new ids and the number removed.

    Unchanged text keeps its id.
    """
    sql = "SELECT position + 1 FROM drawers WHERE document = ? AND first_line < ? ORDER BY position DESC"
    start = (scalar(db, sql, [document, first_line]) or 0) if first_line > 1 else 0
    stored: dict[str, deque[sqlite3.Row]] = defaultdict(deque)
    sql = "SELECT * FROM drawers WHERE document = ? AND position >= ? ORDER BY position"
    for row in db.execute(sql, [document, start]):
        stored[row["text"]].append(row)
    replaced = sum(len(text) * len(rows) for text, rows in stored.items())

    new: list[_Row] = []
    in_chapters = later_chapters(start, passages, filing.id_seed) if start else chapters(passages, filing.id_seed)
    for position, (passage, chapter) in enumerate(zip(passages, in_chapters, strict=True), start):
        wanted = derived_columns(position, passage, filing)
        if stored[passage.text]:
            update_row(db, "drawers", stored[passage.text].popleft(), wanted)
        else:
            new.append(new_row(document, passage, filing, wanted) | {"chapter": chapter})

    removed = [row["key"] for rows in stored.values() for row in rows]
    if removed:
        absent_passages.note(db, removed)
        db.execute(f"DELETE FROM drawers WHERE key {IN_LIST}", [as_list(removed)])
    if new:
        assign_ids(db, new, lambda _: filing.id_seed)
        insert_rows(db, "drawers", new)
    length = sum(len(passage.text) for passage in passages)
    sql = "UPDATE documents SET length = iif(?, length - ?, 0) + ? WHERE key = ?"
    db.execute(sql, [start, replaced, length, document])
    return [row["id"] for row in new], len(removed)


def new_row(document: int, passage: Passage, filing: DocumentInfo, derived: _Row) -> _Row:
    importance = passage.importance if filing.importance is None else filing.importance
    fixed = {"document": document, "text": passage.text, "importance": importance}
    return {"timestamp": min(filing.modified, filing.now)} | derived | fixed


def passage_columns(position: int, passage: Passage) -> _Row:
    copied = {name: getattr(passage, name) for name in ("first_line", "last_line", "page", "heading", "plain")}
    return {"position": position, "vector_hash": text_hash(passage.plain), **copied}


def derived_columns(position: int, passage: Passage, filing: DocumentInfo) -> _Row:
    tags = list(dict.fromkeys([*filing.tags, *passage.tags]))
    columns = passage_columns(position, passage) | {
        "wing": filing.wing,
        "room": filing.room,
        "layer": filing.layer,
        "kind": filing.kind,
        "tags": json.dumps(tags, ensure_ascii=False),
        "extra_words": extra_words(passage.plain, [filing.name, *map(as_label, tags)]),
    }
    stated = passage.timestamp or filing.dated
    if stated and stated < filing.now + DAY:  # a date in the future is a plan, not a time of writing
        columns["timestamp"] = stated
    return columns


def reworded(drawer: _Row, text: str, heading: str, body: str | None = None) -> _Row:
    """A drawer's columns after words were erased from it. `body` is its text without a speaker's label."""
    if (text, heading) == (drawer["text"], drawer["heading"]):
        return drawer
    kept = drawer["plain"].removeprefix(drawer["heading"]) if text == drawer["text"] else collapse_spaces(body or text)
    plain = f"{heading}\n{kept.strip()}".strip() or text
    words = extra_words(plain, [labels_in(drawer["extra_words"])])
    indexed = {"plain": plain, "extra_words": words, "vector_hash": text_hash(plain)}
    return drawer | {"text": text, "heading": heading} | indexed


def assign_ids(db: sqlite3.Connection, rows: list[_Row], seed_of: Callable[[_Row], str]) -> None:
    """Derives ids from place and text, so that mining the same files gives the same drawers."""
    attempts: dict[tuple[str, str], Iterator[int]] = defaultdict(itertools.count)
    while rows:
        for row in rows:
            seed, text = seed_of(row), row["text"]
            row["id"] = text_hash(f"{seed}\0{next(attempts[seed, text])}\0{text}")[:ID_CHARS]
        taken = set(column(db, f"SELECT id FROM drawers WHERE id {IN_LIST}", [as_list(r["id"] for r in rows)]))
        rows = [row for row in rows if row["id"] in taken]
