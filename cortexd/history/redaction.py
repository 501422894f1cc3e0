"""Erases purged text from rows that stay: headings, the passage behind a memory, and a pattern's fixes."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from cortexd.common.lazy_regex import regex
from cortexd.common.masking import MASK
from cortexd.store import rewriting
from cortexd.store.documents import reworded
from cortexd.store.purges import PurgeList, Redaction
from cortexd.store.rows import Fields
from cortexd.text.outline import HEADING_JOINT
from cortexd.text.overlap import words_of
from cortexd.text.passages import text_hash

_SENTENCE_END = regex(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_MIN_WORDS = 3


def _cut(item_id: str, piece: str) -> Redaction:
    return Redaction(id=item_id, text_hash=text_hash(piece))


def sentences_in(memories: Iterable[Fields], gone: Iterable[str], titles: Collection[str]) -> Iterator[Redaction]:
    """The memories' quoted sentences that stand in the `gone` texts or state one of `titles`, but their own."""
    words, stated = words_of(" ".join(gone)), [words_of(title) for title in titles if words_of(title).strip()]
    for memory in memories:
        for sentence in _SENTENCE_END.split(memory["passage"] or ""):
            its = words_of(sentence)
            is_gone = len(its.split()) >= _MIN_WORDS and its in words and words_of(memory["title"]) not in its
            if is_gone or any(title in its for title in stated):
                yield _cut(memory["drawer"], sentence)


def titles_in(text: str, heading: str) -> list[str]:
    """The titles of a passage's heading that stand in its own text."""
    lines = {words_of(re.sub(r"^title:|\]\([^)]*\)|\{#.*\}", "", line)) for line in text.split("\n")}
    return [title for title in heading.split(HEADING_JOINT) if words_of(title).strip() and words_of(title) in lines]


def titles_above(item_id: str, heading: str, titles: Collection[str]) -> Iterator[Redaction]:
    return (_cut(item_id, title) for title in heading.split(HEADING_JOINT) if title in titles)


def fix_in(pattern: str, fix: str, passages: Iterable[tuple[str, str]]) -> Iterator[Redaction]:
    """The redactions that take a fix out of a pattern. `passages` are the pattern's, each with its id."""
    yield _cut(pattern, fix)
    for item_id, text in passages:
        yield from (_cut(item_id, line) for line in text.split("\n") if line and line in f"Fix: {fix}")


def rewrites(cuts: Iterable[Redaction]) -> rewriting.Rewrites:
    hashes = defaultdict(set)
    for cut in cuts:
        hashes[cut.id].add(cut.text_hash)

    def without(item_id: str, pieces: list[str]) -> list[str]:
        return [piece for piece in pieces if text_hash(piece) not in hashes[item_id]]

    def drawer(row: Fields) -> Fields:
        if row["id"] not in hashes:
            return row
        text = "\n".join(without(row["id"], row["text"].split("\n"))) if row["kind"] == "pattern" else row["text"]
        return reworded(row, text or MASK, HEADING_JOINT.join(without(row["id"], row["heading"].split(HEADING_JOINT))))

    def memory(row: Fields) -> Fields:
        sentences = _SENTENCE_END.split(row["passage"] or "") if row["drawer"] in hashes else []
        kept = without(row["drawer"], sentences)
        return row if kept == sentences else row | {"passage": " ".join(filter(None, kept)) or None}

    def fix(row: Fields) -> Fields | None:
        return None if row["learned"] and text_hash(row["text"]) in hashes.get(row["drawer"], ()) else row

    return {"drawers": drawer, "memories": memory, "fixes": fix} if hashes else {}


def reapply_purges(listed: PurgeList, db: sqlite3.Connection) -> None:
    """Erases all that the purge list names from a store and its history. Safe to repeat."""
    listed.erase_from(db)
    rewriting.apply(db, rewrites(listed.cuts), to_history=True)
