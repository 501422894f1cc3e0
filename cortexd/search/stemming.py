"""Words as the keyword index spells them."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache

from cortexd.store.database import IN_LIST, as_list, column

_turn = threading.Lock()


@cache
def _stemmer() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'porter unicode61 remove_diacritics 2')")
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, instance)")
    return db


@contextmanager
def _indexed(texts: Iterable[tuple[int, str]]) -> Iterator[sqlite3.Connection]:
    with _turn:
        db = _stemmer()
        try:
            db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)
            yield db
        finally:
            db.rollback()


def stems(words: list[str]) -> list[str]:
    with _indexed([(1, " ".join(words))]) as db:
        return column(db, "SELECT DISTINCT term FROM stems")


def occurrences(texts: Iterable[tuple[int, str]], wanted: Iterable[str]) -> dict[str, str]:
    """For each wanted stem, a text's key for every time that it occurs, joined by commas."""
    sql = f"SELECT term, group_concat(doc) FROM stems WHERE term {IN_LIST} GROUP BY term"
    with _indexed(texts) as db:
        return dict(db.execute(sql, [as_list(wanted)]))
