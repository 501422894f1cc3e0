"""Adds, lists and removes guards."""

import secrets
import sqlite3

from cortexd import wire
from cortexd.common import tallies
from cortexd.common.dates import iso, iso_or_none
from cortexd.common.phrases import code_span
from cortexd.guards.matching import guarded_command
from cortexd.mining import projects
from cortexd.palace import Palace
from cortexd.store import guards
from cortexd.store.guards import GuardRow
from cortexd.upgrade import outdated_setup


def _describe(palace: Palace, guard: GuardRow) -> wire.Guard:
    fired, last = tallies.read(palace.paths, guard.id)
    return {
        "id": guard.id,
        "wing": guard.wing,
        "command": guard.command,
        "reason": guard.reason,
        "created_at": iso(guard.created_at),
        "fired": fired,
        "last_fired": iso_or_none(last),
    }


def _put(db: sqlite3.Connection, wing: str, command: str, reason: str, now: int) -> GuardRow:
    """Stores a guard. The same command again gets the new reason."""
    known = next((one for one in guards.every(db, wing) if one.command == command), None)
    guard = known._replace(reason=reason) if known else GuardRow(secrets.token_hex(6), wing, now, command, reason)
    if guard != known:
        guards.save(db, guard)
    return guard


def add(palace: Palace, command: str, reason: str, wing: str | None, folder: str | None) -> wire.GuardChange:
    command = guarded_command(command).source
    with palace.store.operation("guard") as operation:
        wing = projects.wing_for(operation.db, wing, folder, claim=True)
        guard = _put(operation.db, wing, command, reason, palace.store.now())
        operation.summary = f"Agents in {wing} may not run {code_span(command)}"
    return {**operation.result(), **_describe(palace, guard), "notices": outdated_setup.notices(palace.paths)}


def remove(palace: Palace, prefix: str) -> wire.GuardChange:
    with palace.store.operation("guard") as operation:
        guard = guards.by_prefix(operation.db, prefix)
        guards.remove(operation.db, guard.id)
        operation.summary = f"Removed the guard on {code_span(guard.command)} from {guard.wing}"
    return {**operation.result(), **_describe(palace, guard)}


def listed(palace: Palace, wing: str | None) -> wire.Guards:
    with palace.store.read() as db:
        found = [_describe(palace, guard) for guard in guards.every(db, wing)]
    notices = outdated_setup.notices(palace.paths) if found else []
    return {"results": found, "unchecked": tallies.read(palace.paths, tallies.UNCHECKED)[0], "notices": notices}


def counts(palace: Palace) -> wire.GuardCounts:
    with palace.store.read() as db:
        fired = [tallies.read(palace.paths, guard.id)[0] for guard in guards.every(db)]
    return {"active": len(fired), "fired": sum(fired), "unchecked": tallies.read(palace.paths, tallies.UNCHECKED)[0]}
