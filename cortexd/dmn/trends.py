"""How the palace has grown and fared over time."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from cortexd import wire
from cortexd.common.dates import DAY, iso
from cortexd.common.paths import PalacePaths
from cortexd.palace import Palace
from cortexd.store import reports

_POINTS = 60


def trends(palace: Palace, days: int) -> wire.Trends:
    now = palace.store.now()
    with palace.store.read() as db:
        written = list(_written(db, now, days))
    return {"written": written, "weeks": [*_weeks_since(palace.paths, written[0]["timestamp"][:10])][::-1]}


def _written(db: sqlite3.Connection, now: int, days: int) -> Iterator[wire.DrawerCount]:
    """The number of drawers over time, oldest first. What is dated in the future counts as of now."""
    step = days * DAY // _POINTS
    sql = """SELECT min(max(? - timestamp, 0) / ?, ?), layer, count(*) FROM drawers NOT INDEXED GROUP BY 1, 2"""
    new = {(ago, layer): count for ago, layer, count in db.execute(sql, [now, step, _POINTS])}
    total = Counter[str]()
    for ago in range(_POINTS, -1, -1):
        total.update({layer: count for (when, layer), count in new.items() if when == ago})
        recall, knowledge, evolution = total["recall"], total["knowledge"], total["evolution"]
        yield {"timestamp": iso(now - ago * step), "recall": recall, "knowledge": knowledge, "evolution": evolution}


def _weeks_since(paths: PalacePaths, date: str) -> Iterator[wire.Week]:
    """The figures of the weekly reports since a date, newest first."""
    for report in takewhile(lambda report: report["date"] >= date, reports.readable(paths, reports.weeks(paths))):
        yield {"week": report["week"], "date": report["date"], "healthy": report["healthy"], "growth": report["growth"]}
