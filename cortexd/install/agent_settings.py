"""The edits that setup makes to an agent's settings."""

import json
import os
import re
import shutil
from importlib.resources import files

from cortexd import agents
from cortexd.agents.base import Agent
from cortexd.install.edit import LeftAloneError, SettingsEdit
from cortexd.install.launch import Launch

_ONLY_LOOKING = (
    "search",
    "get",
    "list",
    "status",
    "context",
    "fix",
    "evolve-review",
    "report",
    "history",
    "told",
    "recent",
)


def _slash_command(launch: Launch) -> str:
    command = launch.shell_line(launch.palace)
    # In a permission rule, these characters would be syntax.
    allowed = [] if re.search(r"[(),*\\]", command) else [f"Bash({command} {name} *)" for name in _ONLY_LOOKING]
    template = files(__package__).joinpath("slash-command.md").read_text("utf-8")
    return template.format(command=command, allowed=json.dumps(allowed, ensure_ascii=False))


def installed() -> list[str]:
    return [agent.name for agent in agents.every() if os.path.isdir(agent.folder()) or shutil.which(agent.name)]


def edits_for(agent: Agent, launch: Launch) -> list[SettingsEdit]:
    """The hooks, MCP server and slash command to install. Variables are written out, since few are inherited."""
    for text in (launch.cortex, *launch.environment.values()):
        if agent.variable_syntax and re.search(agent.variable_syntax, text):
            raise LeftAloneError(f"{agent.title} would take the $ in {text} for a variable. Rename that")
    server, what = agent.mcp_server(launch.cortex, launch.environment), f"the MCP server for {agent.title}"
    edits = [SettingsEdit(agent.name, agent.mcp_format, agent.mcp_file(), server, what, agent.allows_comments)]
    if agent.hooks:
        path, entries = agent.hooks.settings(launch.shell_line(launch.palace, "hook"))
        edits.insert(0, SettingsEdit(agent.name, "hooks", path, entries, f"the hooks for {agent.title}"))
    if command_file := agent.slash_command_file():
        edits.append(SettingsEdit(agent.name, "file", command_file, _slash_command(launch), "the /cortex command"))
    return edits
