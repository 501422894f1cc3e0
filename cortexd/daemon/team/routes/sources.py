"""The server's folders. Manuals go to the project that their wing names, and all else to the caller's own palace."""

import os
from contextlib import suppress
from typing import Any, cast

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import TeamRequest
from cortexd.daemon.team.routes.listing import joined, sums
from cortexd.daemon.team.visibility import View
from cortexd.mining import projects
from cortexd.store import operations
from cortexd.store.database import column

_SUMMED = ("files", "commits", "drawers", "embedded", "changed", "added", "removed", "forgotten", "pending")
_JOINED = ("skipped", "ignored", "wings", "notices")


def holder_of(view: View, path: str) -> TeamPalace | None:
    """The palace with the nearest source around `path`."""
    holders: dict[str, TeamPalace] = {}
    for space in (*view.projects.values(), view.own):
        with suppress(CortexError), space.palace.store.read() as db:
            holders |= {one: space for one in column(db, "SELECT path FROM sources") if is_within(path, one)}
    return holders[max(holders, key=len)] if holders else None


def _project_for(view: View, path: str, wing: str | None, layer: str | None) -> str | None:
    holder = holder_of(view, path)
    known = next((name for name, space in view.projects.items() if space is holder), None)
    if layer != "knowledge":
        return known if layer is None and wing in (None, known) else None
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    name = wing or known or os.path.basename(projects.project_of(folder))
    if name not in view.projects:
        advice = "Name one with --wing, or add it with `cortex team project add NAME USER...`."
        raise CortexError("not_found", f"A team's manuals belong to a project, and there is none {name!r}. {advice}")
    return name


def mine(request: TeamRequest) -> Any:
    view, params = request.view, request.params
    if not (name := _project_for(view, params["path"], params["wing"], params["layer"])):
        return request.on(view.own)
    space = view.projects[name]
    with space.palace.store.read() as db:
        before = operations.newest_id(db)
    result = request.on(space, wing=name, layer="knowledge")
    with space.palace.store.read() as db:
        newest = operations.newest(db)
    if newest and newest["id"] != before and newest["kind"] == request.method.name:
        request.sign(newest["id"])
    return result


def unwatch(request: TeamRequest) -> Any:
    return request.on(holder_of(request.view, request.params["path"]) or request.view.own)


def remine(request: TeamRequest) -> wire.MineResult:
    view, wing = request.view, request.params["wing"]
    parts = request.answers([space for name, space in view.projects.items() if wing in (None, name)], wing=None)
    try:
        parts.append(request.on(view.own))
    except CortexError as error:
        if not (parts and error.reason == "not_found"):
            raise
    return cast(wire.MineResult, sums(parts, _SUMMED) | {name: joined(parts, name) for name in _JOINED})


def init(request: TeamRequest) -> Any:
    return request.on(request.view.own) | ({"home": ""} if request.view.own.services.sharing.is_remote else {})
