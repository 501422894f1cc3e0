"""Gemini CLI."""

import os

from cortexd.agents.base import Agent
from cortexd.common.paths import absolute


class GeminiCli(Agent):
    name, title = "gemini", "Gemini CLI"
    folder_variable = "GEMINI_CLI_HOME"
    shell_variables = ("GEMINI_CLI",)
    instruction_file = "GEMINI.md"
    allows_comments = True
    variable_syntax = r"\$[{\w]"

    def folder(self) -> str:
        return os.path.join(self._folder_or("~"), ".gemini")  # the variable replaces the home folder

    def global_instructions(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), self.instruction_file))]

    def instructions_in(self, folder: str, *, is_in_checkout: bool) -> list[str]:
        return [os.path.join(folder, self.instruction_file)] if is_in_checkout else []

    def mcp_file(self) -> str:
        return os.path.join(self.folder(), "settings.json")


AGENT = GeminiCli()
