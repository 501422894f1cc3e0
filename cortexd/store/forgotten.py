"""Marks of what was forgotten and came from no file, so that no import and no old turn brings it back."""

import sqlite3
from collections.abc import Iterable

from cortexd.store.database import IN_LIST, as_list, column


def add(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    db.executemany("INSERT INTO forgotten (mark) VALUES (?)", [[mark] for mark in marks])


def among(db: sqlite3.Connection, marks: Iterable[str]) -> set[str]:
    return set(column(db, f"SELECT mark FROM forgotten WHERE mark {IN_LIST}", [as_list(marks)]))


def lift(db: sqlite3.Connection, marks: Iterable[str]) -> None:
    db.execute(f"DELETE FROM forgotten WHERE mark {IN_LIST}", [as_list(marks)])
