"""A user's history: their own palace's, and what they did in the shared ones. An administrator sees all of those."""

import sqlite3
from collections.abc import Collection
from typing import Any, NamedTuple

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.team.palaces import Space
from cortexd.daemon.team.request import Asking
from cortexd.store import operations
from cortexd.store.database import IN_LIST, as_list
from cortexd.store.store import only_id

_HINT = "`cortex history` lists them."


class _Entry(NamedTuple):
    order: tuple[int, ...]
    row: sqlite3.Row
    space: Space
    is_own: bool


def _entries(asking: Asking, ids: Collection[str] | None = None) -> list[_Entry]:
    """Newest first."""
    view, signed = asking.view, asking.roster.operations_of(asking.view.user)

    def of_space(space: Space) -> list[_Entry]:
        chosen = ids
        if not (space is view.own or view.user.is_admin):
            chosen = signed.keys() if ids is None else signed.keys() & set(ids)
        sql = f"SELECT * FROM operations WHERE ? OR id {IN_LIST}"
        with space.palace.store.read() as db:
            rows = db.execute(sql, [chosen is None, as_list(chosen or ())]).fetchall()
        is_private = space is view.own
        return [
            _Entry(
                (row["timestamp"], *((row["key"],) if is_private else signed.get(row["id"], (0, row["key"])))),
                row,
                space,
                is_private or row["id"] in signed,
            )
            for row in rows
        ]

    found = [entry for _, entries in asking.each(view.readable, of_space) for entry in entries]
    return sorted(found, key=lambda entry: entry.order, reverse=True)


def history(asking: Asking) -> wire.History:
    entries, start = _entries(asking, asking.params["ids"]), asking.params["offset"]
    page = entries[start : start + asking.params["limit"]]
    return {"operations": [operations.to_wire(entry.row) for entry in page], "total": len(entries)}


def _named(asking: Asking, prefix: str) -> _Entry:
    start = prefix.strip().lower()
    found = {entry.row["id"]: entry for entry in _entries(asking) if entry.row["id"].startswith(start)}
    return found[only_id(sorted(found), prefix, "operation", _HINT)]


def _newest_in_force(asking: Asking) -> _Entry:
    for entry in _entries(asking):
        if entry.is_own and not (entry.row["undone"] or entry.row["undoes"]):
            return entry
    raise CortexError("not_found", "There is nothing to undo. `cortex history` lists past operations.")


def show(asking: Asking) -> Any:
    entry = _named(asking, asking.params["operation"])
    return asking.on(entry.space, operation=entry.row["id"])


def undo(asking: Asking) -> Any:
    prefix = asking.params["operation"]
    entry = _named(asking, prefix) if prefix else _newest_in_force(asking)
    if entry.row["kind"] == "rollback":
        advice = "An administrator takes it back with `cortex rollback`. To undo an earlier operation, give its id."
        raise CortexError("conflict", f"{entry.row['id']} is a rollback. {advice}")
    if not entry.is_own:
        asking.view.check_admin("undo what another has done")
    return asking.on(entry.space, operation=entry.row["id"])
