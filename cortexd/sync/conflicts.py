"""The values that lost when two machines changed one field, and the user's choice of one."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.palace import Palace
from cortexd.store import dismissals
from cortexd.store.database import connect
from cortexd.sync import fields, reading, replica
from cortexd.sync.projects import ProjectMap
from cortexd.sync.reconciling import conflict_id
from cortexd.sync.replica import Member
from cortexd.sync.writing import MustWaitError, StoreWriter


class Choice(NamedTuple):
    machine: str
    text: str


class SyncConflict(NamedTuple):
    id: str
    name: str
    ids: list[str]
    """The ids of what was changed: one, or the ends of a link."""
    wing: str
    field: str
    value: Any
    kept: Choice
    other: Choice

    @property
    def label(self) -> str:
        """What the user calls the field."""
        kind, _, member = self.field.partition("/")
        return f"{kind.removesuffix('s')} {self.value[0]}" if member else kind


@contextmanager
def _replica_of(palace: Palace) -> Iterator[sqlite3.Connection]:
    with closing(connect(palace.paths.sync, "ro")) as state:
        state.execute("BEGIN")
        yield state


def waiting(palace: Palace, db: sqlite3.Connection) -> list[SyncConflict]:
    """The conflicts that wait for the user. A replica that cannot be read has none; `sync status` says why."""
    if palace.paths.is_synced():
        with suppress(sqlite3.DatabaseError), _replica_of(palace) as state:
            found = list(_all(db, state))
            dismissed = dismissals.among(db, (one.id for one in found))
            return sorted((one for one in found if one.id not in dismissed), key=lambda one: (one.name, one.id))
    return []


def _all(db: sqlite3.Connection, state: sqlite3.Connection) -> Iterator[SyncConflict]:
    member = Member.load(state)
    places = ProjectMap(db, state, member)

    def in_words(name: str, value: Any) -> str:
        if name == "period":
            return (
                " ".join(
                    f"{word} {moment[:10]}" for word, moment in zip(("from", "until"), value, strict=False) if moment
                )
                or "always"
            )
        return str(places.wing_of(value) if name == "wing" else value[1] if "/" in name else value)

    for tracked in replica.select(state, "has_rivals"):
        values = tracked.entry.values()
        found, wing = reading.read(db, places, tracked.name, values) or ({}, None)
        ids = reading.ends_of(tracked.name, values) or [tracked.id]
        head = reading.head_of(db, ids[0])
        for name, rival in tracked.entry.rivals() if found and (wing or head) else ():
            if not fields.needs_review(values, name):
                continue
            winner = tracked.entry.versions(name)[0]
            kept = Choice(member.name_of(winner.machine), in_words(name, found.get(name, winner.value)))
            other = Choice(member.name_of(rival.machine), in_words(name, rival.value))
            if found.get(name) != rival.value and kept.text != other.text:
                where = wing or (head["wing"] if head else "")
                yield SyncConflict(
                    conflict_id(tracked.name, name, rival), tracked.name, ids, where, name, rival.value, kept, other
                )


def take_the_other(palace: Palace, item_id: str) -> wire.Changed:
    with palace.store.operation("accept") as operation, _replica_of(palace) as state:
        db = operation.db
        conflict = next((one for one in _all(db, state) if one.id == item_id), None)
        if conflict is None:
            raise CortexError("conflict", f"{item_id} was settled just now. `cortex review` lists what waits.")
        places = ProjectMap(db, state, Member.load(state))
        values = replica.get(state, conflict.name).entry.values()
        found, _ = reading.read(db, places, conflict.name, values) or ({}, None)
        writer = StoreWriter(db, places, palace.store.now())
        try:
            writer.put(conflict.name, {"text": values.get("text", ""), **found, conflict.field: conflict.value})
        except MustWaitError as error:
            advice = f"Nothing was changed. `cortex dismiss {item_id}` keeps the present one."
            raise CortexError(
                "conflict", f"That {conflict.label} does not fit the rest as it is now. {advice}"
            ) from error
        operation.summary = f"Took the edit that {conflict.ids[0]} got on {conflict.other.machine}"
    return operation.result(1)
