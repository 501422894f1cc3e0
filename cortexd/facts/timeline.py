"""Queries facts by time: what held when, and what changed."""

import shlex
import sqlite3

from cortexd import wire
from cortexd.common.dates import DAY, Period, iso
from cortexd.common.errors import nearest
from cortexd.common.phrases import counted
from cortexd.palace import Palace
from cortexd.store import facts


def query(palace: Palace, entity: str, as_of: Period | None, wing: str | None) -> wire.Facts:
    """The facts that held at the start of `as_of`. Today stands for now, so a fact of an hour ago holds today."""
    now = palace.store.now()
    is_today = as_of is not None and as_of.start <= now < as_of.end < as_of.start + 2 * DAY
    moment = now if as_of is None or is_today else as_of.start
    with palace.store.read() as db:
        known = facts.about(db, entity, wing)
        notices = [] if known else _why_none(db, entity, wing)
    holding = [stored for stored in known if stored.fact.holds_at(moment)]
    # The same claim may have been learned twice, for periods that overlap.
    distinct = {(stored.wing, *stored.fact.keys): stored for stored in reversed(holding)}.values()
    began_later = as_of and any(moment < stored.fact.span[0] < as_of.end for stored in known)
    if began_later or (known and not holding):
        command = shlex.join(["cortex", "kg", "timeline", entity])
        notices.append(f"{counted(len(known) - len(holding), 'fact')} did not hold at {iso(moment)}. See `{command}`.")
    in_order = sorted(distinct, key=lambda stored: (stored.fact.span, stored.document))
    return {"facts": [stored.to_wire(now) for stored in in_order], "notices": notices}


def timeline(palace: Palace, entity: str | None, wing: str | None, page: facts.FactPage) -> wire.Timeline:
    with palace.store.read() as db:
        known, total = facts.about(db, entity, wing, page), facts.count_about(db, entity, wing, page.during)
        notices = [] if total or entity is None or facts.about(db, entity, wing) else _why_none(db, entity, wing)
    return {"facts": [stored.to_wire(palace.store.now()) for stored in known], "total": total, "notices": notices}


def changes(palace: Palace, since: int, until: int | None, wing: str | None) -> wire.FactChanges:
    """What began or ended in the period. With no end, the period runs up to now."""
    now = palace.store.now()
    with palace.store.read() as db:
        known = facts.about(db, None, wing)
    period = range(since, now + 1 if until is None else until)
    events = sorted(
        (moment, number, ended)
        for number, stored in enumerate(known)
        for moment, ended in ((stored.fact.start, False), (stored.fact.valid_to, True))
        if moment is not None and moment in period
    )
    changed = {number: known[number].to_wire(now) for _, number, _ in events}
    return {
        "changes": [
            {"timestamp": iso(moment), "change": "ended" if ended else "began", "fact": changed[number]}
            for moment, number, ended in events
        ],
        "facts": list(changed.values()),
        "notices": [],
    }


def _why_none(db: sqlite3.Connection, entity: str, wing: str | None) -> list[str]:
    if wing is not None and facts.about(db, entity, None):
        return [f"Only other wings than {wing} have facts about {entity!r}."]
    other = nearest(entity, facts.entities(db))
    return [f"No fact names {entity!r}. The nearest entity is {other!r}."] if other else []
