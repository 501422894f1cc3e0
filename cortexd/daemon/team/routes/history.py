"""A user's history: their own palace's, and what they did in the shared ones. An administrator sees all of those."""

import sqlite3
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import TeamRequest
from cortexd.history import listing
from cortexd.store import operations
from cortexd.store.store import only_id

_HINT = "`cortex history` lists them."


class _Entry(NamedTuple):
    order: tuple[int, ...]
    row: sqlite3.Row
    space: TeamPalace
    is_own: bool


def _entries(request: TeamRequest, ids: Collection[str] | None = None, query: str | None = None) -> list[_Entry]:
    """The operations that a user may see, newest first."""
    view, signed = request.view, request.roster.operations_of(request.view.user)

    def of_space(space: TeamPalace) -> list[_Entry]:
        chosen = ids
        if not (space is view.own or view.user.is_admin):
            chosen = signed.keys() if ids is None else signed.keys() & set(ids)
        with space.palace.store.read() as db:
            rows = listing.matching(db, operations.newest_first(db, chosen), query)
        is_private = space is view.own
        orders = [(row["key"],) if is_private else signed.get(row["id"], (0, row["key"])) for row in rows]
        return [
            _Entry((row["timestamp"], *order), row, space, is_private or row["id"] in signed)
            for row, order in zip(rows, orders, strict=True)
        ]

    found = [entry for _, entries in request.each(view.readable, of_space) for entry in entries]
    return sorted(found, key=lambda entry: entry.order, reverse=True)


def history(request: TeamRequest) -> wire.History:
    entries, start = _entries(request, request.params["ids"], request.params["query"]), request.params["offset"]
    page = entries[start : start + request.params["limit"]]
    described: dict[str, wire.Operation] = {}
    for space in {entry.space for entry in page}:
        with space.palace.store.read() as db:
            rows = [entry.row for entry in page if entry.space is space]
            described |= {one["id"]: _for_a_team(one) for one in listing.described(space.palace, db, rows)}
    return {"operations": [described[entry.row["id"]] for entry in page], "total": len(entries)}


def _for_a_team(operation: Any) -> Any:
    """A rollback may be a part of the whole team's, so `undo` takes none back."""
    return operation | {"can_undo": operation["can_undo"] and operation["kind"] != "rollback"}


def in_words(request: TeamRequest) -> wire.Texts:
    texts = request.params["texts"]
    for space in request.view.readable:
        with suppress(CortexError):  # it is damaged
            texts = request.on(space, texts=texts)["texts"]
    return {"texts": texts}


def _named(request: TeamRequest, prefix: str) -> _Entry:
    start = prefix.strip().lower()
    found = {entry.row["id"]: entry for entry in _entries(request) if entry.row["id"].startswith(start)}
    return found[only_id(sorted(found), prefix, "operation", _HINT)]


def _newest_in_force(request: TeamRequest) -> _Entry:
    for entry in _entries(request):
        if entry.is_own and not (entry.row["undone"] or entry.row["undoes"]):
            return entry
    raise CortexError("not_found", "There is nothing to undo. `cortex history` lists past operations.")


def show(request: TeamRequest) -> Any:
    entry = _named(request, request.params["operation"])
    return _for_a_team(request.on(entry.space, operation=entry.row["id"]))


def undo(request: TeamRequest) -> Any:
    prefix = request.params["operation"]
    entry = _named(request, prefix) if prefix else _newest_in_force(request)
    if entry.row["kind"] == "rollback":
        advice = "An administrator takes it back with `cortex rollback`. To undo an earlier operation, give its id."
        raise CortexError("conflict", f"{entry.row['id']} is a rollback. {advice}")
    if not entry.is_own:
        request.view.check_admin("undo what another has done")
    return request.on(entry.space, operation=entry.row["id"])
