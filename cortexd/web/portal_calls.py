"""The socket's methods that the portal may call. This route is private, and changes with the portal.

The browser names no path of its own choosing, so the token can neither read a file in nor write one out.
"""

import os
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cortexd.client.api import Client
from cortexd.client.base import AnyPath, here
from cortexd.common.errors import CortexError
from cortexd.web.daemon_calls import with_client
from cortexd.web.requests import Fields, json_body, only
from cortexd.web.responses import answer, refusal

_MEMORY = "kind title content sections status category wing room tags importance metadata"
OFFERED = {
    "ping": "",
    "status": "",
    "trends": "days",
    "health": "repair",
    "search": "query wing layer kind stale limit explain marks memories",
    "list": "wing layer kind stale limit offset",
    "get": "id around",
    "pin": "id",
    "unpin": "id",
    "forget": "id",
    "memory_list": "kind status tags wing stale limit offset",
    "memory_show": "id peek",
    "memory_add": _MEMORY,
    "memory_update": f"id stale accepted {_MEMORY}",
    "memory_link": "from_id to_id type",
    "memory_unlink": "from_id to_id type",
    "memory_graph": "id depth limit",
    "kg_timeline": "entity wing limit offset newest_first",
    "kg_add": "subject predicate object valid_from valid_to wing",
    "kg_invalidate": "subject predicate object at replace wing",
    "evolve_review": "state limit offset",
    "dismiss": "pattern",
    "identity": "wing",
    "promote": "wing pattern to text force dry_run",
    "demote": "wing rule dry_run",
    "dmn_status": "limit offset",
    "dmn_run": "name",
    "history": "limit offset ids",
    "history_show": "operation limit",
    "undo": "operation",
    "backup": "note",
    "backup_list": "",
    "backup_verify": "id",
    "rollback": "id dry_run",
}
_IN_OUR_FOLDER = ("status", "memory_add", "memory_update", "kg_add")
_IN_THE_PATTERNS_FOLDER = ("identity", "promote", "demote")


def _folder_of(client: Client, wing: Any) -> AnyPath | None:
    """The folder whose rules a wing's patterns go to: its project, or else where the portal was started."""
    patterns = client.evolve_review(wing=wing, limit=1)["patterns"] if wing else []
    project = patterns[0]["project"] if patterns else None
    return here(project if project and os.path.isdir(project) else None)


def _call(client: Client, method: str, given: Fields) -> object:
    if method in _IN_OUR_FOLDER:
        given["cwd"] = here(None)
    elif method in _IN_THE_PATTERNS_FOLDER:
        given["cwd"] = _folder_of(client, given.pop("wing", None))
    target = given.get("to")
    if target is not None and target not in [file["path"] for file in client.identity(cwd=given["cwd"])["files"]]:
        advice = "For any other, run `cortex promote --to FILE`."
        raise CortexError("invalid", f"The portal writes only to files that agents load in that project. {advice}")
    return client.call(method, **given)


async def _forward(request: Request) -> Response:
    """Forwards a call to the daemon. A refusal is an answer like any other, which the page shows."""
    method = request.path_params["method"]
    if method not in OFFERED:
        return refusal("not_found", "The portal has no such call. Reload the page.")
    given = only(await json_body(request), OFFERED[method].split())
    try:
        return answer({"result": await with_client(lambda client: _call(client, method, given))})
    except CortexError as error:
        return refusal(error.reason, error.message, 200)


ROUTES = [Route("/portal/call/{method}", _forward, methods=["POST"])]
