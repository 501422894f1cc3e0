"""Keeps forgotten text out while its file still holds it, even after edits around it and renames."""

import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import TypedDict
from zlib import crc32

from cortexd.common import commit_paths
from cortexd.store import forgotten, wings
from cortexd.store.database import IN_LIST, as_list, column, insert_rows, scalar
from cortexd.text.chunking import Span
from cortexd.text.outline import HEADING_JOINT
from cortexd.text.overlap import words_of
from cortexd.text.passages import Passage, text_hash

# Shorter text is kept out only as a whole passage: "Done." may also be a part of something else.
_MIN_CHARS_TO_FIND_ANYWHERE = 24
_OPENING_CHARS = 12
_REMASKED_CHARS = 100
"""How much longer or shorter a passage may be once newer rules have masked it."""


def _opening(text: str, start: int = 0) -> int:
    """A 16-bit hash of a text's start. It shows where a full hash is worth taking, and gives nothing away."""
    return crc32(text[start : start + _OPENING_CHARS].encode()) & 0xFFFF


class TextFingerprint(TypedDict):
    """Enough to recognise a text, and not to recover it."""

    text_hash: str
    length: int
    opening: int


def mark(text: str) -> TextFingerprint:
    core = text.strip()
    return {"text_hash": text_hash(core), "length": len(core), "opening": _opening(core)}


def mark_of_statement(wing: str, title: str) -> str:
    return text_hash(f"{wing}\0{words_of(title)}")


def covers_statement(db: sqlite3.Connection, wing: str, titles: Iterable[str]) -> bool:
    """Whether one of these statements was forgotten, under any name that the wing has had."""
    names = wings.names_of(db, wing)
    return bool(forgotten.among(db, [mark_of_statement(name, title) for title in titles for name in names]))


def add_for(db: sqlite3.Connection, drawers: Iterable[sqlite3.Row]) -> None:
    graves = [{"path": row["path"], "wing": row["wing"], **mark(row["text"])} for row in drawers if row["path"]]
    insert_rows(db, "tombstones", graves)


def vanished_paths(db: sqlite3.Connection, wing: str) -> list[str]:
    """Files with forgotten text that are gone. A file that is new may be one of them, renamed."""
    paths = column(db, "SELECT DISTINCT path FROM tombstones WHERE wing = ?", [wing])
    return [path for path in paths if not (commit_paths.hash_in(path) or os.path.lexists(path))]


def of_commits(db: sqlite3.Connection, folder: str, wing: str) -> "Tombstones":
    """A project's forgotten commits. Their text stays out under any hash, and in any clone."""
    sql = f"SELECT DISTINCT path FROM tombstones WHERE instr(path, ?) AND (wing {IN_LIST} OR instr(path, ?) = 1)"
    parameters = [commit_paths.MARK, as_list(wings.names_of(db, wing)), commit_paths.path_of(folder, "")]
    return Tombstones(db, column(db, sql, parameters))


def covers_turn(db: sqlite3.Connection, text: str) -> bool:
    """Whether a turn was forgotten. It then stays out of all files, since forks and exports repeat it."""
    as_the_users = re.sub(r"^(?:Script|Pasted): ", "User: ", text)  # as store format 6 has them
    sql = "SELECT 1 FROM tombstones WHERE text_hash IN (?, ?) AND length"
    return bool(scalar(db, sql, [text_hash(text.strip()), text_hash(as_the_users.strip())]))


def _state(db: sqlite3.Connection) -> tuple[int, int]:
    return tuple(db.execute("SELECT (SELECT count(*) FROM tombstones), (SELECT max(key) FROM tombstones)").fetchone())


class Tombstones:
    """The forgotten texts of some paths, and which of them were met."""

    def __init__(self, db: sqlite3.Connection, paths: list[str]) -> None:
        self._state = _state(db)
        self.met: set[int] = set()
        self._keys: dict[str, list[int]] = defaultdict(list)
        self._lengths: dict[int, set[int]] = defaultdict(set)
        self._outdated: list[sqlite3.Row] = []
        self._headings: dict[str, int] = {}
        for row in db.execute(f"SELECT * FROM tombstones WHERE path {IN_LIST}", [as_list(paths)]):
            if not row["length"]:
                self._headings[row["text_hash"]] = row["key"]
                continue
            self._outdated += [row] * bool(row["outdated_at"])
            self._keys[row["text_hash"]].append(row["key"])
            if row["length"] >= _MIN_CHARS_TO_FIND_ANYWHERE:
                self._lengths[row["opening"]].add(row["length"])

    def is_old(self, db: sqlite3.Connection) -> bool:
        return self._state != _state(db)

    def _covers(self, text: str) -> bool:
        keys = self._keys.get(text_hash(text), [])
        self.met.update(keys)
        return bool(keys)

    def holes(self, text: str) -> list[Span]:
        starts = (match.start() for match in re.finditer(r"\S", text)) if self._lengths else ()
        return [
            (start, start + length)
            for start in starts
            for length in self._lengths.get(_opening(text, start), ())
            if self._covers(text[start : start + length])
        ]

    def survivors(self, passages: list[Passage]) -> list[Passage]:
        kept = [passage for passage in passages if not (self._keys and self._covers(passage.text.strip()))]
        unmet = [row for row in self._outdated if row["key"] not in self.met]
        return [self._headed(passage) for passage in kept if not self._was_remasked(passage.text.strip(), unmet)]

    def _was_remasked(self, text: str, unmet: list[sqlite3.Row]) -> bool:
        alike = [row for row in unmet if abs(row["length"] - len(text)) <= _REMASKED_CHARS]
        keys = [row["key"] for row in alike if row["opening"] == _opening(text)]
        self.met.update(keys)
        return bool(keys)

    def _headed(self, passage: Passage) -> Passage:
        """A passage without the headings that were purged."""
        if not self._headings:
            return passage
        titles = passage.heading.split(HEADING_JOINT)
        self.met.update(filter(None, (self._headings.get(text_hash(title)) for title in titles)))
        heading = HEADING_JOINT.join(title for title in titles if text_hash(title) not in self._headings)
        body = passage.plain.removeprefix(passage.heading).strip()
        return replace(passage, heading=heading, plain=f"{heading}\n{body}".strip() or passage.text)

    def follow(self, db: sqlite3.Connection, path: str) -> None:
        if self.met:
            db.execute(f"UPDATE tombstones SET path = ? WHERE key {IN_LIST}", [path, as_list(self.met)])
