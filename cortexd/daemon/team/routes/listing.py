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
from cortexd.review.listing import SHOWN, listed
from cortexd.store import reports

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
    own, *shared = request.answers([request.view.own, *request.view.shared], all=True, limit=None, wing=None)
    items = [*own["results"], *(one for one in joined(shared, "results") if one["kind"] in ("fix", "failing_rule"))]
    wanted = sorted(
        (one for one in items if request.params["wing"] in (None, one["wing"])), key=lambda one: -one["priority"]
    )
    return listed(wanted, everything=request.params["all"], limit=request.params["limit"])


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
        section["items"] = [one for one in section["items"] if one not in ranked[SHOWN:]]
    return {**shown, "markdown": reports.markdown(shown)}
