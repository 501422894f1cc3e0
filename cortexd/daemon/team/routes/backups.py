"""Backups of the whole team, and of its single palaces.

A team backup is one made by hand in each palace. It has the id of the one in `errors`, and the others name that in
their notes. Any other backup goes by its palace's key and its own id, as in users/ana/ID.
"""

from collections import defaultdict
from typing import Any, NamedTuple

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.phrases import counted, first_few
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import TeamRequest
from cortexd.daemon.team.routes.listing import joined
from cortexd.daemon.team.visibility import View
from cortexd.history import backup_service
from cortexd.store.store import ids_starting, only_id

_PART_OF = "part of the team backup "


class _TeamBackup(NamedTuple):
    shown: wire.Backup
    parts: dict[TeamPalace, str]


_Listed = dict[str, _TeamBackup]
"""Backups by the id that an administrator gives."""


def _all(view: View) -> _Listed:
    """All backups, newest first. It reads every manifest of every palace."""
    found: _Listed = {}
    for space in dict.fromkeys([view.errors, *view.managed]):
        for backup in backup_service.listing(space.services.backups)["backups"]:
            whole = found.get((backup["note"] or "").removeprefix(_PART_OF))
            if whole and backup["note"] == _PART_OF + whole.shown["id"]:
                whole.parts[space] = backup["id"]
                whole.shown["size_bytes"] += backup["size_bytes"]
            else:
                is_whole = space is view.errors and backup["trigger"] == "manual"
                backup_id = backup["id"] if is_whole else f"{space.key}/{backup['id']}"
                found[backup_id] = _TeamBackup({**backup, "id": backup_id}, {space: backup["id"]})
    return dict(sorted(found.items(), key=lambda pair: pair[0].rpartition("/")[2], reverse=True))


def _matching(listed: _Listed, prefix: str) -> _Listed:
    """The backups whose id starts with `prefix`. A palace's key in front picks its part of a team backup."""
    key, _, start = prefix.rpartition("/")
    by_palace = {
        f"{space.key}/{part}": _TeamBackup(backup.shown, {space: part})
        for backup in listed.values()
        for space, part in backup.parts.items()
        if key in ("", space.key) and part.startswith(start.upper())
    }
    whole = {name: one for name, one in listed.items() if "/" not in name and name.startswith(start.upper())}
    return by_palace if key else whole or by_palace


def _named(listed: _Listed, prefix: str) -> tuple[str, _TeamBackup]:
    found = _matching(listed, prefix)
    backup_id = only_id(list(found), prefix, "backup", backup_service.LIST_HINT)
    return backup_id, found[backup_id]


def _take(view: View, note: str | None, *, full: bool) -> tuple[wire.Backup, list[str]]:
    """Takes a team backup. Also returns the keys of the palaces that could not be backed up."""
    whole, failed = backup_service.take(view.errors.palace, note, full=full), []
    for space in view.managed:
        try:
            if space is not view.errors:
                part = backup_service.take(space.palace, _PART_OF + whole["id"], full=full)
                whole["size_bytes"] += part["size_bytes"]
        except CortexError:
            failed.append(space.key)
    return whole, failed


def take(request: TeamRequest) -> wire.Backup:
    whole, failed = _take(request.view, request.params["note"], full=request.params["full"])
    if failed:
        raise CortexError("storage", f"The backup {whole['id']} lacks {first_few(failed)}. `cortex health` says why.")
    return whole


def listing(request: TeamRequest) -> wire.Backups:
    view = request.view
    notices = [f"{space.key}: {notice}" for space in view.managed for notice in request.on(space)["notices"]]
    return {"backups": [backup.shown for backup in _all(view).values()], "notices": notices}


def verify(request: TeamRequest) -> wire.Verified:
    view, prefix = request.view, request.params["id"]
    parts = _named(_all(view), prefix)[1].parts if prefix else dict.fromkeys(view.managed)
    checks: list[wire.BackupCheck] = [
        check | {"id": f"{space.key}/{check['id']}"}
        for space, part in parts.items()
        for check in request.on(space, id=part)["backups"]
    ]
    return {"ok": all(check["ok"] for check in checks), "backups": checks}


