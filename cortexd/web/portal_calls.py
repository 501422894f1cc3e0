"""The socket's methods that the portal may call. This route is private, and changes with the portal.

The browser names no path outside a project, so the token can neither read a file in nor write one out.
"""

import os
import re
from contextlib import suppress
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cortexd.client.api import Client
from cortexd.client.base import AnyPath, here
from cortexd.common.errors import CortexError
from cortexd.common.paths import is_within
from cortexd.web.daemon_calls import with_client
from cortexd.web.requests import Fields, json_body, only
from cortexd.web.responses import answer, refusal

_MEMORY = "kind title content sections status category wing room tags importance metadata"
_FACT = "subject predicate object valid_from valid_to"
OFFERED = {
    "ping": "",
    "status": "",
    "wing_names": "",
    "trends": "days",
    "health": "repair",
    "review": "all limit wing",
    "review_accept": "id text everywhere",
    "evidence": "ids limit",
    "dismiss": "pattern",
    "report_list": "",
    "report": "week",
    "project": "wing agent limit",
    "conversation": "id limit offset turn",
    "about": "wing file limit",
    "guard_add": "command reason wing",
    "guard_remove": "id",
    "search": "query wing layer kind stale limit explain marks memories",
    "list": "wing layer kind stale limit offset",
    "get": "id around",
    "pin": "id",
    "unpin": "id",
    "forget": "id dry_run",
    "memory_list": "kind status tags wing stale limit offset",
    "memory_show": "id peek",
    "memory_add": _MEMORY,
    "memory_update": f"id stale accepted replace_sections {_MEMORY}",
    "memory_link": "from_id to_id type",
    "memory_unlink": "from_id to_id type",
    "memory_graph": "id depth wing limit linked",
    "kg_timeline": "entity wing during limit offset newest_first",
    "kg_add": f"wing {_FACT}",
    "kg_update": f"id {_FACT}",
    "kg_invalidate": "subject predicate object at replace wing",
    "evolve_review": "state wing limit offset",
    "identity": "wing",
    "promote": "wing pattern to text force dry_run guard",
    "demote": "wing rule dry_run",
    "dmn_status": "limit offset",
    "dmn_run": "name",
    "history": "limit offset ids query",
    "history_show": "operation limit",
    "undo": "operation",
    "backup": "note",
    "backup_list": "",
    "backup_verify": "id",
    "rollback": "id dry_run",
}
_IN_OUR_FOLDER = ("status", "wing_names", "memory_add", "memory_update", "kg_add")
_IN_THE_WINGS_FOLDER = ("identity", "promote", "demote")
_HAS_AN_ID = re.compile(r"\b[0-9a-f]{12}\b")


def _folders_of(client: Client, wing: Any) -> list[str]:
    """A wing's folders, those that are on this machine first."""
    folders = (folder for one in client.wing_list()["wings"] if one["name"] == wing for folder in one["folders"])
    return sorted(folders, key=lambda folder: not os.path.isdir(folder))


def _folder_for_rules(client: Client, wing: Any) -> AnyPath | None:
    """The wing's project, or else where the portal was started. None if the daemon is on another machine."""
    if not client.ping()["socket"]:
        return None
    return here(next(filter(os.path.isdir, _folders_of(client, wing)), None))


def _file_in(client: Client, wing: Any, path: Any) -> str:
    if not (folder := next(iter(_folders_of(client, wing)), None)):
        raise CortexError("not_found", "That project has no folder, so nothing is known of its files.")
    whole = os.path.normpath(os.path.join(folder, path)) if isinstance(path, str) else ""
    if not is_within(whole, folder):
        raise CortexError("invalid", f"Name a file or folder inside {folder}.")
    return whole


def _call(client: Client, method: str, given: Fields) -> Any:
    if method in _IN_OUR_FOLDER:
        given["cwd"] = here(None)
    elif method in _IN_THE_WINGS_FOLDER:
        given["cwd"] = _folder_for_rules(client, given.pop("wing", None))
    elif method == "about":
        given["path"] = _file_in(client, given.pop("wing", None), given.pop("file", None))
    target = given.get("to")
    if target is not None and target not in _loaded_files(client, given["cwd"]):
        advice = "For any other, run `cortex promote --to FILE`."
        raise CortexError("invalid", f"The portal writes only to files that agents load in that project. {advice}")
    return client.call(method, **given)


def _loaded_files(client: Client, folder: AnyPath | None) -> list[str]:
    return [file["path"] for file in client.identity(cwd=folder)["files"]] if folder else []


def _in_words(client: Client, texts: list[str]) -> list[str]:
    """Messages with names for their ids. They stay as they are if the palace cannot be read."""
    with suppress(CortexError):
        return client.in_words(texts)["texts"] if any(map(_HAS_AN_ID.search, texts)) else texts
    return texts


def _answer(client: Client, method: str, given: Fields) -> Response:
    """A refusal is an answer like any other, which the page shows."""
    try:
        result = _call(client, method, given)
    except CortexError as error:
        return refusal(error.reason, _in_words(client, [error.message])[0], 200)
    if "summary" in result and "notices" in result:
        result["summary"], *result["notices"] = _in_words(client, [result["summary"], *result["notices"]])
    return answer({"result": result})


async def _forward(request: Request) -> Response:
    method = request.path_params["method"]
    if method not in OFFERED:
        return refusal("not_found", "The portal has no such call. Reload the page.")
    given = only(await json_body(request), OFFERED[method].split())
    return await with_client(lambda client: _answer(client, method, given))


ROUTES = [Route("/portal/call/{method}", _forward, methods=["POST"])]
