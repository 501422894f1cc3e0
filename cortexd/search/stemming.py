"""Words as the keyword index spells them, by way of a small index like it."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache

from cortexd.store.database import column, scalar

_lock = threading.Lock()


def as_phrase(text: str) -> str:
    """`text` as an FTS5 phrase, in which nothing is an operator."""
    return '"{}"'.format(text.replace('"', '""'))


@cache
def _stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE VIRTUAL TABLE keywords USING fts5 (a, b, tokenize = 'porter unicode61 remove_diacritics 2')")
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (keywords, instance)")
    return db


@contextmanager
def indexed(rows: Iterable[Sequence[object]]) -> Iterator[sqlite3.Connection]:
    """An index of these rows alone: each a key, its plain text and its extra words."""
    with _lock:
        db = _stemmer()
        try:
            db.executemany("INSERT INTO keywords (rowid, a, b) VALUES (?, ?, ?)", rows)
            yield db
        finally:
            db.rollback()


def stems(words: list[str]) -> list[str]:
    with indexed([(1, " ".join(words), "")]) as db:
        return column(db, "SELECT DISTINCT term FROM stems")


def words_by_stem(words: list[str]) -> dict[str, list[str]]:
    with indexed((number, word, "") for number, word in enumerate(words)) as db:
        return {stem: [words[int(at)] for at in listed.split(",")] for stem, listed in occurrences(db).items()}


def occurrences(index: sqlite3.Connection) -> dict[str, str]:
    """For each stem, a key for every time that it occurs, joined by commas."""
    return dict(index.execute("SELECT term, group_concat(doc) FROM stems GROUP BY term"))


def holders(index: sqlite3.Connection, phrase: str) -> str | None:
    """The keys of the rows that hold a phrase, joined by commas. `index` may be the store itself."""
    sql = "SELECT group_concat(rowid) FROM keywords WHERE keywords MATCH ?"
    listed: str | None = scalar(index, sql, [as_phrase(phrase)])
    return listed
