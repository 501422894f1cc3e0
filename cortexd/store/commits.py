"""Stored commits. Each is a document, also one that gave no drawer, so that it is read once."""

import sqlite3
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from cortexd.common import commit_paths
from cortexd.store import absent_passages, drawer_writes, drawers
from cortexd.store.database import IN_LIST, as_list, column, scalar
from cortexd.store.documents import DocumentInfo, assign_ids, derived_columns, new_row, save_passages
from cortexd.text.commit_messages import are_repeats, has_a_body
from cortexd.text.passages import Passage

ROOM = "commits"
_OWN_REWRITE = 200
"""Up to this many new commits at once may be an amend or a squash. More are a pull or a first reading."""


class HistoryRow(NamedTuple):
    key: int
    source: int
    path: str
    ignore_files: str
    bookmark: str | None


class CommitPassages(NamedTuple):
    hash: str
    passages: list[Passage]
    filing: DocumentInfo
    files: Sequence[tuple[str, str | None]]
    """Each file's path, and the path that it was renamed from."""


def histories(db: sqlite3.Connection) -> list[HistoryRow]:
    return [HistoryRow(*row) for row in db.execute("SELECT * FROM histories ORDER BY path")]


def history_at(db: sqlite3.Connection, path: str) -> HistoryRow | None:
    row = db.execute("SELECT * FROM histories WHERE path = ?", [path]).fetchone()
    return row and HistoryRow(*row)


def save_history(db: sqlite3.Connection, source: int, path: str, ignore_files: Sequence[str], bookmark: str) -> int:
    sql = """INSERT INTO histories (source, path, ignore_files, bookmark) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT (path) DO UPDATE SET source = ?1, ignore_files = ?3, bookmark = ?4 RETURNING key"""
    return int(scalar(db, sql, [source, path, "\n".join(ignore_files), bookmark]))


def recipes(db: sqlite3.Connection, history: int) -> dict[str, str | None]:
    """How each stored commit was read, by its hash."""
    rows = db.execute("SELECT path, fingerprint FROM documents WHERE history = ?", [history])
    return {str(commit_paths.hash_in(path)): recipe for path, recipe in rows}


def adopt_imported(db: sqlite3.Connection, folder: str, wing: str, hashes: Collection[str]) -> None:
    """Takes the commits that an import brought from another clone as this one's."""
    sql = """SELECT key, path FROM documents WHERE source IS NULL AND instr(path, ?)
             AND EXISTS (SELECT 1 FROM drawers WHERE document = documents.key AND +wing = ?)"""
    imported = {commit_paths.hash_in(path): key for key, path in db.execute(sql, [commit_paths.MARK, wing])}
    moves = [(commit_paths.path_of(folder, commit), imported[commit]) for commit in hashes if commit in imported]
    db.executemany("UPDATE OR IGNORE documents SET path = ? WHERE key = ?", moves)


def remove(db: sqlite3.Connection, folder: str, hashes: Collection[str]) -> int:
    """Removes commits, and returns how many drawers they had."""
    paths = as_list(commit_paths.path_of(folder, commit) for commit in hashes)
    documents = column(db, f"SELECT key FROM documents WHERE path {IN_LIST}", [paths])
    count = drawer_writes.follow_files_out(db, documents)
    db.execute(f"DELETE FROM documents WHERE key {IN_LIST}", [as_list(documents)])
    return count


def save(db: sqlite3.Connection, history: HistoryRow, recipe: str, commits: Sequence[CommitPassages]) -> list[str]:
    """Stores commits, and returns the ids of their new drawers. An id follows from the author's date and the text."""
    paths = [commit_paths.path_of(history.path, commit.hash) for commit in commits]
    known = set(column(db, f"SELECT key FROM documents WHERE path {IN_LIST}", [as_list(paths)]))
    sql = """INSERT INTO documents (path, source, history, fingerprint, length) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (path) DO UPDATE SET source = ?2, history = ?3, fingerprint = ?4 RETURNING key"""
    documents, rows, added = [], list[dict[str, Any]](), []
    for path, (_, passages, filing, _) in zip(paths, commits, strict=True):
        length = sum(len(passage.text) for passage in passages)
        documents.append(document := scalar(db, sql, [path, history.source, history.key, recipe, length]))
        if document in known:
            added += save_passages(db, document, passages, filing)[0]
        else:
            rows += (
                new_row(document, one, filing, derived_columns(at, one, filing)) for at, one in enumerate(passages)
            )
    seeds = {document: commit.filing.id_seed for document, commit in zip(documents, commits, strict=True)}
    assign_ids(db, rows, lambda row: seeds[row["document"]])
    drawer_writes.insert(db, rows)
    _save_files(db, dict(zip(documents, commits, strict=True)))
    return [*added, *(row["id"] for row in rows)]


def _save_files(db: sqlite3.Connection, commits: dict[int, CommitPassages]) -> None:
    db.execute(f"DELETE FROM commit_files WHERE document {IN_LIST}", [as_list(commits)])
    sql = f"SELECT document, id FROM drawers WHERE document {IN_LIST} AND position = 0"
    ids = dict(db.execute(sql, [as_list(commits)]).fetchall())
    db.executemany(
        "INSERT INTO commit_files (document, drawer, timestamp, path, renamed_from) VALUES (?, ?, ?, ?, ?)",
        (
            (document, ids.get(document), commit.filing.modified, path, former)
            for document, commit in commits.items()
            for path, former in commit.files
            if former or commit.passages
        ),
    )


def hand_on_pins(db: sqlite3.Connection, new_ids: Sequence[str]) -> None:
    """Gives the pins and links of commits that were rewritten to those in their place.

    An amend and a rebase keep the author's date. A squash is among the few commits that have just come, and holds
    all of the old message.
    """
    sql = f"SELECT * FROM drawers WHERE id {IN_LIST}"
    recent = db.execute(sql, [as_list(new_ids if len(new_ids) <= _OWN_REWRITE else ())]).fetchall()
    for absent in absent_passages.of_path(db, None):
        sql = "SELECT * FROM drawers WHERE timestamp = ? AND +kind = 'commit'"
        squashes = [row for row in recent if absent_passages.is_part_of(absent, row["text"])]
        absent_passages.hand_on(db, [absent], [*db.execute(sql, [absent["timestamp"]]), *squashes])


def with_repeats(db: sqlite3.Connection, row: sqlite3.Row) -> list[int]:
    """The drawers of a commit, and of those that say the same: in another clone, or before or after a squash."""
    alike = db.execute("SELECT document, text, timestamp FROM drawers WHERE wing = ? AND room = ?", [row["wing"], ROOM])
    documents = {
        document
        for document, text, time in alike
        if are_repeats(row["text"], text) and (time == row["timestamp"] or has_a_body(text) or has_a_body(row["text"]))
    }
    return [
        one["key"] for document in sorted({row["document"], *documents}) for one in drawers.of_document(db, document)
    ]


def files_of(db: sqlite3.Connection, drawer: str, document: int) -> list[tuple[str, str | None]]:
    """The files of a commit, for its first drawer."""
    sql = "SELECT path, renamed_from FROM commit_files WHERE document = ? AND drawer = ? ORDER BY key"
    return [tuple(row) for row in db.execute(sql, [document, drawer])]
