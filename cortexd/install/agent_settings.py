"""Where each agent keeps its settings, and what setup adds to them."""

import json
import os
import re
import shutil
from importlib.resources import files
from typing import Any

from cortexd.install.edit import Edit, LeftAloneError
from cortexd.install.launch import Launch, home

NAMES = {"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "cursor": "Cursor"}

_HOOK_SECONDS = 5
_MATCHERS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PostToolUse": "Bash|Edit|MultiEdit|Write|NotebookEdit|Task|Agent",
    "PostToolUseFailure": "Bash",
    "Stop": None,
    "PreCompact": None,
    "SessionEnd": None,
}
_ONLY_LOOKING = ("search", "get", "list", "status", "context", "fix", "evolve-review", "report", "history")
_EXPANDS = {"claude": r"\$\{", "cursor": r"\$\{", "gemini": r"\$[{\w]"}


def _folder_from(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def folder_of(agent: str) -> str:
    if agent == "gemini":
        return os.path.join(_folder_from("GEMINI_CLI_HOME", "~"), ".gemini")
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}.get(agent, "")
    return _folder_from(variable, f"~/.{agent}")


def found() -> list[str]:
    return [agent for agent in NAMES if os.path.isdir(folder_of(agent)) or shutil.which(agent)]


def transcripts_of(agent: str) -> list[str]:
    return [os.path.realpath(os.path.join(folder_of(agent), "projects"))] if agent == "claude" else []


def _server(agent: str, launch: Launch) -> dict[str, Any]:
    """Codex hands a server few of its own variables, so they are written out."""
    texts = (launch.cortex, *launch.environment.values())
    if agent in _EXPANDS and (spoiled := next((text for text in texts if re.search(_EXPANDS[agent], text)), None)):
        raise LeftAloneError(f"{NAMES[agent]} would take the $ in {spoiled} for a variable. Rename that")
    # Cursor does not start a server in the project's folder.
    environment = launch.environment | ({"CORTEX_PROJECT": "${workspaceFolder}"} if agent == "cursor" else {})
    kind = {"type": "stdio"} if agent in ("claude", "cursor") else {}
    return {**kind, "command": launch.cortex, "args": ["mcp"], **({"env": environment} if environment else {})}


def _hooks(launch: Launch) -> dict[str, Any]:
    hook = {"type": "command", "command": launch.shell_line(launch.palace, "hook"), "timeout": _HOOK_SECONDS}
    return {event: {**({"matcher": tools} if tools else {}), "hooks": [hook]} for event, tools in _MATCHERS.items()}


def _slash_command(launch: Launch) -> str:
    command = launch.shell_line(launch.palace)
    # In a permission rule, these characters would be syntax.
    allowed = [] if re.search(r"[(),*\\]", command) else [f"Bash({command} {name} *)" for name in _ONLY_LOOKING]
    template = files(__package__).joinpath("slash-command.md").read_text("utf-8")
    return template.format(command=command, allowed=json.dumps(allowed, ensure_ascii=False))


def edits_for(agent: str, launch: Launch) -> list[Edit]:
    folder, server, what = folder_of(agent), _server(agent, launch), f"the MCP server for {NAMES[agent]}"
    if agent == "codex":
        return [Edit(agent, "toml_server", os.path.join(folder, "config.toml"), server, what)]
    if agent != "claude":
        name = "settings.json" if agent == "gemini" else "mcp.json"
        return [Edit(agent, "json_server", os.path.join(folder, name), server, what, comments=True)]
    state = os.path.join(folder if os.environ.get("CLAUDE_CONFIG_DIR") else home(), ".claude.json")
    skill = os.path.join(folder, "skills", "cortex", "SKILL.md")
    return [
        Edit(agent, "hooks", os.path.join(folder, "settings.json"), _hooks(launch), "the hooks for Claude Code"),
        Edit(agent, "json_server", state, server, what),
        Edit(agent, "file", skill, _slash_command(launch), "the /cortex command"),
    ]
