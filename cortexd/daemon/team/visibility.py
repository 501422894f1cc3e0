"""Who sees what. This is the one place that decides it: a route gets a `View`, and has no other way to a palace."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from cortexd.common.errors import CortexError
from cortexd.daemon.team.palaces import ERRORS, Space, key_of_project, key_of_user
from cortexd.daemon.team.roster import Roster, User
from cortexd.store.database import scalar
from cortexd.store.store import only_id

IdFinder = Callable[[sqlite3.Connection], list[str]]


@dataclass(frozen=True)
class View:
    user: User
    own: Space
    errors: Space
    projects: Mapping[str, Space]
    in_care: tuple[Space, ...]
    """To check, back up and restore: all, for an administrator. That gives no right to read them."""

    @property
    def shared(self) -> list[Space]:
        return [self.errors, *self.projects.values()]

    @property
    def readable(self) -> list[Space]:
        return [self.own, *self.shared]

    def check_may_change(self, space: Space, its_id: str) -> None:
        """Of a project, its members may change the patterns."""
        if space in (self.own, self.errors) or self.user.is_admin:
            return
        with space.palace.store.read() as db:
            is_pattern = scalar(db, "SELECT kind = 'pattern' FROM drawers WHERE id = ?", [its_id])
        if not is_pattern:
            raise forbidden(f"change the manuals of {space.key}")

    def check_admin(self, what: str) -> None:
        if not self.user.is_admin:
            raise forbidden(what)

    def locate(self, find: IdFinder, prefix: str, what: str) -> tuple[Space, str]:
        """An id that is hidden fails exactly as one that does not exist, since only the readable are looked at."""
        holders: dict[str, Space] = {}
        for space in reversed(self.readable):
            with suppress(CortexError), space.palace.store.read() as db:
                holders |= dict.fromkeys(find(db), space)
        if not holders:
            return self.own, prefix
        its_id = only_id(sorted(holders), prefix, what, "")
        return holders[its_id], its_id


def forbidden(what: str) -> CortexError:
    return CortexError("forbidden", f"Only an administrator of the team may {what}. Ask one.")


def view_of(user: User, roster: Roster, spaces: Mapping[str, Space]) -> View:
    if key_of_user(user.name) not in spaces:
        raise CortexError("unauthorized", f"{user.name} is no longer in the team. Ask an administrator.")
    names = roster.projects() if user.is_admin else roster.projects_of(user)
    projects = {name: spaces[key_of_project(name)] for name in names if key_of_project(name) in spaces}
    own = spaces[key_of_user(user.name)]
    return View(user, own, spaces[ERRORS], projects, tuple(spaces.values()) if user.is_admin else (own,))
