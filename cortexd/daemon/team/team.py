"""The team: its roster, its open palaces, and the changes to both."""

import glob
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import structlog

from cortexd import wire
from cortexd.common.atomic_write import storage_errors
from cortexd.common.errors import CortexError
from cortexd.common.phrases import first_few
from cortexd.daemon.services import Services
from cortexd.daemon.team import upgrade, visibility
from cortexd.daemon.team.palaces import ERRORS, TeamPalace, TeamPalaces, key_of_project, key_of_user
from cortexd.daemon.team.roster import OWNER, Roster, User
from cortexd.daemon.team.routes import evolution
from cortexd.palace import Palace, SharedServices

log = structlog.get_logger()


class TeamService:
    def __init__(self, owner: Services) -> None:
        self.paths = owner.paths
        self.transfers = os.path.join(self.paths.team, "transfers")
        """The folder for exports and imports that are under way."""
        self.on_reload: Callable[[], None] = lambda: None
        self._owner = owner
        self._changing = threading.Lock()
        shutil.rmtree(self.transfers, ignore_errors=True)
        with storage_errors(self.paths.team):
            os.makedirs(self.transfers, mode=0o700, exist_ok=True)
        self.roster = Roster(os.path.join(self.paths.team, "team.db"))
        self._spaces = TeamPalaces(owner)
        self._spaces.open(ERRORS)
        for name in self.roster.projects():
            self._spaces.open(key_of_project(name))
        for user in self.roster.users():
            self._open_for(user)
        self._connect(OWNER, owner.sharing)

    def view_of(self, user: User) -> visibility.View:
        return visibility.view_of(user, self.roster, self._spaces.by_key)

    def _open_for(self, user: User) -> TeamPalace:
        return self._spaces.open(key_of_user(user.name), partial(self._connect, user))

    def _connect(self, user: User, sharing: SharedServices) -> None:
        """Lets a user's hooks, which work in their own palace, reach the shared ones through their view."""
        sharing.is_remote = user != OWNER
        sharing.manuals = partial(self._manuals, user)
        sharing.learn_elsewhere = lambda seen: evolution.learn(self.view_of(user), seen)

    def _manuals(self, user: User, wing: str) -> list[Palace]:
        with suppress(CortexError):  # it is damaged
            if space := self.view_of(user).projects.get(wing):
                return [space.palace]
        return []

    def start(self) -> None:
        for services in self._spaces.others():
            services.start()
        self.reassign_fixes()

    def reassign_fixes(self) -> None:
        try:
            upgrade.reassign_fixes(self._spaces.by_key.values(), self.paths.team)
        except CortexError as error:  # a palace is damaged, and the next start tries again
            log.warning("team_fixes_unsorted", cause=error.message)

    def orphans(self) -> list[str]:
        """The palaces that nobody in the roster owns, as after team.db was lost."""
        stores = (glob.glob(f"{kind}/*/cortex.db", root_dir=self.paths.team) for kind in ("users", "projects"))
        return sorted({os.path.dirname(path) for paths in stores for path in paths} - self._spaces.by_key.keys())

    def problem(self) -> str | None:
        """What is wrong with the roster, if anything."""
        path = self.roster.path
        if not os.path.exists(path):
            return f"{path} is gone. Put it back, or run `cortex daemon restart` and `cortex health` again."
        if orphans := self.orphans():
            return (
                f"{path} does not know who owns {first_few(orphans)}, so it may have been lost. Put it back; or give "
                "each to its owner with `cortex team user add NAME --take-over` or `cortex team project add NAME "
                "--take-over`; or move its folder away."
            )
        return None

    def _check_vacant(self, key: str, *, take_over: bool) -> None:
        if not take_over and key.lower() in map(str.lower, self.orphans()):
            cause = f"{os.path.join(self.paths.team, key)} holds the palace of an earlier {os.path.basename(key)}."
            advice = "If that is who you are adding, repeat this on the server with --take-over. If not, move it away."
            raise CortexError("conflict", f"{cause} {advice}")

    def follow_clock(self) -> None:
        for services in self._spaces.others():
            services.follow_clock()

    def begin_stopping(self) -> None:
        for services in self._spaces.others():
            services.begin_stopping()

    def stop(self) -> None:
        with self._changing:
            self._spaces.stop()
            self.roster.close()

    def reload(self) -> wire.Reloaded:
        with self._changing:
            result = self._owner.reload()
            for services in self._spaces.others():
                with suppress(CortexError):  # it is damaged
                    services.reload()
        self.on_reload()
        return result

    def listing(self) -> wire.Team:
        users = self.roster.users().items()
        return {
            "listen": self._owner.settings.team.listen,
            "users": [{"name": user.name, "admin": user.is_admin, "has_token": has} for user, has in users],
            "projects": [{"name": name, "members": members} for name, members in self.roster.projects().items()],
        }

    def add_user(self, name: str, *, admin: bool, take_over: bool) -> wire.Token:
        with self._changing:
            self._check_vacant(key_of_user(name), take_over=take_over)
            self.roster.add_user(user := User(name, admin))
            try:
                self._open_for(user).services.start()
            except CortexError:
                self.roster.remove_user(name)
                raise
            summary = _logged(f"Added the {'administrator' if admin else 'user'} {name}")
            return {**summary, "user": name, "token": self.roster.renew_token(name)}

    def renew_token(self, name: str) -> wire.Token:
        name = self.roster.name_in("users", name)
        token = self.roster.renew_token(name)
        return {**_logged(f"Gave {name} a new token, in place of the old"), "user": name, "token": token}

    def revoke_token(self, name: str) -> wire.TeamChanged:
        self.roster.revoke_token(name := self.roster.name_in("users", name))
        return _logged(f"Revoked the token of {name}")

    def remove_user(self, name: str) -> wire.TeamChanged:
        with self._changing:
            # In this order, no crash leaves a palace under a name that is free.
            self.roster.revoke_token(name := self.roster.name_in("users", name))
            folder = self._spaces.set_aside(key_of_user(name))
            self.roster.remove_user(name)
        return _logged(f"Removed the user {name}, whose palace is now in {folder}")

    def add_to_project(self, name: str, members: Sequence[str], *, take_over: bool) -> wire.TeamChanged:
        with self._changing:
            self._check_vacant(key_of_project(name), take_over=take_over)
            name = self.roster.add_to_project(name, members)
            if key_of_project(name) not in self._spaces.by_key:
                self._spaces.open(key_of_project(name)).services.start()
        return self._members_of(name)

    def remove_from_project(self, name: str, members: Sequence[str]) -> wire.TeamChanged:
        self.roster.remove_from_project(name := self.roster.name_in("projects", name), members)
        return self._members_of(name)

    def _members_of(self, name: str) -> wire.TeamChanged:
        members = ", ".join(self.roster.projects().get(name, ())) or "administrators alone"
        return _logged(f"The project {name} is open to {members}")

    def remove_project(self, name: str) -> wire.TeamChanged:
        with self._changing:
            folder = self._spaces.set_aside(key_of_project(name := self.roster.name_in("projects", name)))
            self.roster.remove_project(name)
        return _logged(f"Removed the project {name}, whose palace is now in {folder}")


def _logged(summary: str) -> wire.TeamChanged:
    log.info("team_changed", detail=summary)
    return {"summary": summary, "notices": []}
