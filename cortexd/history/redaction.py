"""Takes forgotten text out of what stays: the headings above other passages, the passage that another memory was
extracted from, and a pattern that has other fixes."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from cortexd.common.masking import MASK
from cortexd.store import rewriting
from cortexd.store.documents import reworded
from cortexd.store.purges import Cut, Purges
from cortexd.store.rewriting import Rewrites
from cortexd.store.rows import Fields
from cortexd.text.outline import HEADING_JOINT
from cortexd.text.overlap import words_of
from cortexd.text.passages import text_hash

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_FEWEST_WORDS = 3


def _cut(its_id: str, piece: str) -> Cut:
    return Cut(id=its_id, text_hash=text_hash(piece))


def sentences_in(memories: Iterable[Fields], gone: Iterable[str], titles: Collection[str]) -> Iterator[Cut]:
    """Those that stand in the texts that are `gone`, or state one of the `titles`. A memory keeps its own sentence."""
    words, stated = words_of(" ".join(gone)), [words_of(title) for title in titles if words_of(title).strip()]
    for memory in memories:
        for sentence in _SENTENCE_END.split(memory["passage"] or ""):
            its = words_of(sentence)
            is_gone = len(its.split()) >= _FEWEST_WORDS and its in words and words_of(memory["title"]) not in its
            if is_gone or any(title in its for title in stated):
                yield _cut(memory["drawer"], sentence)


def titles_in(text: str, heading: str) -> list[str]:
    """The titles of a passage's heading that stand in its own text."""
    lines = {words_of(re.sub(r"^title:|\]\([^)]*\)|\{#.*\}", "", line)) for line in text.split("\n")}
    return [title for title in heading.split(HEADING_JOINT) if words_of(title).strip() and words_of(title) in lines]


def titles_above(its_id: str, heading: str, titles: Collection[str]) -> Iterator[Cut]:
    return (_cut(its_id, title) for title in heading.split(HEADING_JOINT) if title in titles)


def fix_in(pattern: str, fix: str, passages: Iterable[tuple[str, str]]) -> Iterator[Cut]:
    """`passages` are the pattern's, each with its id."""
    yield _cut(pattern, fix)
    for its_id, text in passages:
        yield from (_cut(its_id, line) for line in text.split("\n") if line and line in f"Fix: {fix}")


def rewrites(cuts: Iterable[Cut]) -> Rewrites:
    hashes = defaultdict(set)
    for cut in cuts:
        hashes[cut.id].add(cut.text_hash)

    def without(its_id: str, pieces: list[str]) -> list[str]:
        return [piece for piece in pieces if text_hash(piece) not in hashes[its_id]]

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


def keep_purges(listed: Purges, db: sqlite3.Connection) -> None:
    """Erases all that is listed from a store and its history. Safe to repeat."""
    listed.erase_from(db)
    rewriting.apply(db, rewrites(listed.cuts), to_history=True)
