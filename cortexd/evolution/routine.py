"""Learns which alarming lines a project prints when all is well, such as the log of a test that expects an error."""

import sqlite3
from collections.abc import Callable
from functools import lru_cache

from cortexd.evolution.signatures.messages import identity
from cortexd.evolution.signatures.output import alarming_lines
from cortexd.evolution.signatures.verdict import sums_up_a_failure
from cortexd.store import routine_lines
from cortexd.text.passages import text_hash


@lru_cache(maxsize=16384)
def _mark(message: str) -> str:
    return text_hash(identity(message))[:16]


def note_passing_run(db: sqlite3.Connection, wing: str, output: str, now: int) -> None:
    if not sums_up_a_failure(output):  # some wrappers exit with 0 whatever happens
        routine_lines.add(db, wing, map(_mark, alarming_lines(output)), now)


def test_for(db: sqlite3.Connection, wing: str | None) -> Callable[[str], bool]:
    return lambda message: wing is not None and routine_lines.has(db, wing, _mark(message))
