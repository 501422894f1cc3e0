"""Claude Code. Each of its hooks loads this file, so what only the daemon needs is imported where it is used."""

import os

from cortexd.agents import claude_tools as tools
from cortexd.agents.base import Agent, hook_groups
from cortexd.agents.fields import Record
from cortexd.agents.folder_names import dashed, folder_named
from cortexd.agents.records import MOMENTS
from cortexd.common.paths import absolute

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_TOOLS = {
    "PreToolUse": (*tools.SHELLS, *tools.EDITS),
    "PostToolUse": (*tools.SHELLS, *tools.EDITS, *tools.SUBAGENTS, *tools.TASK_READERS, tools.QUESTION, *tools.OTHERS),
    "PostToolUseFailure": (*tools.SHELLS, *tools.OTHERS),
}


class ClaudeCode(Agent):
    name, title = "claude", "Claude Code"
    folder_variable = "CLAUDE_CONFIG_DIR"
    shell_variables = ("CLAUDECODE",)
    instruction_file = "CLAUDE.md"
    instruction_groups = (("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md",))
    follows_imports = True
    ignored = ("**/*-*-*-*-*/tool-results/", "agent-*.meta.json", "sessions-index.json")
    variable_syntax = r"\$\{"
    notes_limits = (200, 25_000)
    starts_after_compaction = True

    def transcript_folders(self) -> list[str]:
        return [absolute(os.path.join(self.folder(), "projects"))]

    def global_instructions(self) -> list[str]:
        home = absolute(self.folder())
        return [os.path.join(home, "CLAUDE.md"), *_files_in(home, "rules/**/*.md")]

    def instructions_in(self, folder: str, *, is_in_checkout: bool) -> list[str]:
        return [*super().instructions_in(folder, is_in_checkout=True), *_files_in(folder, ".claude/rules/**/*.md")]

    def loads_on_demand(self, path: str, text: str) -> bool:
        import re

        names_paths = re.match(r"\s*---\s*\n(?:(?!---).*\n){0,100}?paths:", text.replace("\r", "\n"))
        return "/rules/" in path and bool(names_paths)

    def notes_of(self, project: str) -> str:
        return os.path.join(self.folder(), "projects", dashed(project), "memory", "MEMORY.md")

    def project_of_notes(self, folder: str, project_of: "Callable[[str], str]") -> str | None:
        """Notes whose project is gone count as a project of their own."""
        import re

        if not (found := re.match(r"(.*/projects/((?:[A-Za-z]-)?-[\w-]*))/memory(?:/|$)", folder)):
            return None
        origin = _named_in_transcripts(found[1], dashed(found[2])) or folder_named(dashed(found[2]), dashed)
        return project_of(os.path.realpath(origin)) if origin else found[1]

    def mcp_file(self) -> str:
        return os.path.join(self._profile_or("~"), ".claude.json")

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        return {"type": "stdio", **super().mcp_server(command, environment)}

    def slash_command_file(self) -> str:
        return os.path.join(self.folder(), "skills", "cortex", "SKILL.md")

    def hooks_file(self) -> str:
        return os.path.join(self.folder(), "settings.json")

    def hooks(self, command: str) -> Record:
        return hook_groups(command, {event: "|".join(_TOOLS.get(event, ())) for event in MOMENTS})

    def sender_of(self, raw: Record) -> str:
        return "cursor" if "workspace_roots" in raw or "cursor_version" in raw else self.name

    def translate(self, raw: Record) -> list[Record]:
        return [{**raw, "entrypoint": os.environ.get("CLAUDE_CODE_ENTRYPOINT")}]


def _files_in(folder: str, pattern: str) -> list[str]:
    import glob

    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern), recursive=True))


def _named_in_transcripts(folder: str, name: str) -> str | None:
    """The working folder with this encoded name, from the start of the first few transcripts."""
    import re

    from cortexd.common.checkouts import text_of

    starts = (text_of(folder, path, 2**18) for path in _files_in(folder, "*.jsonl")[:5])
    named = (cwd for start in starts for cwd in re.findall(r'"cwd": ?"(/[^"\\]{1,4000})"', start))
    return next((cwd for cwd in named if dashed(cwd) == name), None)


AGENT = ClaudeCode()
