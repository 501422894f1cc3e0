"""The methods of `Client` that administer a team."""

from collections.abc import Sequence
from typing import cast

from cortexd import wire
from cortexd.client.base import Caller


class TeamCalls(Caller):
    def team_list(self) -> wire.Team:
        """The team's users and projects."""
        return cast(wire.Team, self.call("team_list"))

    def team_user_add(self, name: str, *, admin: bool = False, take_over: bool = False) -> wire.Token:
        """Adds a user, and gives their token this once."""
        return cast(wire.Token, self.call("team_user_add", name=name, admin=admin, take_over=take_over or None))

    def team_user_remove(self, name: str) -> wire.TeamChanged:
        """Removes a user, and sets their private palace aside."""
        return cast(wire.TeamChanged, self.call("team_user_remove", name=name))

    def team_token_renew(self, name: str) -> wire.Token:
        """Gives a user a new token in place of the old. It works on the server's own socket alone."""
        return cast(wire.Token, self.call("team_token_renew", name=name))

    def team_token_revoke(self, name: str) -> wire.TeamChanged:
        """Locks a user out."""
        return cast(wire.TeamChanged, self.call("team_token_revoke", name=name))

    def team_project_add(
        self, name: str, members: Sequence[str] | None = None, *, take_over: bool = False
    ) -> wire.TeamChanged:
        """Adds a project, or members to one."""
        return cast(
            wire.TeamChanged, self.call("team_project_add", name=name, members=members, take_over=take_over or None)
        )

    def team_project_remove(self, name: str, members: Sequence[str] | None = None) -> wire.TeamChanged:
        """Takes members out of a project, or with None removes the project."""
        return cast(wire.TeamChanged, self.call("team_project_remove", name=name, members=members))
