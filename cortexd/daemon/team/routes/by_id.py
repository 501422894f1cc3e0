"""Methods that name one drawer or pattern go to the palace that holds it."""

from typing import Any

from cortexd.common.errors import CortexError
from cortexd.context.told import offer_id
from cortexd.daemon.team.palaces import TeamPalace
from cortexd.daemon.team.request import Route, TeamRequest
from cortexd.daemon.team.roster import OWNER
from cortexd.daemon.team.routes import sources
from cortexd.guards import promotion as guard_promotion
from cortexd.identity import promotion
from cortexd.review import deciding
from cortexd.store import patterns
from cortexd.store.operations import outcome
from cortexd.store.store import ids_starting


def _drawer(request: TeamRequest, name: str) -> tuple[TeamPalace, str]:
    prefix = request.params[name]
    return request.view.locate(lambda db: ids_starting(db, "drawers", prefix), prefix, "drawer")


def _pattern(request: TeamRequest, name: str) -> tuple[TeamPalace, str]:
    prefix = request.params[name]
    return request.view.locate(lambda db: [one.id for one in patterns.starting_with(db, prefix)], prefix, "pattern")


def read(request: TeamRequest) -> Any:
    if request.params["id"] is None:
        return request.on(request.view.own)
    space, item_id = _drawer(request, "id")
    return request.on(space, id=item_id)


def show(request: TeamRequest) -> Any:
    space, item_id = _drawer(request, "id")
    return request.on(space, id=item_id) | {"read_only": not request.view.may_change(space, item_id)}


def change(request: TeamRequest) -> Any:
    space, item_id = _drawer(request, "id")
    request.view.check_may_change(space, item_id)
    return request.on(space, id=item_id)


def forget(request: TeamRequest) -> Any:
    """Forgets in the palace that holds the id or source. A wing is forgotten in the user's own palace alone."""
    view, params = request.view, request.params
    if params["id"] is None:
        by_admin = params["source"] and view.user.is_admin
        return request.on((by_admin and sources.holder_of(view, params["source"])) or view.own)
    space, item_id = _drawer(request, "id")
    if params["purge"] and space is not view.own:
        view.check_admin("purge what is shared, which rewrites its backups")
    view.check_may_change(space, item_id)
    return request.on(space, id=item_id)


def link(request: TeamRequest) -> Any:
    (space, from_id), (other, to_id) = _drawer(request, "from_id"), _drawer(request, "to_id")
    if space is not other:
        with space.palace.store.read() as db, other.palace.store.read() as other_db:
            are_there = ids_starting(db, "drawers", from_id) and ids_starting(other_db, "drawers", to_id)
        if are_there:
            cause = f"{from_id} is in {space.key} and {to_id} in {other.key}, which not all the same people may read."
            raise CortexError("invalid", f"{cause} No link leads from one to the other; name the id in the text.")
    request.view.check_may_change(space, from_id)
    return request.on(space, from_id=from_id, to_id=to_id)


def to_pattern(name: str) -> Route:
    def route(request: TeamRequest) -> Any:
        space, item_id = _pattern(request, name)
        request.view.check_may_change(space, item_id)
        return request.on(space, **{name: item_id})

    return route


def to_item(name: str) -> Route:
    """A shared pattern is decided for all who share it. Anything else is the user's own matter."""

    def route(request: TeamRequest) -> Any:
        for space in request.view.shared:
            with space.palace.store.read() as db:
                is_shared = patterns.starting_with(db, request.params[name])
            if is_shared:
                return to_pattern(name)(request)
        return request.on(request.view.own)

    return route


def dismiss(request: TeamRequest) -> Any:
    """Each member decides for their own agents whether a shared fix is offered."""
    item_id = request.params["pattern"]
    for space in request.view.shared:
        with space.palace.store.read() as db:
            is_a_fix = any(offer_id(pattern, fix.text) == item_id for pattern, fix in patterns.fixes(db))
        if is_a_fix:
            return deciding.stop(request.view.own.palace, item_id, "a fix of the team's")
    return to_item("pattern")(request)


def promote(request: TeamRequest) -> Any:
    if request.params["guard"]:  # a member's guards are their own, wherever the rule is
        space, item_id = _drawer(request, "pattern")
        preview = request.on(space, pattern=item_id, dry_run=True)
        return preview if request.params["dry_run"] else guard_promotion.accept(request.view.own.palace, preview)
    params, user = request.params, request.view.user
    wants_the_line = params["dry_run"] and not (params["to"] or params["cwd"] or user == OWNER)
    if user.is_admin and not wants_the_line:
        return to_item("pattern")(request)
    space, item_id = _drawer(request, "pattern")
    rule = promotion.rule_for(space.palace, item_id, request.params["text"])
    advice = f"A team's daemon cannot reach your instruction files. Add this line: - {rule}"
    if wants_the_line:
        return {**outcome(advice, 0), "rule": item_id, "file": "", "files": [], "text": rule, "diff": ""}
    raise CortexError("forbidden", advice)
