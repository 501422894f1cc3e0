"""Serves the tools. It holds nothing itself: any number of servers share the one daemon."""

import os
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from cortexd.agents import environment
from cortexd.client.api import Client
from cortexd.common import uninstalled
from cortexd.common.errors import CortexError, nearest
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__
from cortexd.mcp import results, tools

_ANSWER_SECONDS = 50
"""How long to wait for the daemon. Agents commonly give up after 60 s, and say nothing of the cause."""


def _listed(tool: tools.Tool) -> types.Tool:
    hints = {
        "reads": types.ToolAnnotations(read_only_hint=True),
        "adds": types.ToolAnnotations(destructive_hint=False),
        "removes": types.ToolAnnotations(destructive_hint=True),
    }
    hint = hints[tool.effect]
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hint)


def _check_wanted() -> None:
    if environment.is_set(environment.DISABLED):
        raise CortexError("unavailable", f"cortexd is off for this process, since {environment.DISABLED} is set.")
    if uninstalled.is_marked(PalacePaths()):
        raise CortexError("unavailable", "cortexd was uninstalled. `cortex setup` installs it again.")


def _answer(tool: tools.Tool, arguments: dict[str, Any]) -> types.CallToolResult:
    try:
        _check_wanted()
        with Client(timeout=_ANSWER_SECONDS) as client:
            text, is_error = results.as_text(tool.call(client, arguments)), False
    except (CortexError, OSError) as error:
        text, is_error = str(error).encode(errors="replace").decode(), True
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)


async def _run(offered: dict[str, tools.Tool]) -> None:
    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_listed, offered.values())])

    async def call_tool(_context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in offered:
            message = f"There is no tool {params.name[:100]!r}. The nearest is {nearest(params.name, offered)!r}."
            raise MCPError(types.INVALID_PARAMS, message)
        tool, arguments = offered[params.name], params.arguments or {}
        return await anyio.to_thread.run_sync(_answer, tool, arguments, abandon_on_cancel=True)

    server = Server("cortex", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def serve(*, everything: bool) -> None:
    offered = (*tools.DEFAULT, *(tools.FOR_TYPED_MEMORIES if everything else ()))
    try:
        anyio.run(_run, {tool.name: tool for tool in offered})
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # the agent has left
    os._exit(0)  # and a call that still waits for the daemon has nobody to answer
