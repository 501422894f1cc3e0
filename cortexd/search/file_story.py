"""What the palace holds on a file or folder, under each name that it has had."""

import math
import os
import sqlite3
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cortexd.common import commit_paths, remote_paths
from cortexd.common.masking import scrub
from cortexd.common.paths import is_within
from cortexd.mining import projects
from cortexd.store import commits, sources, wings
from cortexd.store.database import IN_LIST, as_list, column, under
from cortexd.text.file_mentions import speaks_of

_MAX_NAMES = 2000


class PathInTime(NamedTuple):
    """A path from the top of the project, and the time in which it meant this file."""

    path: str
    since: float = 0
    until: float = math.inf

    def sql(self, table: str) -> tuple[str, list[object]]:
        condition, bounds = under(f"{table}.path", self.path) if self.path else (f"{table}.path NOT NULL", [])
        return f"{condition} AND +{table}.timestamp BETWEEN ? AND ?", [*bounds, self.since, self.until]


class FileStory:
    def __init__(self, db: sqlite3.Connection, path: str) -> None:
        self._db, self._path = db, path
        is_local = remote_paths.is_local()
        self.exists, self.is_folder = is_local and os.path.lexists(path), is_local and os.path.isdir(path)
        folder = path if self.is_folder else os.path.dirname(path)
        known = (row.project for row in wings.folders(db) if row.project != "/" and is_within(path, row.project))
        self.top = projects.checkout_of(folder) or max(known, key=len, default=folder)
        self.relative = "" if path == self.top else scrub(os.path.relpath(path, self.top))
        self.wing = projects.wing_for(db, None, folder if projects.checkout_of(folder) else self.top, claim=False)
        source = sources.owner(sources.active(db), path)
        self._wings = as_list({self.wing, source and source.wing} - {None})

    @cached_property
    def _histories(self) -> str:
        db, every = self._db, commits.histories(self._db)
        return as_list(one.key for one in every if projects.wing_for(db, None, one.path, claim=False) == self.wing)

    def _changes(self, condition: str, parameters: list[object]) -> list[sqlite3.Row]:
        """Rows of `commit_files` of this project, newest first. Imported commits have no history."""
        sql = f"""SELECT changed.* FROM commit_files AS changed CROSS JOIN documents ON documents.key = document
                  WHERE {condition} AND (+history {IN_LIST} OR history IS NULL AND EXISTS (
                      SELECT 1 FROM drawers WHERE drawers.document = changed.document AND +wing {IN_LIST}))
                  ORDER BY changed.timestamp DESC"""
        return self._db.execute(sql, [*parameters, self._histories, self._wings]).fetchall()

    def _renamed_away(self, path: str, before: float = math.inf) -> sqlite3.Row | None:
        return next(iter(self._changes("renamed_from = ? AND timestamp < ?", [path, before])), None)

    @cached_property
    def names(self) -> list[PathInTime]:
        """Its present path first. One that is gone is followed to where it went."""
        path, seen = self.relative, set[str]()
        while not self.exists and path not in seen and (rename := self._renamed_away(path)):
            seen.add(path)
            path = rename["path"]
        found = [self._in_time(path, math.inf)]
        for name in found:  # which grows
            condition, parameters = name.sql("changed")
            for rename in self._changes(f"{condition} AND +renamed_from NOT NULL", parameters) if name.path else ():
                former, until = rename["renamed_from"], rename["timestamp"]
                is_known = any(
                    is_within(f"/{former}", f"/{one.path}") and one.since <= until <= one.until for one in found
                )
                if not is_known and len(found) < _MAX_NAMES:
                    found.append(self._in_time(former, until))
        return found

    def _in_time(self, path: str, until: float) -> PathInTime:
        """Another file may have had the path before, and taken its own story along."""
        earlier = self._renamed_away(path, until)
        return PathInTime(path, earlier["timestamp"] + 1 if earlier else 0, until)

    def changes(self) -> list[sqlite3.Row]:
        return [row for name in self.names for row in self._changes(*name.sql("changed"))]

    def edits(self) -> dict[tuple[str, str], tuple[int, int]]:
        """The times of the first and the last edit, by conversation and wing."""
        found: dict[tuple[str, str], tuple[int, int]] = {}
        for name in self.names:
            condition, parameters = name.sql("work_steps")
            sql = f"""SELECT conversation, wing, min(timestamp), max(timestamp) FROM work_steps
                      WHERE wing {IN_LIST} AND {condition} GROUP BY 1, 2"""
            for conversation, wing, first, last in self._db.execute(sql, [self._wings, *parameters]):
                known = found.get((conversation, wing), (first, last))
                found[conversation, wing] = min(first, known[0]), max(last, known[1])
        return found

    def is_named_in(self, text: str, *, by_name_alone: bool = False) -> bool:
        paths = [name.path for name in self.names if name.path]
        return speaks_of(text, paths, as_folders=self.is_folder, by_name_alone=by_name_alone)

    def naming_memories(self) -> list[int]:
        """The documents of the memories that were stored with this file."""
        paths = [self._path, *(os.path.join(self.top, name.path) for name in self.names)]
        condition, bounds = under("path", self._path)
        sql = f"SELECT DISTINCT document FROM named_files WHERE path {IN_LIST} OR {condition}"
        return column(self._db, sql, [as_list(paths), *bounds])

    def memories(self) -> Iterator[sqlite3.Row]:
        """The first drawer of each memory, note and error pattern that speaks of it. A handoff only lists its name."""
        sql = f"""SELECT drawers.key, drawers.document, kind, min(position), group_concat(text, ' ') || coalesce((
                      SELECT group_concat(' ' || edited) FROM fixes WHERE fixes.document = drawers.document), '')
                  AS text FROM documents CROSS JOIN drawers ON drawers.document = documents.key
                  WHERE path IS NULL AND +wing {IN_LIST} AND kind != 'diary' AND NOT stale GROUP BY drawers.document"""
        naming, rows = set(self.naming_memories()), self._db.execute(sql, [self._wings])
        return (
            row
            for row in rows
            if row["document"] in naming or self.is_named_in(row["text"], by_name_alone=row["kind"] == "pattern")
        )

    def own_documents(self) -> list[int]:
        paths = {self._path, os.path.join(self.top, self.names[0].path).rstrip("/")}
        queries = (under("path", path) for path in paths)
        rows = (
            row for sql, bounds in queries for row in self._db.execute(f"SELECT * FROM documents WHERE {sql}", bounds)
        )
        return [row["key"] for row in rows if not commit_paths.hash_in(row["path"])]

    def keys(self) -> list[int]:
        """The drawers that `search --file` looks through."""
        documents = [*self.own_documents(), *(row["document"] for row in (*self.changes(), *self.memories()))]
        conversations = as_list(conversation for conversation, _ in self.edits())
        sql = f"""SELECT key FROM drawers WHERE document {IN_LIST} OR conversation {IN_LIST}
                  OR document IN (SELECT document FROM memories WHERE conversation {IN_LIST})"""
        return column(self._db, sql, [as_list(documents), conversations, conversations])
