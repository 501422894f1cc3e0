"""Is it working? Counts by week how often a project met an error again, or its user had to say a thing again."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from cortexd import wire
from cortexd.store import patterns
from cortexd.store.turns import ConversationSpan

_WEEKS = 26


class Repeat(NamedTuple):
    item: str
    conversation: str
    time: int


def by_week(
    spans: Mapping[str, ConversationSpan], failed: Sequence[Repeat], said: Sequence[Repeat], begun: list[wire.RuleStart]
) -> wire.Repeats:
    """The half year up to the last week in which anything happened."""
    active: dict[date, set[str]] = defaultdict(set)
    moments = [(name, time) for name, span in spans.items() for time in (span.first, span.last)]
    for name, time in moments + [(one.conversation, one.time) for one in (*failed, *said) if one.conversation in spans]:
        active[_week_of(time)].add(name)
    failures, corrections = (Counter(_week_of(one.time) for one in found) for found in (failed, said))
    if not (weeks := [*active, *failures, *corrections]):
        return {"weeks": [], "starts": []}
    weeks += (_monday_of(date.fromisoformat(one["date"])) for one in begun)
    count = min(_WEEKS, (max(weeks) - min(weeks)).days // 7 + 1)
    return {
        "weeks": [
            wire.RepeatWeek(
                start=str(week), conversations=len(active[week]), failures=failures[week], corrections=corrections[week]
            )
            for week in (max(weeks) - timedelta(weeks=ago) for ago in reversed(range(count)))
        ],
        "starts": begun,
    }


def _monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def _week_of(time: int) -> date:
    return _monday_of(datetime.fromtimestamp(time).astimezone().date())


def starts(
    rules: Iterable[wire.ProjectRule],
    pitfalls: Iterable[wire.ProjectPitfall],
    guards: Iterable[wire.Guard],
    repeats: Iterable[Repeat],
) -> list[wire.RuleStart]:
    """Those that have reached agents, oldest first."""
    times = defaultdict(list)
    for repeat in repeats:
        times[repeat.item].append(repeat.time)
    begun: list[tuple[Any, ...]] = [
        *((one["began"], one["id"], "rule", one["text"]) for one in rules),
        *((one["began"], one["id"], "pitfall", one["fix"]) for one in pitfalls),
        *((one["created_at"], one["id"], "guard", one["command"]) for one in guards),
    ]
    found = []
    for began, item_id, kind, text in sorted(one for one in begun if one[0]):
        since = sum(time > datetime.fromisoformat(began).timestamp() for time in times[item_id])
        before = len(times[item_id]) - since
        found.append(wire.RuleStart(id=item_id, kind=kind, text=text, date=began[:10], before=before, since=since))
    return found


def _after_the_first(found: Iterable[Repeat]) -> list[Repeat]:
    first: dict[str, Repeat] = {}
    return [one for one in sorted(found, key=lambda one: one.time) if first.setdefault(one.item, one) is not one]


def failures(db: sqlite3.Connection, wing: str, spans: Mapping[str, ConversationSpan]) -> list[Repeat]:
    """A pattern also counts other projects' runs of its error, which are no repeats here."""
    sql = """SELECT pattern, coalesce(o.conversation, mark), min(o.timestamp)
             FROM patterns CROSS JOIN drawers ON id = drawer CROSS JOIN occurrences o ON pattern = id
             WHERE +wing = ? AND room != ? AND ending IS NOT 'flaky'
             GROUP BY pattern, coalesce(lineage, o.conversation, mark)"""
    met = (Repeat(*row) for row in db.execute(sql, [wing, patterns.CORRECTIONS]))
    return _after_the_first(one for one in met if one.conversation not in spans or spans[one.conversation].wing == wing)


def corrections(db: sqlite3.Connection, wing: str) -> list[Repeat]:
    """What was stopped or has ended since still counts, since it did happen. A mere go-ahead does not."""
    sql = """SELECT id, evidence FROM memories CROSS JOIN drawers ON id = drawer
             WHERE json_array_length(evidence) > 1 AND accepted AND +wing = ? AND +kind IN ('convention', 'decision')"""
    return _after_the_first(
        Repeat(item_id, saying["conversation"], saying["timestamp"])
        for item_id, evidence in db.execute(sql, [wing])
        for saying in json.loads(evidence)
    )
