"""One change that setup makes to one file, in a form that can be stored."""

from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Kind = Literal["hooks", "json_server", "toml_server", "file", "link", "cron"]
SERVER = "cortex"
CRONTAB = "crontab"
"""Stands where a path would."""

Before = dict[str, Any]
"""What it takes to restore the bytes around an edit. Never a copy of the file, which may hold secrets."""


@dataclass(frozen=True)
class Edit:
    owner: str
    """The agent or service that it is for."""
    kind: Kind
    path: str
    value: Any
    what: str = field(compare=False)
    comments: bool = False
    """Whether the program that reads this JSON allows them."""


class LeftAloneError(Exception):
    """The file cannot be changed safely. The message says why, and what to do."""


class Editor(Protocol):
    """Works on a file's text, which is None if there is no file. No I/O."""

    def is_in_place(self, edit: Edit, text: str | None) -> bool: ...

    def add(self, edit: Edit, text: str | None) -> tuple[str | None, Before]: ...

    def take_back(self, edit: Edit, before: Before, text: str | None) -> str | None:
        """What is gone already, or has become the user's own, is left so."""


def unparsable(language: str, error: Exception) -> LeftAloneError:
    return LeftAloneError(f"it is not valid {language} ({error}). Mend it, and try again")


def name_is_taken() -> LeftAloneError:
    return LeftAloneError(f"it has an MCP server named {SERVER} that this setup did not add. Remove that to get ours")


def runs_ours(edit: Edit, server: object) -> bool:
    """Options that the user has given our server do not make it theirs. Another program does."""
    return isinstance(server, dict) and server.get("command") == edit.value["command"]
