"""The edits that setup makes to an agent's settings."""

import json
import os
import re
import shutil
from functools import partial
from importlib.resources import files

from cortexd import agents
from cortexd.agents.base import Agent
from cortexd.install.edit import Kind, LeftAloneError, SettingsEdit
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


def slash_command(command: str) -> str:
    # In a permission rule, these characters would be syntax.
    allowed = [] if re.search(r"[(),*\\]", command) else [f"Bash({command} {name} *)" for name in _ONLY_LOOKING]
    template = files(__package__).joinpath("slash-command.md").read_text("utf-8")
    return template.format(command=command, allowed=json.dumps(allowed, ensure_ascii=False))


def installed() -> list[str]:
    return [agent.name for agent in agents.every() if os.path.isdir(agent.folder()) or shutil.which(agent.name)]


def edits_for(agent: Agent, launch: Launch) -> list[SettingsEdit]:
    """The hooks, MCP server and slash command to install. Variables are written out, since few are inherited."""
    environment = launch.environment_for(agent)
    for text in (launch.cortex, *environment.values()):
        if agent.variable_syntax and re.search(agent.variable_syntax, text):
            raise LeftAloneError(f"{agent.title} would take {text} to hold a variable. Rename that")
    command = launch.shell_line(launch.palace, "hook", *(["--agent", agent.name] * (agent.name != agents.DEFAULT)))
    hooks, server = agent.hooks(command), agent.mcp_server(launch.cortex, environment)
    edit = partial(SettingsEdit, agent.name, comments=agent.allows_comments, last_commas=agent.allows_last_commas)
    kind: Kind = "file" if isinstance(hooks, str) else "hooks"
    edits = [
        edit(kind, agent.hooks_file(), hooks, f"the hooks for {agent.title}", command=command, profile=agent.profile),
        edit(
            agent.mcp_format, agent.mcp_file(), server, f"the MCP server for {agent.title}", section=agent.mcp_section
        ),
    ]
    if command_file := agent.slash_command_file():
        edits.append(edit("file", command_file, slash_command(launch.shell_line(launch.palace)), "the /cortex command"))
    return edits
