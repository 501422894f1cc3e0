"""Methods that administer a team."""

from typing import Annotated

from pydantic import Field

from cortexd import wire
from cortexd.common.errors import CortexError
from cortexd.common.limits import MAX_TEAM_USERS
from cortexd.daemon.call import Administration, Call
from cortexd.daemon.method_table import method
from cortexd.daemon.parameters import Name

Users = Annotated[list[Name], Field(max_length=MAX_TEAM_USERS)]


def _team(call: Call) -> Administration:
    if call.team is None:
        advice = f"Set team.listen in {call.services.paths.config}, and run `cortex daemon restart`."
        raise CortexError("config", f"This daemon serves no team. {advice}")
    return call.team


@method("read")
def team_list(call: Call) -> wire.Team:
    """The team's users, and its projects with their members."""
    return _team(call).listing()


@method("long")
def team_user_add(call: Call, name: Name, admin: bool = False, take_over: bool = False) -> wire.Token:
    """Adds a user. Only a hash of the `token` is kept, so it cannot be shown again.

    A palace that is left under that name is given to them only with `take_over`, on the server's own socket.
    """
    return _team(call).add_user(name, admin=admin, take_over=take_over)


@method("long")
def team_user_remove(call: Call, name: Name) -> wire.TeamChanged:
    """Removes a user, and sets their private palace aside. The fixes that they taught stay."""
    return _team(call).remove_user(name)


@method("write")
def team_token_renew(call: Call, name: Name) -> wire.Token:
    """Gives a user a new token, in place of any old one. It opens their notes, so it takes the server's own socket."""
    return _team(call).renew_token(name)


@method("write")
def team_token_revoke(call: Call, name: Name) -> wire.TeamChanged:
    """Locks a user out from their next request on. Their memories stay."""
    return _team(call).revoke_token(name)


@method("long", positional=1)
def team_project_add(call: Call, name: Name, members: Users | None = None, take_over: bool = False) -> wire.TeamChanged:
    """Adds a project, or further `members` to one. Its name is the wing of its manuals and fixes.

    A palace that is left under that name becomes its own only with `take_over`.
    """
    return _team(call).add_to_project(name, members or [], take_over=take_over)


@method("long", positional=1)
def team_project_remove(call: Call, name: Name, members: Users | None = None) -> wire.TeamChanged:
    """Takes `members` out of a project. With none given, removes the project and sets its palace aside."""
    return _team(call).remove_project(name) if members is None else _team(call).remove_from_project(name, members)
