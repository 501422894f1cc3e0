"""For each method: who may call it, and which palaces of their view answer. An unlisted method is refused."""

from typing import Any, Literal, NamedTuple

from cortexd.daemon.team.request import Route, TeamRequest
from cortexd.daemon.team.routes import backups, by_id, dmn, evolution, history, listing, search, sources

LABELS = ("cwd", "source", "file", "files")
"""The paths that a member may give. They are taken as names on the member's machine, and never looked up."""


def own(request: TeamRequest) -> Any:
    return request.on(request.view.own)


class Permission(NamedTuple):
    route: Route = own
    who: Literal["member", "admin", "owner"] = "member"
    action_name: str = ""
    """What a refusal calls the action."""
    on_the_server: bool = False
    """Whether an administrator's paths are the server's."""
    labels: tuple[str, ...] = LABELS
    owner_flags: tuple[str, ...] = ()
    """The parameters that only the owner may set."""


def _with_paths(route: Route, action_name: str) -> Permission:
    return Permission(route, "admin", action_name, on_the_server=True)


_PRIVATE = """add context diary_add diary_list hook kg_add kg_changes kg_conventions kg_invalidate kg_query
    kg_timeline kg_update memory_add memory_decay memory_extract memory_list memory_query observe report_list
    conversation evidence guard_add guard_list guard_remove recent told wing_list wing_merge wing_rename""".split()
_TEAM = "team_list team_user_remove team_token_revoke team_project_add team_project_remove".split()
_SYNC = "sync sync_init sync_join sync_status sync_exclude sync_include sync_leave".split()
_FOLDERS, _BACKUPS = "name the server's folders", "look after backups"
_L1 = "read or change the server's instruction files (`CORTEX_TEAM=0 cortex identity` shows yours)"

PERMISSIONS: dict[str, Permission] = {
    **dict.fromkeys(_PRIVATE, Permission()),
    **dict.fromkeys(("about", "pause", "resume"), Permission(labels=("path",))),
    "ping": Permission(listing.ping),
    "status": Permission(listing.status),
    "sources": Permission(listing.sources),
    "list": Permission(listing.drawers),
    "wing_names": Permission(listing.wing_names),
    "project": Permission(listing.project),
    "trends": Permission(listing.trends),
    "report": Permission(listing.report),
    "search": Permission(search.search),
    **dict.fromkeys(("get", "memory_show"), Permission(by_id.show)),
    **dict.fromkeys(("memory_graph", "memory_children"), Permission(by_id.read)),
    **dict.fromkeys(("pin", "unpin", "memory_update", "memory_remove"), Permission(by_id.change)),
    **dict.fromkeys(("memory_link", "memory_unlink"), Permission(by_id.link)),
    "forget": Permission(by_id.forget),
    "history": Permission(history.history),
    "history_show": Permission(history.show),
    "in_words": Permission(history.in_words),
    "undo": Permission(history.undo),
    "evolve": Permission(evolution.evolve),
    "fix": Permission(evolution.fix),
    "evolve_review": Permission(evolution.review),
    "dismiss": Permission(by_id.dismiss),
    "review": Permission(listing.review),
    "review_accept": Permission(by_id.to_item("id")),
    "promote": Permission(by_id.promote, on_the_server=True),
    "demote": _with_paths(by_id.to_item("rule"), _L1),
    **dict.fromkeys(("identity", "identity_slim"), _with_paths(own, _L1)),
    "init": Permission(sources.init, on_the_server=True),
    **dict.fromkeys(("mine", "watch"), _with_paths(sources.mine, _FOLDERS)),
    "unwatch": _with_paths(sources.unwatch, _FOLDERS),
    "remine": _with_paths(sources.remine, _FOLDERS),
    **dict.fromkeys(("export", "import"), _with_paths(own, "name the server's files")),
    "health": Permission(dmn.health, on_the_server=True),
    "dmn_status": Permission(dmn.dmn_status),
    "dmn_run": Permission(dmn.dmn_run, on_the_server=True),
    "reload": Permission(dmn.reload, "admin", "reload the config"),
    "backup": Permission(backups.take, "admin", _BACKUPS),
    "backup_before_setup": Permission(own, "admin", _BACKUPS),
    "backup_list": Permission(backups.listing, "admin", _BACKUPS),
    "backup_verify": Permission(backups.verify, "admin", _BACKUPS),
    "backup_prune": Permission(backups.prune, "admin", _BACKUPS),
    "rollback": Permission(backups.rollback, "admin", "roll back"),
    **dict.fromkeys(_TEAM, Permission(own, "admin", "manage the team")),
    "team_user_add": Permission(own, "admin", "manage the team", owner_flags=("take_over",)),
    **dict.fromkeys(_SYNC, Permission(own, "owner")),
    "team_token_renew": Permission(own, "owner"),
}
