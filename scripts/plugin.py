"""The files of the Claude Code plugin, made from what setup installs so that the two cannot drift apart."""

import json

from cortexd import agents
from cortexd.common.version import __version__
from cortexd.install.agent_settings import slash_command

_PROGRAM = "${CLAUDE_PLUGIN_ROOT}/cortex"
_MANIFEST = {
    "name": "cortex",
    "version": __version__,
    "description": "Long-term memory that your coding agents share. It needs cortexd on this machine.",
    "author": {"name": "cortexd"},
    "license": "MIT",
}


def files():
    groups = agents.named("claude").hooks(f'"{_PROGRAM}" hook --plugin')
    contents = {
        ".claude-plugin/plugin.json": _MANIFEST,
        "hooks/hooks.json": {"hooks": {event: [group] for event, group in groups.items()}},
        ".mcp.json": {"mcpServers": {"cortex": {"command": _PROGRAM, "args": ["mcp", "--plugin"]}}},
    }
    yield from ((name, json.dumps(content, indent=2) + "\n") for name, content in contents.items())
    yield "skills/cortex/SKILL.md", slash_command(f'"{_PROGRAM}"')
