"""Methods that name one drawer or pattern go to the palace that holds it."""

from typing import Any

from cortexd.common.errors import CortexError
from cortexd.daemon.team.palaces import Space
from cortexd.daemon.team.request import Asking, Route
from cortexd.daemon.team.routes import sources
from cortexd.identity import promotion
from cortexd.store import patterns
from cortexd.store.store import ids_starting


def _drawer(asking: Asking, name: str) -> tuple[Space, str]:
    prefix = asking.params[name]
    return asking.view.locate(lambda db: ids_starting(db, "drawers", prefix), prefix, "drawer")


def _pattern(asking: Asking, name: str) -> tuple[Space, str]:
    prefix = asking.params[name]
    return asking.view.locate(lambda db: [one.id for one in patterns.starting_with(db, prefix)], prefix, "pattern")


def read(asking: Asking) -> Any:
    if asking.params["id"] is None:
        return asking.on(asking.view.own)
    space, its_id = _drawer(asking, "id")
    return asking.on(space, id=its_id)


def change(asking: Asking) -> Any:
    space, its_id = _drawer(asking, "id")
    asking.view.check_may_change(space, its_id)
    return asking.on(space, id=its_id)


def forget(asking: Asking) -> Any:
    """A wing is forgotten in the user's own palace alone."""
    view, params = asking.view, asking.params
    if params["id"] is None:
        by_admin = params["source"] and view.user.is_admin
        return asking.on((by_admin and sources.holder_of(view, params["source"])) or view.own)
    space, its_id = _drawer(asking, "id")
    if params["purge"] and space is not view.own:
        view.check_admin("purge what is shared, which rewrites its backups")
    view.check_may_change(space, its_id)
    return asking.on(space, id=its_id)


def link(asking: Asking) -> Any:
    (space, from_id), (other, to_id) = _drawer(asking, "from_id"), _drawer(asking, "to_id")
    if space is not other:
        with space.palace.store.read() as db, other.palace.store.read() as other_db:
            are_there = ids_starting(db, "drawers", from_id) and ids_starting(other_db, "drawers", to_id)
        if are_there:
            cause = f"{from_id} is in {space.key} and {to_id} in {other.key}, which not all the same people may read."
            raise CortexError("invalid", f"{cause} No link leads from one to the other; name the id in the text.")
    asking.view.check_may_change(space, from_id)
    return asking.on(space, from_id=from_id, to_id=to_id)


def to_pattern(name: str) -> Route:
    def route(asking: Asking) -> Any:
        space, its_id = _pattern(asking, name)
        asking.view.check_may_change(space, its_id)
        return asking.on(space, **{name: its_id})

    return route


def promote(asking: Asking) -> Any:
    if asking.view.user.is_admin:
        return to_pattern("pattern")(asking)
    space, its_id = _pattern(asking, "pattern")
    rule = promotion.rule_for(space.palace, its_id, asking.params["text"])
    raise CortexError("forbidden", f"A team's daemon cannot reach your instruction files. Add this line: - {rule}")
