"""Every call to a team's daemon comes through here, from the socket and over HTTP alike."""

from typing import Any

from cortexd.common import remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within, printable
from cortexd.common.progress import Caller
from cortexd.daemon.method_table import Method
from cortexd.daemon.team.permissions import PERMISSIONS, Permission
from cortexd.daemon.team.request import TeamRequest
from cortexd.daemon.team.roster import OWNER, User
from cortexd.daemon.team.team import TeamService
from cortexd.daemon.team.visibility import forbidden


def invoke(team: TeamService, user: User, method: Method, caller: Caller, given: Any) -> object:
    rule = _rule_for(user, method)
    is_local = user == OWNER or (user.is_admin and rule.on_the_server)
    with remote_paths.paths_are(remote=not is_local):
        request = TeamRequest(team.view_of(user), method, caller, method.validate(given), team.roster, team)
        if any(request.params[name] for name in rule.owner_flags):
            _check_owner(user)
        if not is_local:
            _keep_off_the_server(request, rule)
        elif rule.on_the_server:
            _keep_out_of_the_palaces(request, team.paths.data)
        result = rule.route(request)
    if request.notices:
        result["notices"] = [*result.get("notices", ()), *dict.fromkeys(request.notices)]
    return result


def _rule_for(user: User, method: Method) -> Permission:
    if not (rule := PERMISSIONS.get(method.name)):
        raise CortexError("forbidden", f"A team's daemon does not offer {method.name}.")
    if rule.who == "owner":
        _check_owner(user)
    if rule.who == "admin" and not user.is_admin:
        raise forbidden(rule.action_name)
    return rule


def _check_owner(user: User) -> None:
    if user != OWNER:
        raise CortexError("forbidden", "That opens a user's notes, so it must be run on the server, by its account.")


def _keep_off_the_server(request: TeamRequest, rule: Permission) -> None:
    if any(request.params[name] for name in request.method.paths if name not in rule.labels):
        raise forbidden("name the server's paths")
    if request.method.name in ("memory_add", "memory_update") and request.params["files"]:
        request.params["files"] = None
        request.notices.append("A team's daemon cannot see your files, so it will not tell when they change.")


def _keep_out_of_the_palaces(request: TeamRequest, home: str) -> None:
    for name in request.method.paths:
        value = request.params[name] or []
        for path in [value] if isinstance(value, str) else value:
            if name != "cwd" and is_within(path, home):
                raise CortexError("invalid", f"{printable(path)} is part of the palace itself. Name another path.")
