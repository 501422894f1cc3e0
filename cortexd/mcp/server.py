"""Serves the tools. It holds nothing itself: any number of servers share the one daemon."""

import os
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from cortexd import agents
from cortexd.agents import environment
from cortexd.agents.base import Agent
from cortexd.agents.fields import json_record_in, record_in, text_in
from cortexd.client.api import Client
from cortexd.common import uninstalled
from cortexd.common.checkouts import text_of
from cortexd.common.errors import CortexError, nearest
from cortexd.common.limits import MAX_SETTINGS_BYTES
from cortexd.common.paths import PalacePaths
from cortexd.common.version import __version__
from cortexd.mcp import results, tools

_ANSWER_SECONDS = 50
"""How long to wait for the daemon. Agents commonly give up after 60 s, and say nothing of the cause."""


def _listed(tool: tools.Tool) -> types.Tool:
    # Codex cancels a tool that writes unless it is marked as staying on this machine.
    writes = types.ToolAnnotations(destructive_hint=tool.effect == "removes", open_world_hint=False)
    hint = types.ToolAnnotations(read_only_hint=True, open_world_hint=False) if tool.effect == "reads" else writes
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

    instructions = tools.INSTRUCTIONS if offered else None
    server = Server(
        "cortex", version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _has_our_server(agent: Agent) -> bool:
    settings = json_record_in(text_of("/", agent.mcp_file(), MAX_SETTINGS_BYTES))
    server = record_in(record_in(settings.get(agent.mcp_section)).get("cortex"))
    return text_in(server.get("command")).endswith("/cortex")


def serve(*, everything: bool, is_plugin: bool = False) -> None:
    offered = (*tools.DEFAULT, *(tools.FOR_TYPED_MEMORIES if everything else ()))
    if is_plugin and _has_our_server(agents.named(agents.DEFAULT)):
        offered = ()
    try:
        anyio.run(_run, {tool.name: tool for tool in offered})
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # the agent has left
    os._exit(0)  # and a call that still waits for the daemon has nobody to answer
