"""Who sees what. This is the one place that decides it: a route gets a `View`, and has no other way to a palace."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from cortexd.common.errors import CortexError
from cortexd.daemon.team.palaces import ERRORS, TeamPalace, key_of_project, key_of_user
from cortexd.daemon.team.roster import Roster, User
from cortexd.store.database import scalar
from cortexd.store.store import only_id

IdFinder = Callable[[sqlite3.Connection], list[str]]


@dataclass(frozen=True)
class View:
    user: User
    own: TeamPalace
    errors: TeamPalace
    projects: Mapping[str, TeamPalace]
    managed: tuple[TeamPalace, ...]
    """The palaces to check, back up and restore: all, for an administrator. It gives no right to read them."""

    @property
    def shared(self) -> list[TeamPalace]:
        return [self.errors, *self.projects.values()]

    @property
    def readable(self) -> list[TeamPalace]:
        return [self.own, *self.shared]

    def may_change(self, space: TeamPalace, item_id: str) -> bool:
        """In a project, members may change only patterns."""
        if space in (self.own, self.errors) or self.user.is_admin:
            return True
        with space.palace.store.read() as db:
            return bool(scalar(db, "SELECT kind = 'pattern' FROM drawers WHERE id = ?", [item_id]))

    def check_may_change(self, space: TeamPalace, item_id: str) -> None:
        if not self.may_change(space, item_id):
            raise forbidden(f"change the manuals of {space.key}")

    def check_admin(self, what: str) -> None:
        if not self.user.is_admin:
            raise forbidden(what)

    def locate(self, find: IdFinder, prefix: str, what: str) -> tuple[TeamPalace, str]:
        """The readable palace that holds an id, and the whole id. A hidden id fails as a missing one does."""
        holders: dict[str, TeamPalace] = {}
        for space in reversed(self.readable):
            with suppress(CortexError), space.palace.store.read() as db:
                holders |= dict.fromkeys(find(db), space)
        if not holders:
            return self.own, prefix
        item_id = only_id(sorted(holders), prefix, what, "")
        return holders[item_id], item_id


def forbidden(what: str) -> CortexError:
    return CortexError("forbidden", f"Only an administrator of the team may {what}. Ask one.")


def view_of(user: User, roster: Roster, spaces: Mapping[str, TeamPalace]) -> View:
    if key_of_user(user.name) not in spaces:
        raise CortexError("unauthorized", f"{user.name} is no longer in the team. Ask an administrator.")
    names = roster.projects() if user.is_admin else roster.projects_of(user)
    projects = {name: spaces[key_of_project(name)] for name in names if key_of_project(name) in spaces}
    own = spaces[key_of_user(user.name)]
    return View(user, own, spaces[ERRORS], projects, tuple(spaces.values()) if user.is_admin else (own,))
