"""Lets a pin and links outlive their passage's text: a passage like it that comes in its place takes over its id."""

import sqlite3
from collections.abc import Iterable, Sequence
from zlib import crc32

from cortexd.store.database import IN_LIST, as_list, insert_rows
from cortexd.text.terms import terms_of

_MAX_TERMS = 100
_MIN_SHARE = 0.5
_MIN_TERMS_OF_A_PART = 4


def _sketch(text: str) -> list[str]:
    """Hashes of a text's words. They are too short to give a word away, and enough to tell a likeness."""
    words = terms_of(text) or text.split()
    return sorted({f"{crc32(word.encode()) & 0xFFF:03x}" for word in words})


def note(db: sqlite3.Connection, keys: Iterable[int]) -> None:
    """Notes those of these drawers that are pinned or linked. Call it before they follow their file out."""
    sql = f"""SELECT source, id AS drawer, iif(history, NULL, path) AS path, timestamp, pinned, text
              FROM drawers JOIN documents ON documents.key = document
              WHERE drawers.key {IN_LIST} AND path NOT NULL AND NOT transcript AND (pinned
              OR EXISTS (SELECT 1 FROM links WHERE from_id = id AND (strength IS NULL OR conversation NOT NULL))
              OR EXISTS (SELECT 1 FROM links WHERE to_id = id AND (strength IS NULL OR conversation NOT NULL)))"""
    rows = [dict(row) for row in db.execute(sql, [as_list(keys)])]
    for row in rows:
        row["sketch"] = " ".join(_sketch(row.pop("text"))[:_MAX_TERMS])
    insert_rows(db, "absent_passages", rows)


def of_path(db: sqlite3.Connection, path: str | None) -> list[sqlite3.Row]:
    """The absent passages of a file, or with None the absent commits."""
    return db.execute("SELECT * FROM absent_passages WHERE path IS ? ORDER BY key DESC", [path]).fetchall()


def is_part_of(absent: sqlite3.Row, text: str) -> bool:
    terms = set(absent["sketch"].split())
    return len(terms) >= _MIN_TERMS_OF_A_PART and terms.issubset(_sketch(text))


def hand_on(db: sqlite3.Connection, absent: Sequence[sqlite3.Row], candidates: Sequence[sqlite3.Row]) -> None:
    """Gives the id and the pin of each absent passage to the candidate that is most like it, if one is."""
    sketches = [set(_sketch(candidate["text"])) for candidate in candidates] if absent else []
    pairs = []
    for old in absent:
        terms = set(old["sketch"].split())
        for new, sketch in zip(candidates, sketches, strict=True):
            shared = len(terms & sketch)
            # Either may be a part of the other, as when a passage grows or is cut in two.
            if old["drawer"] == new["id"] or shared >= _MIN_SHARE * min(len(terms), max(len(sketch), len(terms) / 2)):
                pairs.append((old["drawer"] == new["id"], shared, -len(sketch), old, new))
    heirs: dict[int, str] = {}
    settled: set[int] = set()
    for *_, old, new in sorted(pairs, key=lambda pair: pair[:3], reverse=True):
        if old["key"] not in settled:
            settled.add(old["key"])
            _inherit(db, old, new["key"], heirs)
    db.execute(f"DELETE FROM absent_passages WHERE key {IN_LIST}", [as_list(settled)])


def _inherit(db: sqlite3.Connection, old: sqlite3.Row, key: int, heirs: dict[int, str]) -> None:
    """Where two passages have become one, it keeps the first one's id and gets the links of both."""
    own, kept = db.execute("SELECT id FROM drawers WHERE key = ?", [key]).fetchone()[0], heirs.get(key, old["drawer"])
    if db.execute("SELECT 1 FROM drawers WHERE id = ? AND key != ?", [old["drawer"], key]).fetchone():
        return  # an undo has put it back
    heirs[key] = kept
    db.execute("UPDATE drawers SET id = ?, pinned = max(pinned, ?) WHERE key = ?", [kept, old["pinned"], key])
    its_document = "document = (SELECT document FROM drawers WHERE key = ?)"
    db.execute(f"UPDATE commit_files SET drawer = ? WHERE {its_document} AND drawer = ?", [kept, key, own])
    for given_up in {own, old["drawer"]} - {kept}:
        for end in ("from_id", "to_id"):
            db.execute(f"UPDATE OR IGNORE links SET {end} = ? WHERE {end} = ?", [kept, given_up])
        db.execute("DELETE FROM links WHERE from_id = ?1 AND to_id = ?1", [kept])


def prune(db: sqlite3.Connection, now: int, older_than: int) -> None:
    """Gives up on passages that have been away for long, unless they were pinned."""
    db.execute("UPDATE absent_passages SET missed_since = ? WHERE missed_since IS NULL", [now])
    db.execute("DELETE FROM absent_passages WHERE missed_since < ? AND NOT pinned", [older_than])
