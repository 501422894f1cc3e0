"""Cursor."""

from cortexd.agents.base import Agent
from cortexd.agents.fields import Record


class Cursor(Agent):
    name, title = "cursor", "Cursor"
    shell_variables = ("CURSOR_AGENT",)
    allows_comments = True
    variable_syntax = r"\$\{"

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        # Cursor does not start a server in the project's folder.
        return {"type": "stdio", **super().mcp_server(command, environment | {"CORTEX_PROJECT": "${workspaceFolder}"})}


AGENT = Cursor()
