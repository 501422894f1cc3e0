"""A turn of talk, whichever program recorded it. Their formats change unannounced, so no field is taken on trust."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from cortexd.common.limits import MAX_TEXT_CHARS
from cortexd.common.wire import Voice
from cortexd.mining.errors.episodes import Step

Record = dict[str, Any]

STRETCH_CHARS = 50_000
"""About as much talk as is stored in one transaction."""

_LATEST_SECONDS = 10**11
# What agents put into a turn besides what was said.
_WRAPPER = re.compile(
    r"(?<!`)<(system-reminder|command-(?:name|message)|local-command-\w+|bash-(?:input|stdout|stderr)"
    r"|task-notification|user-prompt-submit-hook|ide_\w+|environment_context|user_instructions|INSTRUCTIONS"
    r"|turn_aborted|subagent_notification)(?: [^<>\n]{0,300})?>"
)
# What is typed after /cortex is meant for us, and may well be something to forget.
_OWN_COMMAND = re.compile(
    r"\s*(?:/cortex(?!\S)|(?:<command-message>[^<]*</command-message>\s*)?<command-name>/cortex</command-name>)"
)
_STOCK_TEXT = re.compile(r"</?command-args>|\[Request interrupted by user[\w ]*\]|\A# AGENTS\.md instructions .*")


class Turn(NamedTuple):
    voice: Voice
    text: str
    identity: str
    """The same in every copy of the turn. It need only tell apart turns with the same text."""
    line: int
    said_at: int | None
    around: int | None
    """The time of something near it, for want of its own."""
    conversation: str | None
    folder: str | None = None
    first_folder: str | None = None
    title: str = ""
    step: Step | None = None
    """A tool call, or its outcome. Such a turn has text only if it failed."""
    lineage: str | None = None
    """The same in a conversation and in all of its forks."""


@dataclass
class Session:
    """What the earlier lines of an agent's log say about the later ones. It is stored, so it holds no talk."""

    agent: str | None = None
    conversation: str | None = None
    origin: str | None = None
    """Stands for the conversation that this one was forked from, or else for itself."""
    first_folder: str | None = None
    folder: str | None = None
    time: int | None = None
    is_delegated: bool = False
    """Whether its prompts come from another agent."""
    so_far: str = ""
    """A hash of all that was said."""

    def move_to(self, folder: object) -> None:
        if path := text_in(folder).replace("\\", "/").replace("\0", "").strip("/"):
            self.folder = f"/{path[:4000]}".encode(errors="replace").decode()
            self.first_folder = self.first_folder or self.folder

    def turn(
        self, voice: Voice, text: str, identity: str, line: int, timestamp: object, step: Step | None = None
    ) -> Turn:
        said_at = seconds_in(timestamp)
        self.time = said_at or self.time
        where = (self.conversation, self.folder, self.first_folder)
        return Turn(voice, text[:MAX_TEXT_CHARS], identity, line, said_at, self.time, *where, "", step, self.origin)


def record_in(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records_in(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text_in(value: object) -> str:
    return value if isinstance(value, str) else ""


def name_in(value: object) -> str | None:
    return text_in(value)[:200].encode(errors="replace").decode() or None


def seconds_in(value: object) -> int | None:
    with suppress(ValueError, OverflowError):
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            value = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if isinstance(value, int | float) and 1 <= value < 1000 * _LATEST_SECONDS:
            return int(value if value < _LATEST_SECONDS else value / 1000)
    return None


def words_in(content: object) -> str:
    """Of a string, or of the text among blocks. Thinking, tool calls and pictures are other kinds of block."""
    kinds = ("text", "input_text", "output_text", "audio_transcription")
    parts = (
        text_in(part.get("text"))
        if isinstance(part, dict) and str(part.get("type", part.get("content_type"))).lower() in kinds
        else text_in(part)
        for part in (content if isinstance(content, list) else [content])
    )
    return "\n\n".join(part for part in parts if part.strip())


def unwrapped(text: str) -> str:
    """Without reminders, command output and instruction files."""
    if _OWN_COMMAND.match(text):
        return ""
    kept, start, unclosed = [], 0, set()
    for opening in _WRAPPER.finditer(text):
        if opening.start() >= start and opening[1] not in unclosed:
            if (end := text.find(closing := f"</{opening[1]}>", opening.end())) < 0:
                unclosed.add(opening[1])
            else:
                kept.append(text[start : opening.start()])
                start = end + len(closing)
    return _STOCK_TEXT.sub("", "".join([*kept, text[start:]])).strip()
