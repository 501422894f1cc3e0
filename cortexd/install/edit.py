"""One change that setup makes to one file, in a form that can be stored."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Kind = Literal["hooks", "json_server", "toml_server", "file", "link", "cron"]
SERVER = "cortex"
CRONTAB = "crontab"
"""The `path` of an edit to the user's crontab."""

Before = dict[str, Any]
"""What it takes to restore the bytes around an edit. Never a copy of the file, which may hold secrets."""


@dataclass(frozen=True)
class SettingsEdit:
    owner: str
    """The agent or service that the edit is for."""
    kind: Kind
    path: str
    value: Any
    what: str = field(compare=False)
    comments: bool = False
    """Whether the program that reads this JSON allows comments."""
    last_commas: bool = False
    """Whether it allows a comma after the last item."""
    section: str = "mcpServers"
    """The key under which a JSON file has its MCP servers."""
    command: str | None = None
    """The shell line that these hooks run, for `health` to try."""
    profile: str | None = None
    """The profile of the agent that these hooks are for."""


class LeftAloneError(Exception):
    """The file cannot be changed safely. The message says why, and what to do."""


class Editor(Protocol):
    """Edits a file's text, which is None if there is no file. No I/O."""

    def is_in_place(self, edit: SettingsEdit, text: str | None) -> bool: ...

    def add(self, edit: SettingsEdit, text: str | None) -> tuple[str | None, Before]: ...

    def take_back(self, edit: SettingsEdit, before: Before, text: str | None) -> str | None:
        """The text without the edit. What is gone already, or has become the user's own, is left as it is."""


def unparsable(language: str, error: Exception) -> LeftAloneError:
    return LeftAloneError(f"it is not valid {language} ({error}). Mend it, and try again")


def name_is_taken() -> LeftAloneError:
    return LeftAloneError(f"it has an MCP server named {SERVER} that this setup did not add. Remove that to get ours")


def runs_ours(edit: SettingsEdit, server: object) -> bool:
    """Whether a server entry runs our program, whatever options the user has given it."""
    return isinstance(server, dict) and server.get("command") == edit.value["command"]
