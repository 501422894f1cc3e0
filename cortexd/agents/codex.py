"""Codex."""

import os

from cortexd.agents.base import Agent
from cortexd.common.paths import absolute


class Codex(Agent):
    name, title = "codex", "Codex"
    folder_variable = "CODEX_HOME"
    shell_variables = ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
    instruction_file = "AGENTS.md"
    mcp_format = "toml_server"

    def global_instructions(self) -> list[str]:
        return self.rule_files(absolute(self.folder()))

    def instructions_in(self, folder: str, *, is_in_checkout: bool) -> list[str]:
        return self.rule_files(folder) if is_in_checkout else []

    def rule_files(self, folder: str) -> list[str]:
        override = os.path.join(folder, "AGENTS.override.md")
        return [override if os.path.isfile(override) else os.path.join(folder, self.instruction_file)]

    def mcp_file(self) -> str:
        return os.path.join(self.folder(), "config.toml")


AGENT = Codex()
