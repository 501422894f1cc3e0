"""Tells time that has passed from a clock that has jumped, so that nothing expires by a jump.

The clock is read at a write, a few times a day. A step back, or a step ahead of more than a long weekend, is not
believed. It may be a jump or a machine that was off, and in neither case could anything have been used.
"""

import sqlite3

from cortexd.common.dates import DAY
from cortexd.store.database import scalar

_EVERY = DAY // 4
_LONGEST_BELIEVED = 4 * DAY


def note(db: sqlite3.Connection, now: int) -> None:
    last = scalar(db, "SELECT moment FROM clock_readings ORDER BY key DESC")
    if last is None or not last <= now < last + _EVERY:
        db.execute("INSERT INTO clock_readings (moment) VALUES (?)", [now])


def days_ago(db: sqlite3.Connection, now: int, days: float) -> int:
    """The lowest that the clock has read in the last `days` that really passed. What is dated earlier is older."""
    left, later, lowest = int(days * DAY), now, now
    for (earlier,) in db.execute("SELECT moment FROM clock_readings ORDER BY key DESC"):
        passed = later - earlier if 0 <= later - earlier <= _LONGEST_BELIEVED else 0
        if passed >= left:
            break
        left, later, lowest = left - passed, earlier, min(lowest, earlier)
    return min(lowest, later - left)
