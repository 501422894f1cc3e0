"""Routes fixes. A person's goes to the whole team; any other to its team project, or else to its user."""

from contextlib import suppress
from dataclasses import replace

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import TeamRequest
from cortexd.daemon.team.routes.listing import joined, sums
from cortexd.daemon.team.visibility import View
from cortexd.evolution import lookup, service
from cortexd.mining.projects import EVERYTHING, GENERAL
from cortexd.text.passages import text_hash
from cortexd.transcripts.steps import ObservedStep


def _private_id(view: View, conversation: str) -> str:
    """A conversation's id, hashed with its user, so that nobody can finish another's unshared fix."""
    return text_hash(ascii((view.user.name, conversation)))


def _best(matches: list[wire.KnownFix]) -> list[wire.KnownFix]:
    best: dict[str, wire.KnownFix] = {}
    for match in sorted(matches, key=lambda match: -match["confidence"]):
        best.setdefault(match["fix"], match)
    return list(best.values())[: lookup.MAX_OFFERED]


def learn(view: View, seen: ObservedStep) -> wire.Observed:
    home = view.projects.get(seen.wing or "", view.own)
    shared = replace(seen, conversation=_private_id(view, seen.conversation), project=EVERYTHING)
    observed = service.learn(home.palace, seen if home is view.own else shared)
    matches = observed["matches"]
    for space in view.readable:
        with suppress(CortexError):  # it is damaged
            if space is view.errors:  # which counts how often its fixes help
                matches += service.learn(space.palace, replace(shared, only_counts=True))["matches"]
            elif space is not home and seen.offering:
                matches += service.fixes_for(space.palace, seen)
    return {**observed, "matches": _best(matches)}


def evolve(request: TeamRequest) -> wire.Evolved:
    view, params = request.view, request.params
    wing = service.wing_for(view.own.palace, params["wing"], params["cwd"])
    home = view.projects.get(wing, view.own)

    def on(space: TeamPalace) -> wire.Evolved:
        conversation = params["conversation"] and _private_id(view, params["conversation"])
        outside = {"wing": GENERAL, "files": None} if home is view.own else {"wing": wing}
        changed = {} if space is view.own else {**outside, "cwd": None, "conversation": conversation}
        result: wire.Evolved = request.on(space, **changed)
        return result

    if params["did_not_help"]:
        for space in (space for space in dict.fromkeys([view.errors, home, *view.shared]) if space is not view.own):
            with suppress(CortexError):
                return on(space)
        return on(view.own)
    if params["fix"] or params["cause"] or params["files"]:
        return on(view.errors if params["fix"] and not params["by_agent"] else home)
    is_the_teams = service.known_fixes(view.errors.palace, params["error"], params["command"], None)["matches"]
    return on(view.errors if is_the_teams else home)


def fix(request: TeamRequest) -> wire.Fixes:
    wing = service.wing_for(request.view.own.palace, request.params["wing"], request.params["cwd"])
    return {"matches": _best(joined(request.answers(request.view.readable, wing=wing), "matches")), "notices": []}


def review(request: TeamRequest) -> wire.Review:
    start, limit = request.params["offset"], request.params["limit"]
    end = None if limit is None else start + limit
    parts = request.answers(request.view.readable, offset=0, limit=end)
    patterns = sorted(joined(parts, "patterns"), key=lambda one: (-one["conversations"], -one["count"]))[start:end]
    return {
        "patterns": patterns,
        "ready": [pattern for pattern in patterns if pattern["state"] == "ready"],
        "counts": sums((part["counts"] for part in parts), parts[0]["counts"]),
        "promote_after": parts[0]["promote_after"],
        "notices": [],
    }
