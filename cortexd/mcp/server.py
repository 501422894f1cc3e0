"""Serves the tools. It holds nothing itself: any number of servers share the one daemon."""

import os
from functools import partial

from cortexd import agents
from cortexd.agents import environment
from cortexd.agents.base import Agent
from cortexd.agents.fields import Record, json_record_in, record_in, text_in
from cortexd.client.api import Client
from cortexd.common import uninstalled
from cortexd.common.checkouts import text_of
from cortexd.common.errors import CortexError, nearest
from cortexd.common.limits import MAX_SETTINGS_BYTES
from cortexd.common.paths import PalacePaths
from cortexd.mcp import results, tools
from cortexd.mcp.protocol import INVALID_PARAMS, McpRequestError, ToolServer

_ANSWER_SECONDS = 50
"""How long to wait for the daemon. Agents commonly give up after 60 s, and say nothing of the cause."""


def _listed(tool: tools.Tool) -> Record:
    hints = {"readOnlyHint": True} if tool.effect == "reads" else {"destructiveHint": tool.effect == "removes"}
    hints["openWorldHint"] = False  # or Codex cancels a tool that writes
    return {"name": tool.name, "description": tool.description, "inputSchema": tool.schema, "annotations": hints}


def _check_wanted() -> None:
    if environment.is_set(environment.DISABLED):
        raise CortexError("unavailable", f"cortexd is off for this process, since {environment.DISABLED} is set.")
    if uninstalled.is_marked(PalacePaths()):
        raise CortexError("unavailable", "cortexd was uninstalled. `cortex setup` installs it again.")


def _answer(offered: dict[str, tools.Tool], name: str, arguments: Record) -> Record:
    if not (tool := offered.get(name)):
        advice = f"The nearest is {nearest(name, offered)!r}." if offered else "Use those of the server `cortex`."
        raise McpRequestError(INVALID_PARAMS, f"There is no tool {name[:100]!r}. {advice}")
    try:
        _check_wanted()
        with Client(timeout=_ANSWER_SECONDS) as client:
            text, is_error = results.as_text(tool.call(client, arguments)), False
    except (CortexError, OSError) as error:
        text, is_error = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": is_error}


def _has_our_server(agent: Agent) -> bool:
    settings = json_record_in(text_of("/", agent.mcp_file(), MAX_SETTINGS_BYTES))
    server = record_in(record_in(settings.get(agent.mcp_section)).get("cortex"))
    return text_in(server.get("command")).endswith("/cortex")


def serve(*, everything: bool, is_plugin: bool = False) -> None:
    offered = (*tools.DEFAULT, *(tools.FOR_TYPED_MEMORIES if everything else ()))
    if is_plugin and _has_our_server(agents.named(agents.DEFAULT)):
        offered = ()
    call = partial(_answer, {tool.name: tool for tool in offered})
    ToolServer([*map(_listed, offered)], tools.INSTRUCTIONS if offered else "", call).serve()
    os._exit(0)  # a call that still waits for the daemon has nobody to answer
