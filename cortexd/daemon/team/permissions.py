"""For each method: who may call it, and which palaces of their view answer. A method without a rule is refused."""

from typing import Any, Literal, NamedTuple

from cortexd.daemon.team.request import Asking, Route
from cortexd.daemon.team.routes import backups, by_id, dmn, evolution, history, listing, search, sources

LABELS = ("cwd", "source", "file", "files")
"""The paths that a member may give. They are taken as names on the member's machine, and never looked up."""


def own(asking: Asking) -> Any:
    return asking.on(asking.view.own)


class Rule(NamedTuple):
    route: Route = own
    who: Literal["member", "admin", "owner"] = "member"
    deed: str = ""
    """What a refusal calls it."""
    on_the_server: bool = False
    """Whether an administrator's paths are the server's."""
    labels: tuple[str, ...] = LABELS
    owner_flags: tuple[str, ...] = ()
    """The parameters that only the owner may set."""


def _with_paths(route: Route, deed: str) -> Rule:
    return Rule(route, "admin", deed, on_the_server=True)


_PRIVATE = """add context diary_add diary_list dmn_status hook kg_add kg_changes kg_conventions kg_invalidate kg_query
    kg_timeline memory_add memory_decay memory_extract memory_list memory_query observe report_list""".split()
_TEAM = "team_list team_user_remove team_token_revoke team_project_add team_project_remove".split()
_FOLDERS, _BACKUPS = "name the server's folders", "look after backups"
_L1 = "read or change the server's instruction files (`CORTEX_TEAM=0 cortex identity` shows yours)"

RULES: dict[str, Rule] = {
    **dict.fromkeys(_PRIVATE, Rule()),
    **dict.fromkeys(("pause", "resume"), Rule(labels=("path",))),
    "ping": Rule(listing.ping),
    "status": Rule(listing.status),
    "sources": Rule(listing.sources),
    "list": Rule(listing.drawers),
    "trends": Rule(listing.trends),
    "report": Rule(listing.report),
    "search": Rule(search.search),
    **dict.fromkeys(("get", "memory_show", "memory_graph", "memory_children"), Rule(by_id.read)),
    **dict.fromkeys(("pin", "unpin", "memory_update", "memory_remove"), Rule(by_id.change)),
    **dict.fromkeys(("memory_link", "memory_unlink"), Rule(by_id.link)),
    "forget": Rule(by_id.forget),
    "history": Rule(history.history),
    "history_show": Rule(history.show),
    "undo": Rule(history.undo),
    "evolve": Rule(evolution.evolve),
    "fix": Rule(evolution.fix),
    "evolve_review": Rule(evolution.review),
    "dismiss": Rule(by_id.to_pattern("pattern")),
    "promote": Rule(by_id.promote, on_the_server=True),
    "demote": _with_paths(by_id.to_pattern("rule"), _L1),
    **dict.fromkeys(("identity", "identity_slim"), _with_paths(own, _L1)),
    "init": Rule(sources.init, on_the_server=True),
    **dict.fromkeys(("mine", "watch"), _with_paths(sources.mine, _FOLDERS)),
    "unwatch": _with_paths(sources.unwatch, _FOLDERS),
    "remine": _with_paths(sources.remine, _FOLDERS),
    **dict.fromkeys(("export", "import"), _with_paths(own, "name the server's files")),
    "health": Rule(dmn.health, on_the_server=True),
    "dmn_run": Rule(dmn.dmn_run, on_the_server=True),
    "reload": Rule(dmn.reload, "admin", "reload the config"),
    "backup": Rule(backups.take, "admin", _BACKUPS),
    "backup_before_setup": Rule(own, "admin", _BACKUPS),
    "backup_list": Rule(backups.listing, "admin", _BACKUPS),
    "backup_verify": Rule(backups.verify, "admin", _BACKUPS),
    "backup_prune": Rule(backups.prune, "admin", _BACKUPS),
    "rollback": Rule(backups.rollback, "admin", "roll back"),
    **dict.fromkeys(_TEAM, Rule(own, "admin", "manage the team")),
    "team_user_add": Rule(own, "admin", "manage the team", owner_flags=("take_over",)),
    "team_token_renew": Rule(own, "owner"),
}
