"""Which tasks are open."""

import re
import sqlite3
from collections.abc import Iterator

from cortexd.store import drawers, memories

_CLOSED = frozenset(
    "abandoned archived canceled cancelled closed complete completed deprecated done dropped duplicate finished fixed "
    "merged obsolete rejected resolved reverted shipped superseded wontfix".split()
)


def is_open(status: str | None) -> bool:
    return re.sub(r"[\W_]", "", status or "").lower() not in _CLOSED


def still_open(db: sqlite3.Connection, wing: str | None) -> Iterator[memories.StoredMemory]:
    """The open tasks, newest first."""
    tasks = (memories.load(db, key) for key in memories.matching(db, drawers.Filters(wing=wing, kind="task")))
    return (task for task in tasks if is_open(task.memory.status))
