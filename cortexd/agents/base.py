"""What each agent's module provides."""

import os

from cortexd.agents.fields import Record

TYPE_CHECKING = False  # hooks load this file, and must not pay for `typing`
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal, Protocol

    from cortexd.agents.event import HookEvent
else:
    Protocol = object


class Hooks(Protocol):
    """An agent's hook protocol. A `Record` is an event in that agent's own shape."""

    conversation_field: str
    folder_field: str
    transcript_field: str
    path_field: str
    text_fields: tuple[str, ...]
    """The fields, at any depth, that hold free text and so must be masked."""
    output_field: str
    """The field, at any depth, with the output of a run that did not fail. It is masked, and never written to disk."""
    always_loaded: tuple[str, ...]
    """Names of the instruction files that are in the agent's context already."""
    max_tokens: int

    def settings(self, command: str) -> tuple[str, Record]:
        """The settings file, and the entries in it that run `command`."""

    def trim(self, raw: object, *, is_attended: bool) -> Record | None:
        """The parts of an event that cortexd uses, or None for an event that it ignores."""

    def without_private_edit(self, record: Record) -> Record:
        """The event without the text of its edit, if the file on disk shows that text to be private."""

    def share_of_deadline(self, record: Record) -> float:
        """How much of the usual time the agent allows a hook for this event."""

    def is_before_a_call(self, record: Record) -> bool:
        """Whether the event asks if a command may run. It is answered now or never."""

    def may_hide_a_failure(self, record: Record) -> bool:
        """Whether the event's command goes through a pipe, or ran in the background."""

    def denial(self, reason: str) -> Record:
        """The hook output that keeps a command from running."""

    def reply(self, record: Record, text: str) -> Record:
        """The hook output that adds `text` to the agent's context."""

    def read(self, record: Record, event_id: str) -> "HookEvent | None":
        """Converts an event to the common type, or returns None for one that cortexd ignores."""


class Agent:
    name: str
    title: str
    folder_variable = ""
    """The environment variable that moves the agent's folder."""
    shell_variables: tuple[str, ...] = ()
    """The variables that the agent sets for the commands that it runs."""
    instruction_file = ""
    ignored: tuple[str, ...] = ()
    """Ignore patterns for the bookkeeping that it keeps beside its transcripts."""
    mcp_format: "Literal['json_server', 'toml_server']" = "json_server"
    allows_comments = False
    variable_syntax = ""
    """A regular expression for what it would expand as a variable in its MCP settings."""
    notes_limits = (0, 0)
    """How many lines and characters of its own notes it loads."""
    hooks: Hooks | None = None

    def folder(self) -> str:
        return self._folder_or(f"~/.{self.name}")

    def _folder_or(self, default: str) -> str:
        return os.path.abspath(os.path.expanduser(os.environ.get(self.folder_variable) or default))

    def transcript_folders(self) -> list[str]:
        """The folders that setup watches."""
        return []

    def global_instructions(self) -> list[str]:
        return []

    def instructions_in(self, folder: str, *, is_in_checkout: bool) -> list[str]:
        """The instruction files that it loads from `folder`, which is its working folder or one above."""
        return []

    def rule_files(self, folder: str) -> list[str]:
        """The instruction files in `folder` that a promoted rule should go to, best first."""
        return []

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
