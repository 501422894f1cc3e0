"""What the `sync` commands report."""

from collections.abc import Iterator

from cortexd import wire
from cortexd.common.dates import iso
from cortexd.common.errors import CortexError
from cortexd.common.paths import printable
from cortexd.common.phrases import counted
from cortexd.palace import Palace
from cortexd.store.database import scalar
from cortexd.sync import conflicts
from cortexd.sync.folder import SYNC_FORMAT, FolderFile
from cortexd.sync.reconciling import Outcome
from cortexd.sync.replica import KEPT_OUT, Member
from cortexd.sync.rounds import Machine


def of_none() -> wire.SyncStatus:
    return {
        "folder": None,
        "machines": [],
        "excluded": [],
        "unsent": 0,
        "waiting": 0,
        "conflicts": 0,
        "damaged": [],
        "problem": None,
        "notices": [],
    }


def of_machine(palace: Palace, machine: Machine, failure: CortexError | None) -> wire.SyncStatus:
    problem = failure.as_a_notice if failure else None
    with machine.replica.read() as state, palace.store.read() as db:
        member = Member.load(state)
        machines: list[wire.SyncMachine] = [
            {
                "id": one,
                "name": heard["name"],
                "is_this": one == member.machine,
                "last_heard": iso(heard["sent_at"]),
                "has_newer_format": heard["format"] > SYNC_FORMAT,
            }
            for one, heard in member.heard.items()
            if one not in member.gone
        ]
        damaged = sorted(one for one in machine.exchange.damaged.copy() if not one.is_a_copy)
        sql = """SELECT count(*) FROM entries WHERE incoming NOT NULL AND coalesce(waits_for, '') NOT IN (
                     SELECT ?1 UNION SELECT name FROM entries WHERE incoming NOT NULL AND waits_for = ?1)"""
        return {
            "folder": printable(member.folder),
            "machines": sorted(machines, key=lambda one: (not one["is_this"], one["name"])),
            "excluded": member.kept_out,
            "unsent": scalar(state, "SELECT count(*) FROM entries WHERE is_unsent"),
            "waiting": scalar(state, sql, [KEPT_OUT]),
            "conflicts": len(conflicts.waiting(palace, db)),
            "damaged": [one.name for one in damaged],
            "problem": problem,
            "notices": [*filter(None, [problem]), *_file_notices(member, machines, damaged), *_strangers(machine)],
        }


def _file_notices(member: Member, machines: list[wire.SyncMachine], damaged: list[FolderFile]) -> Iterator[str]:
    for file in damaged:
        writer = member.name_of(file.machine)
        way_out = f"Its writer, {writer}, sends it again when it next syncs."
        if file.machine in member.gone:
            way_out = f"Its writer, {writer}, has left. Delete the file; to get what it held, join again there."
        yield f"{file.name} is damaged, or has not come whole yet. {way_out}"
    for one in machines:
        if one["has_newer_format"]:
            yield f"{one['name']} writes a newer format. Its files wait until you upgrade cortexd here."


def _strangers(machine: Machine) -> Iterator[str]:
    for writer in sorted({file.machine for file in machine.exchange.of_another_key.copy()}):
        yield (
            f"The files that start with {writer} have another key, as when `sync init` ran on two machines. "
            "On that one, run `cortex sync leave`, delete those files, and join with this one's key."
        )


def of_round(status: wire.SyncStatus, outcome: Outcome, sent: int) -> wire.Synced:
    summary = (
        f"Sent {counted(sent, 'change')} and took {outcome.received:,}" if sent or outcome.received else "Nothing new"
    )
    notices = [*outcome.notices, *status["notices"]]
    if outcome.restored:
        notices.append(
            f"{counted(outcome.restored, 'change')} that your other machines made came back. Undo those there."
        )
    return {**status, "summary": summary, "sent": sent, "received": outcome.received, "notices": notices}


def of_leaving(sent: int, notices: list[str]) -> wire.Synced:
    summary = "This machine no longer syncs, and keeps all its memory"
    return {**of_none(), "summary": summary, "sent": sent, "received": 0, "notices": notices}


def of_excluding(status: wire.SyncStatus, wing: str) -> wire.Synced:
    summary = f"The wing {wing} is now neither sent nor received here"
    notice = "What your other machines have of it stays there. Only a purge of that still reaches them."
    return {**status, "summary": summary, "sent": 0, "received": 0, "notices": [notice]}
