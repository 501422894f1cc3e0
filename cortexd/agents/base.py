"""What each agent's module provides."""

import os

from cortexd.agents.fields import Record
from cortexd.common.limits import MAX_SETTINGS_BYTES

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Literal

HOOK_SECONDS = 5


class Agent:
    """One profile of an agent: its settings and transcripts under one value of `folder_variable`."""

    name: str
    title: str
    folder_variable = ""
    """The environment variable that moves the agent's folder."""
    shell_variables: tuple[str, ...] = ()
    """The variables that the agent sets for the commands that it runs."""
    sandbox_variables: tuple[str, ...] = ()
    """Those of them that it sets only in its sandbox."""

    instruction_file: str
    """The file that a project with none should get."""
    instruction_groups: tuple[tuple[str, ...], ...]
    """The instruction files of a folder. It loads the first group of which a file is there."""
    follows_imports = False
    instruction_bytes: int | None = None
    """How much of a project's instruction files it loads, if not all."""
    notes_limits = (0, 0)
    """How many lines and characters of its own notes it loads."""

    ignored: tuple[str, ...] = ()
    """Ignore patterns, for any folder, for the bookkeeping that it keeps beside its transcripts."""
    transcript_patterns: tuple[str, ...] = ()
    """The only files that are read in its transcript folders. With none, all are."""
    dates_its_turns = True
    records_headless_runs = True
    """Whether a transcript shows that a script ran the agent."""

    mcp_format: "Literal['json_server', 'toml_server']" = "json_server"
    mcp_section = "mcpServers"
    allows_comments = allows_last_commas = False
    variable_syntax = ""
    """A regular expression for what it would expand as a variable in its settings."""
    after_setup = ""
    """What the user must still do before it runs our hooks."""

    names_its_calls = True
    """Whether a tool call has the same id in a hook event and in the transcript."""
    starts_after_compaction = False
    needs_json = False
    """Whether a hook that has nothing to say must still print an object."""

    def __init__(self, profile: str | None = None) -> None:
        self._profile = profile

    @property
    def profile(self) -> str:
        """The value of `folder_variable`, made absolute. It is empty for the usual folder."""
        given = os.environ.get(self.folder_variable, "") if self._profile is None else self._profile
        return given and os.path.abspath(os.path.expanduser(given))

    def at(self, profile: str) -> "Agent":
        return type(self)(profile)

    def folder(self) -> str:
        return self._profile_or(f"~/.{self.name}")

    def _profile_or(self, default: str) -> str:
        return self.profile or os.path.abspath(os.path.expanduser(default))

    def transcript_folders(self) -> list[str]:
        """The folders that setup watches."""
        raise NotImplementedError

    def global_instructions(self) -> list[str]:
        return []

    def loaded_among(self, present: "Collection[str]") -> list[str]:
        """The instruction files that it loads, by name, from a folder that has these."""
        found = ([name for name in group if name in present] for group in self.instruction_groups)
        return next(filter(None, found), [])

    def instructions_in(self, folder: str, *, is_in_checkout: bool) -> list[str]:
        """The instruction files that it loads from `folder`, which is its working folder or one above."""
        paths = {name: os.path.join(folder, name) for group in self.instruction_groups for name in group}
        present = [name for name, path in paths.items() if is_in_checkout and os.path.isfile(path)]
        return [paths[name] for name in self.loaded_among(present)]

    def loads_on_demand(self, path: str, text: str) -> bool:
        return False

    def notes_of(self, project: str) -> str | None:
        """The file of notes that the agent keeps by itself on a project."""
        return None

    def project_of_notes(self, folder: str, project_of: "Callable[[str], str]") -> str | None:
        """The project that a folder of the agent's own notes is about. None for any other folder."""
        return None

    def mcp_file(self) -> str:
        return os.path.join(self.folder(), "mcp.json")

    def mcp_server(self, command: str, environment: dict[str, str]) -> Record:
        return {"command": command, "args": ["mcp"], **({"env": environment} if environment else {})}

    def slash_command_file(self) -> str | None:
        return None

    def hooks_file(self) -> str:
        return os.path.join(self.folder(), "hooks.json")

    def hooks(self, command: str) -> Record | str:
        """What makes it run `command`: an entry of `hooks_file` for each event, or the whole text of that file."""
        raise NotImplementedError

    def has_our_hooks(self) -> bool:
        from cortexd.common.checkouts import text_of

        settings = text_of("/", self.hooks_file(), MAX_SETTINGS_BYTES)
        return "/cortex hook" in settings or "/cortex' hook" in settings

    def sender_of(self, raw: Record) -> str:
        """The name of the agent that an event for this agent's hook has come from."""
        return self.name

    def translate(self, raw: Record) -> list[Record] | None:
        """An event in the shape of `records`. One that is of no use gives none, and one not understood gives None."""
        raise NotImplementedError

    def reply(self, raw: Record, text: str) -> Record:
        """The hook output that adds `text` to the agent's context."""
        return {"hookSpecificOutput": {"hookEventName": raw.get("hook_event_name"), "additionalContext": text}}

    def denial(self, reason: str) -> Record:
        """The hook output that keeps a command from running."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}


def hook_groups(command: str, matchers: dict[str, str], timeout: int = HOOK_SECONDS) -> Record:
    """Hook entries as Claude Code, Codex and Gemini CLI have them. An empty matcher takes every tool."""
    hooks = [{"type": "command", "command": command, "timeout": timeout}]
    return {event: {**({"matcher": tools} if tools else {}), "hooks": hooks} for event, tools in matchers.items()}
