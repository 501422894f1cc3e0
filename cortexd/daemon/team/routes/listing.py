"""Lists and figures, added up over all that a user may read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, cast

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.team.request import TeamRequest
from cortexd.daemon.team.roster import OWNER
from cortexd.overview import project as overview
from cortexd.review import listing as waiting
from cortexd.store import reports, wing_moves

_SUMMED = ("drawers", "pending", "pending_files", "pending_passages")
_FROM_THE_TEAM = ("promotions", "rules")


def sums(parts: Iterable[Mapping[str, Any]], names: Iterable[str]) -> Any:
    listed = list(parts)
    return {name: sum(part[name] for part in listed) for name in names}


def joined(parts: Iterable[Mapping[str, Any]], name: str) -> list[Any]:
    return [item for part in parts for item in part[name]]


def _identity(request: TeamRequest) -> dict[str, object]:
    view = request.view
    seat: wire.Membership = {"user": view.user.name, "admin": view.user.is_admin, "projects": list(view.projects)}
    return {"team": seat} | ({} if view.user == OWNER else {"home": "", "socket": ""})


def ping(request: TeamRequest) -> wire.Identity:
    return cast(wire.Identity, request.on(request.view.own) | _identity(request))


def status(request: TeamRequest) -> wire.Status:
    parts = request.answers(request.view.readable)
    drawers, rooms = Counter[str](), Counter[str]()
    for wing in joined(parts, "wings"):
        drawers[wing["name"]] += wing["drawers"]
        rooms[wing["name"]] += wing["rooms"]
    merged = {
        "patterns": sums((part["patterns"] for part in parts), parts[0]["patterns"]),
        "last_evolve": max(filter(None, (part["last_evolve"] for part in parts)), default=None),
        "wings": [{"name": name, "drawers": count, "rooms": rooms[name]} for name, count in drawers.most_common()],
        "sources": joined(parts, "sources"),
        "notices": [*dict.fromkeys(joined(parts, "notices"))],
    }
    return cast(wire.Status, parts[0] | sums(parts, _SUMMED) | merged | _identity(request))


def sources(request: TeamRequest) -> wire.Sources:
    return {"sources": joined(request.answers(request.view.readable), "sources")}


def wing_names(request: TeamRequest) -> wire.WingNames:
    parts = request.answers(request.view.readable)
    return {"wings": sorted({*joined(parts, "wings"), *request.view.projects}), "own": parts[0]["own"]}


def project(request: TeamRequest) -> wire.Project:
    """A shared wing has a page too, though the user's own palace holds nothing of it."""
    params = request.params
    for space in request.view.shared:
        with suppress(CortexError), space.palace.store.read() as db:
            if wing_moves.exists(db, params["wing"]) or space is request.view.projects.get(params["wing"]):
                break
    else:
        return cast(wire.Project, request.on(request.view.own))
    return overview.project(request.view.own.palace, params["wing"], params["agent"], params["limit"])


def drawers(request: TeamRequest) -> wire.Listing:
    start, end = request.params["offset"], request.params["offset"] + request.params["limit"]
    parts = request.answers(request.view.readable, offset=0, limit=end)
    newest = sorted(joined(parts, "results"), key=lambda one: datetime.fromisoformat(one["timestamp"]), reverse=True)
    return {"results": newest[start:end], "total": sum(part["total"] for part in parts)}


def trends(request: TeamRequest) -> wire.Trends:
    parts = request.answers(request.view.readable)
    moments = zip(*(part["written"] for part in parts), strict=True)
    written = [alike[0] | sums(alike, ("recall", "knowledge", "evolution")) for alike in moments]
    return {"written": written, "weeks": parts[0]["weeks"]}


def review(request: TeamRequest) -> wire.ReviewList:
    """A user's own items, with the fixes of the shared palaces."""
    wing, everything = request.params["wing"], request.params["all"]
    limit = waiting.limit_of(request.params["limit"], everything=everything)
    own = waiting.review(request.view.own.palace, wing, everything=everything, limit=limit)
    parts = request.each(
        request.view.shared, lambda space: waiting.review(space.palace, wing, everything=everything, limit=waiting.ALL)
    )
    shared = [one for _, part in parts for one in part["results"] if one["kind"] in ("fix", "failing_rule")]
    return {
        "results": sorted([*own["results"], *shared], key=lambda one: -one["priority"])[:limit],
        "total": own["total"] + len(shared),
        "counts": dict(Counter(own["counts"]) + Counter(one["kind"] for one in shared)),
        "notices": [],
    }


def _rank(item: wire.ReportItem) -> int:
    return item["rank"]


def report(request: TeamRequest) -> wire.ShownReport:
    """A user's own report, with the proposed rules of the shared palaces' reports for the same week."""
    shown: wire.ShownReport = request.on(request.view.own)
    for space in request.view.shared:
        with suppress(CortexError):
            theirs = reports.load(space.services.paths, shown["week"])
            extra = {section["name"]: section for section in theirs["sections"] if section["name"] in _FROM_THE_TEAM}
            for section in filter(lambda section: section["name"] in _FROM_THE_TEAM, shown["sections"]):
                if its := extra.get(section["name"]):
                    section["items"] += its["items"]
                    section["total"] += its["total"]
    ranked = sorted((one for part in shown["sections"] for one in part["items"] if "rank" in one), key=_rank)
    for section in shown["sections"]:
        section["items"] = [one for one in section["items"] if one not in ranked[waiting.SHOWN :]]
    return {**shown, "markdown": reports.markdown(shown)}
