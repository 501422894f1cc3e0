"""Reads facts. A fact holds from its start up to, and not including, its end."""

import sqlite3
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from cortexd import wire
from cortexd.common.dates import Period, iso, iso_or_none, shortest
from cortexd.store.database import IN_LIST, as_list, scalar

_SELECT = "SELECT facts.*, wing FROM facts CROSS JOIN drawers ON drawers.id = drawer"  # facts are far fewer
_IN_WING = "(? IS NULL OR +wing = ?)"
# As `Fact.span`. A start that is unknown is NULL, which comes first.
_START = "coalesce(valid_from, iif(learned_at > valid_to, NULL, learned_at))"
_BY_SPAN = _START + " {0}, coalesce(valid_to, 1 << 62) {0}, facts.key {0}"


@dataclass(frozen=True)
class FactPage:
    limit: int | None
    offset: int
    newest_first: bool
    during: Period | None = None
    """Only the facts that held at some time in it."""


_ALL = FactPage(limit=None, offset=0, newest_first=False)


def entity_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold()).split())


def predicate_key(name: str) -> str:
    """The form in which predicates are compared: works_at, works-at and "Works at" are one."""
    return entity_key(name.replace("_", " ").replace("-", " ")) or name


@dataclass(frozen=True)
class FactRow:
    subject: str
    predicate: str
    object: str
    valid_from: int | None
    """The start that was given, if any. `start` is the one that counts."""
    valid_to: int | None
    learned_at: int
    invalidated_at: int | None = None

    @property
    def start(self) -> int | None:
        """The given start, or else when the fact was learned. None if it had ended by then."""
        if self.valid_from is None and (self.valid_to is None or self.learned_at <= self.valid_to):
            return self.learned_at
        return self.valid_from

    @property
    def span(self) -> tuple[float, float]:
        start, end = self.start, self.valid_to
        return float("-inf") if start is None else start, float("inf") if end is None else end

    def holds_at(self, moment: float) -> bool:
        return self.span[0] <= moment < self.span[1]

    def overlaps(self, other: "FactRow") -> bool:
        return max(self.span[0], other.span[0]) < min(self.span[1], other.span[1])

    def covers(self, other: "FactRow") -> bool:
        return self.span[0] <= other.span[0] and other.span[1] <= self.span[1]

    @property
    def text(self) -> str:
        """The fact with its dates, so that whoever reads a search hit can tell an old fact from a current one."""
        bounds = (("from", self.valid_from), ("until", self.valid_to))
        dates = " ".join(f"{word} {shortest(moment)}" for word, moment in bounds if moment is not None)
        return f"{self.subject} {self.predicate} {self.object}" + (f" ({dates})" if dates else "")

    @property
    def keys(self) -> tuple[str, str, str]:
        return entity_key(self.subject), predicate_key(self.predicate), entity_key(self.object)

    def columns(self) -> dict[str, str | int | None]:
        return vars(self) | dict(zip(("subject_key", "predicate_key", "object_key"), self.keys, strict=True))


@dataclass(frozen=True)
class StoredFact:
    fact: FactRow
    id: str
    document: int
    wing: str

    def to_wire(self, now: int) -> wire.Fact:
        fact = self.fact
        return {
            "id": self.id,
            "subject": fact.subject,
            "predicate": fact.predicate,
            "object": fact.object,
            "valid_from": iso_or_none(fact.start),
            "valid_to": iso_or_none(fact.valid_to),
            "learned_at": iso(fact.learned_at),
            "invalidated_at": iso_or_none(fact.invalidated_at),
            "current": fact.holds_at(now),
            "wing": self.wing,
        }


def _held(period: Period | None) -> str:
    if period is None:
        return "1"
    return f"coalesce({_START} < {period.end:d}, 1) AND coalesce(valid_to > {period.start:d}, 1)"


def _where(
    db: sqlite3.Connection, wing: str | None, condition: str, *parameters: str, page: FactPage = _ALL
) -> list[StoredFact]:
    """The facts that meet a condition, ordered by their start."""
    order = _BY_SPAN.format("DESC" if page.newest_first else "ASC")
    sql = f"""{_SELECT} WHERE ({condition}) AND {_IN_WING} AND {_held(page.during)}
              ORDER BY {order} LIMIT coalesce(?, -1) OFFSET ?"""
    return [
        StoredFact(
            FactRow(*(row[name] for name in FactRow.__dataclass_fields__)), row["drawer"], row["document"], row["wing"]
        )
        for row in db.execute(sql, [*parameters, wing, wing, page.limit, page.offset])
    ]


def _naming(entity: str | None) -> list[str]:
    """A condition for the facts that name `entity`, followed by its parameters."""
    return ["1"] if entity is None else ["subject_key = ? OR object_key = ?", entity_key(entity), entity_key(entity)]


def about(db: sqlite3.Connection, entity: str | None, wing: str | None, page: FactPage = _ALL) -> list[StoredFact]:
    """The facts with `entity` on either side. None stands for any entity, and any wing."""
    return _where(db, wing, *_naming(entity), page=page)


def count_about(db: sqlite3.Connection, entity: str | None, wing: str | None, during: Period | None) -> int:
    condition, *keys = _naming(entity)
    sql = f"SELECT count(*) FROM ({_SELECT} WHERE ({condition}) AND {_IN_WING} AND {_held(during)})"
    return int(scalar(db, sql, [*keys, wing, wing]))


def values_of(db: sqlite3.Connection, subject: str, predicate: str, wing: str | None) -> list[StoredFact]:
    return _where(db, wing, "subject_key = ? AND predicate_key = ?", entity_key(subject), predicate_key(predicate))


def by_ids(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, StoredFact]:
    return {stored.id: stored for stored in _where(db, None, f"drawer {IN_LIST}", as_list(ids))}


def entities(db: sqlite3.Connection) -> list[str]:
    return [name for (name,) in db.execute("SELECT subject FROM facts UNION SELECT object FROM facts")]


def counts(db: sqlite3.Connection, now: int) -> wire.FactCounts:
    sql = f"SELECT count(*), total(valid_to <= ?1), total(valid_from > ?1) FROM ({_SELECT})"
    total, expired, upcoming = map(int, db.execute(sql, [now]).fetchone())
    return {"active": total - expired - upcoming, "expired": expired, "upcoming": upcoming}
