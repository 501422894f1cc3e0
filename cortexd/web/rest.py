"""The public routes under /api. docs/portal.md describes them."""

import re
from typing import Any

from starlette.endpoints import HTTPEndpoint
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from cortexd.client.base import here
from cortexd.common.addresses import parse_flag
from cortexd.common.errors import CortexError
from cortexd.web import daemon_calls, rest_objects
from cortexd.web.requests import Fields, an_object, json_body, names, number, only, query
from cortexd.web.responses import answer
from cortexd.web.rest_objects import to_rest

_NODE_FIELDS = tuple("kind title content status tags metadata wing room importance sections rationale".split())
_SEARCH_OPTIONS = ("kind", "tags", "limit", "includeStale", "wing", "layer")
_CLEARED: Fields = {"content": "", "rationale": "", "status": "", "tags": [], "metadata": {}}
_ON_THE_SOCKET = {"fromId": "from_id", "toId": "to_id", "text": "query", "isStale": "stale", "includeStale": "stale"}


async def _call(method: str, fields: Fields, **more: Any) -> Any:
    """Calls the daemon. An error names a field as the request spells it."""
    renamed = {_ON_THE_SOCKET.get(name, name): value for name, value in fields.items()}
    try:
        return await daemon_calls.call(method, **renamed, **more)
    except CortexError as error:
        ours = dict(zip(renamed, fields, strict=True))
        message = re.sub(r"^(Bad |The parameter )(\w+)", lambda at: at[1] + ours.get(at[2], at[2]), error.message)
        raise CortexError(error.reason, message) from error


async def _fields(request: Request, known: tuple[str, ...]) -> Fields:
    query(request, {})
    return dict.fromkeys(known) | only(await json_body(request), known)


async def _as_written(written: Fields, status: int) -> Response:
    memory = await _call("memory_show", {}, id=written["id"], peek=True)
    return answer(to_rest(memory | {"operation": written["operation"], "notices": written["notices"]}), status)


class NodesEndpoint(HTTPEndpoint):
    async def get(self, request: Request) -> Response:
        readers: Fields = {"kind": str, "status": str, "tags": names, "wing": str, "includeStale": parse_flag}
        page = await _call("memory_list", query(request, {**readers, "limit": number, "offset": number}))
        return answer({"nodes": to_rest(page["results"]), "total": page["total"], "notices": page["notices"]})

    async def post(self, request: Request) -> Response:
        return await _as_written(await _call("memory_add", await _fields(request, _NODE_FIELDS), cwd=here(None)), 201)


class NodeEndpoint(HTTPEndpoint):
    async def get(self, request: Request) -> Response:
        query(request, {})
        try:
            node = await _call("memory_show", request.path_params)
        except CortexError as error:
            if error.reason != "not_found":
                raise
            node = rest_objects.passage(await _call("get", request.path_params, around=0))
        return answer(to_rest(node))

    async def patch(self, request: Request) -> Response:
        query(request, {})
        given = only(await json_body(request), (*_NODE_FIELDS, "isStale"))
        changes = {name: _CLEARED.get(name) if value is None else value for name, value in given.items()}
        if all(value is None for value in changes.values()):
            raise CortexError("invalid", f"Say what to change, with any of: {', '.join(_NODE_FIELDS)}, isStale.")
        return await _as_written(await _call("memory_update", changes | request.path_params, cwd=here(None)), 200)

    async def delete(self, request: Request) -> Response:
        return answer(await _call("memory_remove", query(request, {"hard": parse_flag}) | request.path_params))


async def add_edge(request: Request) -> Response:
    linked = await _call("memory_link", await _fields(request, ("fromId", "toId", "type", "metadata")))
    return answer(to_rest(linked["link"] | {"operation": linked["operation"]}), 201 if linked["operation"] else 200)


async def remove_edge(request: Request) -> Response:
    query(request, {})
    from_id, link_type, to_id = rest_objects.ends_of(request.path_params["id"])
    return answer(await _call("memory_unlink", {}, from_id=from_id, type=link_type, to_id=to_id))


async def graph(request: Request) -> Response:
    scope = query(request, {"id": str, "depth": number, "wing": str, "limit": number})
    return answer(to_rest(await _call("memory_graph", scope)))


async def search(request: Request) -> Response:
    body = await _fields(request, ("text", "options"))
    options = only({} if body["options"] is None else an_object(body["options"], "options"), _SEARCH_OPTIONS, "option")
    given = {name: value for name, value in options.items() if value is not None}
    found = await _call("search", {**given, "text": body["text"]}, explain=True, marks=True, memories=True)
    results = to_rest([*map(rest_objects.found_node, found["results"])])
    return answer({"results": results, "mode": found["mode"], "notices": found["notices"]})


ROUTES = [
    Route("/api/nodes", NodesEndpoint),
    Route("/api/nodes/{id}", NodeEndpoint),
    Route("/api/edges", add_edge, methods=["POST"]),
    Route("/api/edges/{id}", remove_edge, methods=["DELETE"]),
    Route("/api/graph", graph),
    Route("/api/search", search, methods=["POST"]),
]