def prune(request: TeamRequest) -> wire.Pruned:
    view, dry_run = request.view, request.params["dry_run"]
    going: dict[TeamPalace, list[str]] = defaultdict(list)
    listed = _all(view) if request.params["ids"] else {}
    for prefix in request.params["ids"] or ():
        for space, part in _named(listed, prefix)[1].parts.items():
            going[space].append(part)
    _check_none_builds_on(listed, going)
    going = going or {space: [] for space in view.managed}
    # If one palace must keep its part, all do.
    results = {space: request.on(space, ids=ids, dry_run=True) for space, ids in going.items()}
    if not dry_run:
        results = {space: request.on(space, ids=ids) for space, ids in going.items()}
    removed = [f"{space.key}/{backup_id}" for space, result in results.items() for backup_id in result["removed"]]
    kept = sum(result["kept"] for result in results.values())
    verb = ("Would remove", "keep") if dry_run else ("Removed", "kept")
    summary = f"{verb[0]} {counted(len(removed), 'backup')} of single palaces and {verb[1]} {kept:,}"
    return {"summary": summary, "removed": removed, "kept": kept}


def _check_none_builds_on(listed: _Listed, going: dict[TeamPalace, list[str]]) -> None:
    """Refuses to remove the base of other backups, and names those of all palaces at once."""
    building = {
        (space, other.id)
        for space, ids in going.items()
        for other in space.services.backups.readable()
        if other.base in ids and other.id not in ids
    }
    if needing := [backup_id for backup_id, backup in listed.items() if building & backup.parts.items()]:
        advice = f"Keep it, or name those too: {' '.join(needing)}"
        raise CortexError("conflict", f"Other backups hold only their difference from a part of that. {advice}")


def rollback(request: TeamRequest) -> wire.RolledBack:
    view, prefix = request.view, request.params["id"]
    listed = _all(view)
    if prefix is None:
        prefix = next((backup_id for backup_id in listed if "/" not in backup_id), None)
        if prefix is None:
            advice = "`cortex backup` makes one, and `cortex backup list` shows those of single palaces."
            raise CortexError("not_found", f"There is no backup of the whole team yet. {advice}")
    if _matching(listed, prefix):
        restored = _to_backup(request, *_named(listed, prefix))
        request.team.reassign_fixes()  # the backup may be of an earlier format
        return restored
    space, operation = view.locate(lambda db: ids_starting(db, "operations", prefix), prefix, "operation")
    result: wire.RolledBack = request.on(space, id=operation)
    result["notices"].append(f"This concerns {space.key} alone.")
    return {**result, "backup": result["backup"] and f"{space.key}/{result['backup']}"}


def _to_backup(request: TeamRequest, backup_id: str, backup: _TeamBackup) -> wire.RolledBack:
    view, dry_run, is_whole = request.view, request.params["dry_run"], "/" not in backup_id
    # All are verified before any is changed.
    results = {space: request.on(space, id=part, dry_run=True) for space, part in backup.parts.items()}
    way_back = None
    if not dry_run:
        if is_whole and not view.errors.services.damage():
            way_back = _take(view, f"before the rollback to {backup_id}", full=False)[0]["id"]
        results = {space: request.on(space, id=part) for space, part in backup.parts.items()}
        if not is_whole:
            [(space, result)] = results.items()
            way_back = result["backup"] and f"{space.key}/{result['backup']}"
    shown = [result for space, result in results.items() if space in view.readable]
    notices = [*dict.fromkeys(joined(shown, "notices"))]
    if private := [space.key for space in results if space not in view.readable]:
        lost = sum(result["removed"] or 0 for space, result in results.items() if space not in view.readable)
        extent = f"go back too, with the loss of {counted(lost, 'more drawer')}" if is_whole else "show only figures"
        notices.append(f"Private palaces {extent}, and their texts are not listed: {first_few(private)}.")
    figures = shown if is_whole else list(results.values())
    if is_whole and (left := [space.key for space in view.managed if space not in results]):
        notices.append(f"Not in that backup, and left as they are: {first_few(left)}.")
    return {
        "summary": f"{'Would roll' if dry_run else 'Rolled'} back to the backup {backup_id}",
        "restore_point": backup_id,
        "timestamp": backup.shown["timestamp"],
        "removed": _total(figures, "removed"),
        "restored": _total(figures, "restored") or 0,
        "changed": _total(figures, "changed"),
        "lost_drawers": joined(shown, "lost_drawers"),
        "lost_operations": joined(shown, "lost_operations"),
        "backup": way_back,
        "set_aside": next(filter(None, (result["set_aside"] for result in results.values())), None),
        "notices": notices,
    }


def _total(results: list[Any], name: str) -> int | None:
    """The sum of one figure, or None if any result lacks it."""
    figures = [result[name] for result in results]
    return sum(figures) if figures and None not in figures else None
