"""Every call to a team's daemon comes through here, from the socket and over HTTP alike."""

from typing import Any

from cortexd.common import remote_paths
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within, printable
from cortexd.common.progress import Caller
from cortexd.daemon.method_table import Method
from cortexd.daemon.team.permissions import RULES, Rule
from cortexd.daemon.team.request import Asking
from cortexd.daemon.team.roster import OWNER, User
from cortexd.daemon.team.team import Team
from cortexd.daemon.team.visibility import forbidden


def invoke(team: Team, user: User, method: Method, caller: Caller, given: Any) -> object:
    rule = _rule_for(user, method)
    is_local = user == OWNER or (user.is_admin and rule.on_the_server)
    with remote_paths.paths_are(remote=not is_local):
        asking = Asking(team.view_of(user), method, caller, method.validate(given), team.roster, team)
        if any(asking.params[name] for name in rule.owner_flags):
            _check_owner(user)
        if not is_local:
            _keep_off_the_server(asking, rule)
        elif rule.on_the_server:
            _keep_out_of_the_palaces(asking, team.places.data)
        result = rule.route(asking)
    if asking.notices:
        result["notices"] = [*result.get("notices", ()), *dict.fromkeys(asking.notices)]
    return result


def _rule_for(user: User, method: Method) -> Rule:
    if not (rule := RULES.get(method.name)):
        raise CortexError("forbidden", f"A team's daemon does not offer {method.name}.")
    if rule.who == "owner":
        _check_owner(user)
    if rule.who == "admin" and not user.is_admin:
        raise forbidden(rule.deed)
    return rule


def _check_owner(user: User) -> None:
    if user != OWNER:
        raise CortexError("forbidden", "That opens a user's notes, so it must be run on the server, by its account.")


def _keep_off_the_server(asking: Asking, rule: Rule) -> None:
    if any(asking.params[name] for name in asking.method.paths if name not in rule.labels):
        raise forbidden("name the server's paths")
    if asking.method.name in ("memory_add", "memory_update") and asking.params["files"]:
        asking.params["files"] = None
        asking.notices.append("A team's daemon cannot see your files, so it will not tell when they change.")


def _keep_out_of_the_palaces(asking: Asking, home: str) -> None:
    for name in asking.method.paths:
        value = asking.params[name] or []
        for path in [value] if isinstance(value, str) else value:
            if name != "cwd" and is_within(path, home):
                raise CortexError("invalid", f"{printable(path)} is part of the palace itself. Name another path.")
